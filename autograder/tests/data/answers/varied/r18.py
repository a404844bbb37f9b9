class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        # Sweep each line both ways, remembering if a queen is behind us.
        lines = {}
        for r in range(self.num_rows):
            for c in range(self.num_cols):
                for key in (("row", r), ("col", c), ("diag", r - c), ("anti", r + c)):
                    lines.setdefault(key, []).append((r, c))
        for line in lines.values():
            for order in (line, reversed(line)):
                lit = False
                for pos in order:
                    v = self.board[pos]
                    if v == QUEEN:
                        lit = True
                    elif v == WALL:
                        lit = False
                    elif lit:
                        self.board[pos] = FORBIDDEN

    def best_square(self):
        """The empty square nearest a corner, since those attack less."""
        best, best_score = None, -1000
        for r, c in np.argwhere(self.board == EMPTY).tolist():
            score = abs(r - (self.num_rows - 1) / 2) + abs(c - (self.num_cols - 1) / 2)
            if score > best_score:
                best, best_score = (r, c), score
        return best

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        pos = self.best_square()
        while pos is not None:
            trial = self.board.copy()
            trial[pos] = QUEEN
            outcome = HolyQueens(trial).search(total_num_queens)
            if outcome is not None:
                return outcome
            self.board[pos] = FORBIDDEN
            pos = self.best_square()
        return None
