class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        ways = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]
        for row in range(self.num_rows - 1):
            for col in range(self.num_cols):
                if self.board[row, col] == QUEEN:
                    for dr, dc in ways:
                        r = row + dr
                        c = col + dc
                        while r >= 0 and c >= 0 and r < self.num_rows and c < self.num_cols:
                            if self.board[r, c] != EMPTY:
                                break
                            if self.board[r, c] == EMPTY:
                                self.board[r, c] = FORBIDDEN
                            r += dr
                            c += dc

    def search(self, total_num_queens):
        todo = [self.board.copy()]
        while todo:
            state = HolyQueens(todo.pop())
            state.propagate()
            if state.num_queens == total_num_queens:
                return state.board
            for spot in np.argwhere(state.board == EMPTY):
                nxt = state.board
                nxt[spot[0], spot[1]] = QUEEN
                todo.append(nxt)
        return None
