import sys


class Solved(Exception):
    def __init__(self, board):
        self.board = board


class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def spread(self, r, c, dr, dc):
        if 0 <= r < self.num_rows and 0 <= c < self.num_cols and self.board[r, c] != WALL:
            if self.board[r, c] == EMPTY:
                self.board[r, c] = FORBIDDEN
            self.spread(r + dr, c + dc, dr, dc)

    def propagate(self):
        for r, c in np.argwhere(self.board == QUEEN).tolist():
            for dr in (1, 0, -1):
                for dc in (1, 0, -1):
                    if abs(dr) + abs(dc) > 0:
                        self.spread(r + dr, c + dc, dr, dc)

    def explore(self, target, last):
        self.propagate()
        if self.num_queens == target:
            raise Solved(self.board)
        for square in np.argwhere(self.board == EMPTY).tolist():
            if square > last:  # only go forwards so no set is tried twice
                b = self.board.copy()
                b[square[0], square[1]] = QUEEN
                HolyQueens(b).explore(target, square)

    def search(self, total_num_queens):
        # got a RecursionError once, leaving this in to be safe
        if sys.getrecursionlimit() < 5000:
            sys.setrecursionlimit(5000)
        try:
            self.explore(total_num_queens, [-1, -1])
        except Solved as s:
            return s.board
        return None
