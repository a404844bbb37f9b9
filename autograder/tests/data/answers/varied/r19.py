from functools import lru_cache


class HolyQueens:

    def __init__(self, board: np.ndarray):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self) -> None:
        show_board(self.board)

    def find(self, *kinds) -> set:
        return {complex(r, c) for r, c in np.argwhere(np.isin(self.board, kinds)).tolist()}

    @staticmethod
    def attacked_by(z: complex, floor: set) -> set:
        hits = set()
        for step in (1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
            w = z + step
            while w in floor:
                hits.add(w)
                w += step
        return hits

    def propagate(self) -> None:
        floor, empty = self.find(EMPTY, QUEEN, FORBIDDEN), self.find(EMPTY)
        for queen in self.find(QUEEN):
            for z in self.attacked_by(queen, floor) & empty:
                self.board[int(z.real), int(z.imag)] = FORBIDDEN

    def search(self, total_num_queens: int):
        self.propagate()
        floor = self.find(EMPTY, QUEEN, FORBIDDEN)

        @lru_cache(maxsize=100000)
        def solve(free: frozenset, left: int):
            if left == 0:
                return ()
            for z in sorted(free, key=lambda p: (p.real, p.imag)):
                if len(free) < left:
                    break
                free = free - {z}
                others = solve(free - self.attacked_by(z, floor), left - 1)
                if others is not None:
                    return (z, *others)
            return None

        queens = solve(frozenset(self.find(EMPTY)), total_num_queens - self.num_queens)
        if queens is None:
            return None
        for z in queens:
            self.board[int(z.real), int(z.imag)] = QUEEN
        self.num_queens += len(queens)
        self.propagate()
        return self.board
