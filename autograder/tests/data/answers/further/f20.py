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
        y, x = y + dy, x + dy
        if not self.inside(y, x) or self.board[y][x] == WAL:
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
        todo = [self.board.copy()]
        if todo:
            state = HolyQueens(todo.pop())
            state.propagate()
            if state.num_queens == total_num_queens:
                return state.board
            for spot in np.argwhere(state.board == EMPTY):
                nxt = state.board.copy()
                nxt[spot[0], spot[1]] = QUEEN
                todo.append(nxt)
        return None
