class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))
        self.backtracks = 0

    def show(self):
        show_board(self.board)

    def view(self, r, c):
        cells = []
        for dr, dc in [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]:
            for k in range(1, self.num_rows + self.num_cols):
                i, j = r + k * dr, c + k * dc
                if i < 0 or j < 0 or i >= self.num_rows or j >= self.num_cols or self.board[i, j] == WALL:
                    break
                cells.append((i, j))
        return cells

    def propagate(self):
        for r, c in np.argwhere(self.board == QUEEN).tolist():
            for cell in self.view(r, c):
                if self.board[cell] == EMPTY:
                    self.board[cell] = FORBIDDEN

    def search(self, total_num_queens):
        self.propagate()
        spots = [(r, c) for r, c in np.argwhere(self.board == EMPTY).tolist()]
        danger = np.zeros(self.board.shape, dtype=int)  # how many of my queens hit each square
        placed = []  # stack of indexes into spots
        i = 0
        while self.num_queens + len(placed) < total_num_queens:
            if i < len(spots):
                if danger[spots[i]] == 0:
                    placed.append(i)
                    for cell in self.view(*spots[i]):
                        danger[cell] += 1
            elif placed:
                i = placed.pop()
                for cell in self.view(*spots[i]):
                    danger[cell] -= 1
                self.backtracks += 1
                if self.backtracks % 500 == 0:
                    print("backtracked", self.backtracks, "times...")
            else:
                print("impossible")
                return None
            i += 1
        for i in placed:
            self.board[spots[i]] = QUEEN
        self.num_queens = total_num_queens
        print("#" * 30)
        self.show()
        return self.board
