class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def go(self, r, c, down, across):
        blocked = False
        while not blocked:
            r = r + down
            c = c + across
            if r < 0 or r > self.num_rows - 1:
                blocked = True
            elif c < 0 or c > self.num_cols - 1:
                blocked = True
            elif self.board[r, c] == WALL:
                blocked = True
            elif self.board[r, c] == EMPTY:
                self.board[r, c] = FORBIDDEN

    def propagate(self):
        for r in range(self.num_rows):
            for c in range(self.num_cols):
                if self.board[r, c] == QUEEN:
                    for down, across in [(1, 0), (0, 1), (1, 1), (1, -1)]:
                        self.go(r, c, down, across)
                        self.go(r, c, -down, -across)

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens >= total_num_queens:
            return self.board
        backup = self.board.copy()
        # columns first like in normal n queens
        for c in range(self.num_cols):
            for r in range(self.num_rows):
                if self.board[r, c] == EMPTY:
                    self.board[r, c] = QUEEN
                    self.num_queens = self.num_queens + 1
                    if self.search(total_num_queens) is not None:
                        return self.board
                    # undo
                    self.board[:, :] = backup
                    self.num_queens = self.num_queens - 1
        return None
