class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        rr, cc = np.indices(self.board.shape)
        for r, c in np.argwhere(self.board == QUEEN):
            hit = (rr == r) | (cc == c) | (abs(rr - r) == abs(cc - c))
            # walls are not EMPTY so they are safe
            self.board[hit & (self.board == EMPTY)] = FORBIDDEN

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        for i, j in zip(*np.where(self.board == EMPTY)):
            b = np.copy(self.board)
            b[i, j] = QUEEN
            found = HolyQueens(b).search(total_num_queens)
            if found is not None:
                return found
        return None
