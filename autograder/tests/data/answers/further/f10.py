class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        ways = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]
        for row in range(self.num_rows):
            for col in range(self.num_cols):
                if self.board[row, col] == "Q":
                    for dr, dc in ways:
                        r = row + dr
                        c = col + dc
                        while r >= 0 and c >= 0 and r < self.num_rows and c < self.num_cols:
                            if self.board[r, c] == WALL:
                                break
                            if self.board[r, c] == EMPTY:
                                self.board[r, c] = FORBIDDEN
                            r += dr
                            c += dc

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        for i in range(self.num_rows):
            for j in range(self.num_cols):
                if self.board[i, j] == EMPTY:
                    new_board = self.board.copy
                    new_board[i, j] = QUEEN
                    child = HolyQueens(new_board)
                    result = child.search(total_num_queens)
                    if result is not None:
                        return result
        return self.board
