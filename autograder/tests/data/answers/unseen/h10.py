class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        B = self.board
        for r, c in np.argwhere(B == QUEEN):
            lines = [B[r, c+1:], B[r, :c][::-1], B[r+1:, c], B[:r, c][::-1]]  # all her lines
            for line in lines:
                for k in range(len(line)):
                    if line[k] == WALL:
                        break
                    if line[k] == EMPTY:
                        line[k] = FORBIDDEN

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
