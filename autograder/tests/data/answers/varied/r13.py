class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def can_see(self, r1, c1, r2, c2):
        if r1 != r2 and c1 != c2 and abs(r1 - r2) != abs(c1 - c2):
            return False
        steps = max(abs(r1 - r2), abs(c1 - c2))
        for s in range(1, steps):
            r = r1 + s * (r2 - r1) // steps
            c = c1 + s * (c2 - c1) // steps
            if self.board[r][c] == 3:
                return False
        return True

    def propagate(self):
        # 0 empty 1 queen 2 forbidden 3 wall
        queens = []
        empties = []
        for r in range(0, len(self.board)):
            for c in range(0, len(self.board[r])):
                if self.board[r][c] == 1:
                    queens.append([r, c])
                elif self.board[r][c] == 0:
                    empties.append([r, c])
        for q in queens:
            for e in empties:
                if self.can_see(q[0], q[1], e[0], e[1]):
                    self.board[e[0]][e[1]] = 2
        return self.board

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        else:
            for r in range(0, self.num_rows):
                for c in range(0, self.num_cols):
                    if self.board[r][c] == 0:
                        temp = self.board.copy()
                        temp[r][c] = 1
                        x = HolyQueens(temp).search(total_num_queens)
                        if type(x) != type(None):
                            return x
            return None
