def shifted(mask, dr, dc):
    """mask moved by one square, with False coming in at the edge."""
    out = np.zeros_like(mask)
    h, w = mask.shape
    out[max(dr, 0):h + min(dr, 0), max(dc, 0):w + min(dc, 0)] = \
        mask[max(-dr, 0):h + min(-dr, 0), max(-dc, 0):w + min(-dc, 0)]
    return out


class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        # all the queens slide at the same time
        passable = self.board != WALL
        attacked = np.zeros_like(passable)
        for i, j in np.ndindex(3, 3):
            if i == j == 1:
                continue
            front = self.board == QUEEN
            while front.any():
                front = shifted(front, i - 1, j - 1) & passable
                attacked |= front
        np.putmask(self.board, attacked & (self.board == EMPTY), FORBIDDEN)

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board
        free = np.flatnonzero(self.board == EMPTY)
        need = total_num_queens - self.num_queens
        for k in range(free.size - need + 1):
            nxt = self.board.copy()
            nxt.flat[free[:k]] = FORBIDDEN
            nxt.flat[free[k]] = QUEEN
            res = type(self)(nxt).search(total_num_queens)
            if res is not None:
                return res
        return None
