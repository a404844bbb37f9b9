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

    def search(self, total_num_queens, row=0):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        if row == self.num_rows:
            return None
        for col in range(self.num_cols):
            if self.board[row, col] == EMPTY:
                nxt = self.board.copy()
                nxt[row, col] = QUEEN
                out = HolyQueens(nxt).search(total_num_queens, row + 1)  # one per row
                if out is not None:
                    return out
        return self.search(total_num_queens, row + 1)
