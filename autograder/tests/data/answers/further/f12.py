class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def inside(self, y, x):
        return 0 <= y < self.num_rows and 0 <= x < self.num_cols

    def beam(self, y, x, dy, dx):
        y, x = y + dy, x + dx
        if not self.inside(y, x) or self.board[y][x] == WALL:
            return
        if self.board[y][x] == EMPTY:
            self.board[y][x] = FORBIDDEN
        self.beam(y, x, dy, dx)

    def propagate(self):
        ys, xs = np.where(self.board == QUEEN)
        for y, x in zip(ys, xs):
            for dy in (-1, 0, 1):
                for dx in (-1, 0, 1):
                    if dy != 0 or dx != 0:
                        self.beam(y, x, dy, dx)

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens > total_num_queens:
            return self.board
        for i in range(self.num_rows):
            for j in range(self.num_cols):
                if self.board[i, j] == EMPTY:
                    new_board = self.board.copy()
                    new_board[i, j] = QUEEN
                    child = HolyQueens(new_board)
                    child.search(total_num_queens)
        return None
