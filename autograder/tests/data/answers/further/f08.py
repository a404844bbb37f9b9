class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def sees_queen(self, r, c):
        for dr, dc in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]:
            y, x = r + dr, c + dc
            while 0 <= y < self.num_rows and 0 <= x < self.num_cols and self.board[y, x] != FORBIDDEN:
                if self.board[y, x] == QUEEN:
                    return True
                y, x = y + dr, x + dc
        return False

    def propagate(self):
        for r in range(self.num_rows):
            for c in range(1, self.num_cols):
                if self.board[r, c] == EMPTY and self.sees_queen(r, c):
                    self.board[r, c] = FORBIDDEN

    def search(self, total_num_queens):
        self.propagate()
        if np.sum(self.board == QUEEN) == total_num_queens:
            return self.board
        for p, q in np.argwhere(self.board == EMPTY):
            saved = self.board.copy()
            self.board[p, q] = QUEEN
            found = self.search(total_num_queens)
            if found is not None:
                return found
            self.board[p, q] = EMPTY
        return None
