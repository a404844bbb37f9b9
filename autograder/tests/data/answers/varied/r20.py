from time import perf_counter

stats = {"nodes": 0, "dead_ends": 0}


def timed(method):
    def wrapper(*args, **kwargs):
        stats["nodes"] = stats["dead_ends"] = 0
        t0 = perf_counter()
        value = method(*args, **kwargs)
        elapsed = perf_counter() - t0
        print("-" * 40)
        print("nodes:", stats["nodes"], " seconds:", round(elapsed, 3))
        print("dead ends:", round(100 * stats["dead_ends"] / stats["nodes"]), "%")
        if elapsed > 2:
            print("(that was slow)")
        print("-" * 40)
        return value
    return wrapper


class HolyQueens:

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def get(self, r, c):
        # off the board counts as a wall
        if 0 <= r < self.num_rows and 0 <= c < self.num_cols:
            return self.board[r, c]
        return WALL

    def propagate(self):
        dx = [0, 0, 1, -1, 1, 1, -1, -1]
        dy = [1, -1, 0, 0, 1, -1, 1, -1]
        for r, c in np.argwhere(self.board == QUEEN).tolist():
            for d in range(8):
                y, x = r + dy[d], c + dx[d]
                while self.get(y, x) != WALL:
                    if self.get(y, x) == EMPTY:
                        self.board[y, x] = FORBIDDEN
                    y += dy[d]
                    x += dx[d]

    def solutions(self, total):
        stats["nodes"] += 1
        self.propagate()
        if self.num_queens == total:
            yield self.board
            return
        spots = np.argwhere(self.board == EMPTY).tolist()
        if not spots:
            stats["dead_ends"] += 1
        for r, c in reversed(spots):
            b = self.board.copy()
            b[r, c] = QUEEN
            yield from HolyQueens(b).solutions(total)

    @timed
    def search(self, total_num_queens):
        return next(self.solutions(total_num_queens), None)
