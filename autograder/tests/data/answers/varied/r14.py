class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        marked = 0
        for row, col in np.argwhere(self.board == QUEEN).tolist():
            up = range(row - 1, -1, -1)
            down = range(row + 1, self.num_rows)
            left = range(col - 1, -1, -1)
            right = range(col + 1, self.num_cols)
            same_row = [row] * self.num_cols
            same_col = [col] * self.num_rows
            paths = [zip(up, same_col), zip(down, same_col), zip(same_row, left), zip(same_row, right),
                     zip(up, left), zip(up, right), zip(down, left), zip(down, right)]
            for path in paths:
                for p in path:
                    if self.board[p] == WALL:
                        break
                    if self.board[p] == EMPTY:
                        self.board[p] = FORBIDDEN
                        marked += 1
        print("propagate marked", marked, "squares")

    def search(self, total_num_queens):
        print("*" * 50)
        print("search called with")
        print(self.board)
        self.propagate()
        if self.num_queens == total_num_queens:
            print("done :)")
            return self.board
        for row, col in np.argwhere(self.board == EMPTY).tolist():
            board2 = self.board.copy()
            board2[row, col] = QUEEN
            board2 = HolyQueens(board2).search(total_num_queens)
            if board2 is not None:
                return board2
            print("({}, {}) did not work".format(row, col))
            self.board[row, col] = FORBIDDEN
        return None
