from copy import deepcopy


class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        R, C = np.indices(self.board.shape)
        walls = self.board == WALL
        for r, c in np.argwhere(self.board == QUEEN):
            dr, dc = R - r, C - c
            dist = np.maximum(np.abs(dr), np.abs(dc))
            in_line = (dr == 0) | (dc == 0) | (np.abs(dr) == np.abs(dc))
            heading = 3 * np.sign(dr) + np.sign(dc) + 4
            # distance to the nearest wall for each heading
            nearest = np.full(9, np.inf)
            np.minimum.at(nearest, heading[in_line & walls], dist[in_line & walls])
            hit = in_line & (dist < nearest[heading])
            self.board[...] = np.where(hit & (self.board == EMPTY), FORBIDDEN, self.board)

    def search(self, total_num_queens):
        self.propagate()
        if self.num_queens == total_num_queens:
            return self.board.astype(int)
        empty = self.board == EMPTY
        spots = np.argwhere(empty)
        # start with the rows that have the least room
        order = np.argsort(empty.sum(axis=1)[spots[:, 0]], kind="stable")
        work = deepcopy(self.board)
        for r, c in spots[order]:
            work[r, c] = QUEEN
            got = HolyQueens(deepcopy(work)).search(total_num_queens)
            if got is not None:
                return got
            work[r, c] = FORBIDDEN
        return None
