class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        steps = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
        for spot in np.argwhere(self.board == QUEEN):
            r, c = spot
            for a, b in steps:
                while True:
                    r += a
                    c += b
                    if not (0 <= r < self.num_rows and 0 <= c < self.num_cols):
                        break
                    if self.board[r, c] == WALL:
                        break
                    if self.board[r, c] == EMPTY:
                        self.board[r, c] = FORBIDDEN

    def search(self, total_num_queens):
        self.propagate  # mark attacks
        if self.num_queens == total_num_queens:
            return self.board
        for i, j in zip(*np.where(self.board == EMPTY)):
            b = np.copy(self.board)
            b[j, i] = QUEEN
            found = HolyQueens(b).search(total_num_queens)
            if found is not None:
                return found
        return None
