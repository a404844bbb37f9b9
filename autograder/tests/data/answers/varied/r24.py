import heapq
import itertools


class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def ray(self, r, c, dr, dc):
        points = zip(itertools.count(r + dr, dr), itertools.count(c + dc, dc))
        return itertools.takewhile(
            lambda p: 0 <= p[0] < self.num_rows and 0 <= p[1] < self.num_cols and self.board[p] != WALL,
            points)

    def propagate(self):
        steps = set(itertools.product([-1, 0, 1], [-1, 0, 1])) - {(0, 0)}
        hits = {p for r, c in np.argwhere(self.board == QUEEN).tolist()
                for step in steps for p in self.ray(r, c, *step)}
        for p in hits:
            if self.board[p] == EMPTY:
                self.board[p] = FORBIDDEN

    def score(self):
        # more queens is much better, more room is a bit better
        return 1000 * self.num_queens + int((self.board == EMPTY).sum())

    def search(self, total_num_queens):
        self.propagate()
        ticket = itertools.count()  # so the heap never compares two boards
        heap = [(-self.score(), next(ticket), self)]
        known = set()
        while heap:
            _, _, puzzle = heapq.heappop(heap)
            if puzzle.num_queens == total_num_queens:
                return puzzle.board
            for r, c in np.argwhere(puzzle.board == EMPTY).tolist():
                b = puzzle.board.copy()
                b[r, c] = QUEEN
                key = tuple(np.flatnonzero(b == QUEEN).tolist())
                if key in known:
                    continue
                known.add(key)
                child = HolyQueens(b)
                child.propagate()
                heapq.heappush(heap, (-child.score(), next(ticket), child))
        return None
