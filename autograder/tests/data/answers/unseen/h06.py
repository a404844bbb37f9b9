class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    DIRS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1),
            "NE": (-1, 1), "NW": (-1, -1), "SE": (1, 1), "SW": (-1, 1)}

    def inside(self, r, c):
        return 0 <= r < self.num_rows and 0 <= c < self.num_cols

    def propagate(self):
        for (r0, c0), v in np.ndenumerate(self.board):
            if v != QUEEN:
                continue
            for a, b in self.DIRS.values():
                r, c = r0 + a, c0 + b
                while self.inside(r, c) and self.board[r, c] != WALL:
                    if self.board[r, c] == EMPTY:
                        self.board[r, c] = FORBIDDEN
                    r, c = r + a, c + b

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self  # solved
        for i, j in zip(*np.where(self.board == EMPTY)):
            b = np.copy(self.board)
            b[i, j] = QUEEN
            found = HolyQueens(b).search(total_num_queens)
            if found is not None:
                return found
        return None
