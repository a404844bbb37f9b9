class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def sees(self, q, s):
        dr, dc = s[0] - q[0], s[1] - q[1]
        if dr != 0 and dc != 0 and abs(dr) != abs(dc):
            return False
        n = max(abs(dr), abs(dc))
        between = [self.board[q[0] + k * dr // n, q[1] + k * dc // n] for k in range(2, n)]
        return WALL not in between

    def propagate(self):
        queens = np.argwhere(self.board == QUEEN).tolist()
        for s in np.argwhere(self.board == EMPTY).tolist():
            if any(self.sees(q, s) for q in queens):
                self.board[s[0], s[1]] = FORBIDDEN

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
