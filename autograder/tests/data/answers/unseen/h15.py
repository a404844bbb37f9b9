class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        for r in range(self.num_rows):
            for c in range(self.num_cols):
                if self.board[r][c] == QUEEN:
                    for d in [[0,1],[0,-1],[1,0],[-1,0],[1,1],[1,-1],[-1,1],[-1,-1]]:
                        i = r + d[0]
                        j = c + d[1]
                        try:
                            while self.board[i][j] != WALL:  # IndexError ends it at the edge
                                if self.board[i][j] == EMPTY:
                                    self.board[i][j] = FORBIDDEN
                                i = i + d[0]
                                j = j + d[1]
                        except IndexError:
                            pass

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        for i, j in zip(*np.where(self.board == EMPTY)):
            b = self.board[:]  # copy
            b[i, j] = QUEEN
            found = HolyQueens(b).search(total_num_queens)
            if found is not None:
                return found
        return None
