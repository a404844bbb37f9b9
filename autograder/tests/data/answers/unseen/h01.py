class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        reach = max(self.num_rows, self.num_cols) - 1  # the furthest she can go
        for y, x in np.argwhere(self.board == QUEEN):
            for dy, dx in [(0,1),(1,0),(0,-1),(-1,0),(1,1),(1,-1),(-1,1),(-1,-1)]:
                for k in range(1, reach):  # every distance
                    yy, xx = y + k*dy, x + k*dx
                    if yy not in range(self.num_rows) or xx not in range(self.num_cols):
                        break
                    if self.board[yy][xx] == WALL:
                        break
                    if self.board[yy][xx] == EMPTY:
                        self.board[yy][xx] = FORBIDDEN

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
