class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        longest = max(self.num_rows, self.num_cols)
        for i, j in np.argwhere(self.board == QUEEN):
            for a in range(-1, 2):
                for b in range(-1, 2):
                    if (a, b) == (0, 0):
                        continue
                    for k in range(longest):
                        u, v = i + a * k, j + b * k
                        if u < 0 or v < 0 or u >= self.num_rows or v >= self.num_cols:
                            break
                        if self.board[u, v] == WALL:
                            break
                        if self.board[u, v] != WALL:
                            self.board[u, v] = FORBIDDEN

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        for p, q in np.argwhere(self.board == EMPTY):
            saved = self.board.copy()
            self.board[p, q] = QUEEN
            found = self.search(total_num_queens)
            if found is not None:
                print(found)
            self.board = saved
        return None
