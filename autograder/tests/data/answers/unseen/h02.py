class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def ray(self, r, c, dr, dc):
        if r < 0 or c < 0 or r >= self.num_rows or c >= self.num_cols:
            return
        if self.board[r, c] in (WALL, FORBIDDEN):  # blocked
            return
        self.board[r, c] = FORBIDDEN
        self.ray(r + dr, c + dc, dr, dc)

    def propagate(self):
        for r, c in np.argwhere(self.board == QUEEN):
            for dr, dc in ((1,0),(-1,0),(0,1),(0,-1),(1,1),(-1,-1),(1,-1),(-1,1)):
                self.ray(r + dr, c + dc, dr, dc)

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        for i, j in zip(*np.where(self.board == EMPTY)):
            b = np.copy(self.board)
            b[i, j] = QUEEN
            found = HolyQueens(b).search(total_num_queens)
            if found:  # got one
                return found
        return None
