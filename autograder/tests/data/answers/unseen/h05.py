class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        for qr, qc in np.argwhere(self.board == QUEEN):
            for dr in (-1, 0, 1):
                for dc in (-1, 0, 1):
                    if dr == 0 and dc == 0:
                        continue
                    r, c = qr + dr, qc + dc
                    while 0 <= r < self.num_rows and 0 <= c < self.num_cols and self.board[r, c] != WALL:
                        if self.board[r, c] == EMPTY:
                            self.board[r, c] = FORBIDDEN
                        r += dr
                        c += dc

    def search(self, total_num_queens):
        todo = [self.board.copy()]
        while todo:
            cur = HolyQueens(todo.pop())
            cur.propagate()
            if self.num_queens == total_num_queens:  # done?
                return cur.board
            spots = np.argwhere(cur.board == EMPTY)
            if len(spots) > 0:
                r, c = spots[0]
                without = cur.board.copy()
                without[r, c] = FORBIDDEN
                with_q = cur.board.copy()
                with_q[r, c] = QUEEN
                todo += [without, with_q]
        return None
