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
            return  # in place, nothing to return

    def search(self, total_num_queens):
        self.propagate()
        return self.place(self.board, total_num_queens)

    def place(self, grid, left):
        if left == 0:
            return grid
        for r, c in np.argwhere(grid == EMPTY):
            p = HolyQueens(grid.copy())
            p.board[r, c] = QUEEN
            p.propagate()
            got = self.place(p.board, left - 1)
            if got is not None:
                return got
            grid[r, c] = FORBIDDEN
