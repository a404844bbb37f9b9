class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        for qr, qc in np.argwhere(self.board == QUEEN):
            for dr in (-1, 0, 1):
                for dc in (-1, 0, 1):
                    if dr == 0 and dc == 0:
                        continue
                    r, c = qr + dr, qc + dc
                    while 0 <= r < self.num_rows and 0 <= c < self.num_cols and self.board[r, c] != WALL:
                        if self.board[r, c] == EMPTY:
                            self.board[r, c] = FORBIDDEN
                        r += dr
                        c += dc

    def search(self, total_num_queens):
        self.propagate()
        while self.num_queens < total_num_queens:
            free = np.argwhere(self.board == EMPTY)
            if len(free) == 0:
                return None
            r, c = free[0]  # take the first free one
            self.board[r, c] = QUEEN
            self.num_queens += 1
            self.propagate()
        return self.board
