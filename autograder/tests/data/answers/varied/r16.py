from collections import deque


class HolyQueens:

    STEPS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))

    def __init__(self, board):
        self.board = board
        self.num_rows, self.num_cols = board.shape
        self.num_queens = int(np.sum(board == QUEEN))

    def show(self):
        show_board(self.board)

    def propagate(self):
        grid = self.board.tolist()
        for i, line in enumerate(grid):
            for j, v in enumerate(line):
                if v != QUEEN:
                    continue
                for di, dj in self.STEPS:
                    y, x = i + di, j + dj
                    while 0 <= y < len(grid) and 0 <= x < len(line) and grid[y][x] != WALL:
                        if grid[y][x] == EMPTY:
                            grid[y][x] = FORBIDDEN
                        y, x = y + di, x + dj
        self.board[:] = grid

    def search(self, total_num_queens):
        todo = deque([(self.board, frozenset())])
        visited = set()
        popped = 0
        while todo:
            board, placed = todo.pop()
            popped += 1
            if popped % 100 == 0:
                print(".", end="")
            node = HolyQueens(board)
            node.propagate()
            if node.num_queens == total_num_queens:
                print("\nlooked at", popped, "boards")
                return node.board
            for i, j in np.argwhere(node.board == EMPTY).tolist():
                key = placed | {(i, j)}
                if key not in visited:
                    visited.add(key)
                    child = node.board.copy()
                    child[i, j] = QUEEN
                    todo.append((child, key))
        print("\nno solution after", popped, "boards")
        return None
