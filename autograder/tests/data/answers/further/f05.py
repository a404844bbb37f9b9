class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        longest = min(self.num_rows, self.num_cols)
        for i, j in np.argwhere(self.board == QUEEN):
            for a in range(-1, 2):
                for b in range(-1, 2):
                    if (a, b) == (0, 0):
                        continue
                    for k in range(1, longest):
                        u, v = i + a * k, j + b * k
                        if u < 0 or v < 0 or u >= self.num_rows or v >= self.num_cols:
                            break
                        if self.board[u, v] == WALL:
                            continue
                        if self.board[u, v] != QUEEN:
                            self.board[u, v] = FORBIDDEN

    def search(self, total_num_queens):
        todo = [self.board.copy()]
        while todo:
            state = HolyQueens(todo.pop())
            state.propagate()
            if self.num_queens == total_num_queens:
                return state.board
            for spot in np.argwhere(state.board == EMPTY):
                nxt = state.board.copy()
                nxt[spot[0], spot[1]] = QUEEN
                todo.append(nxt)
        return None
