"""Model-written searches that are right but for giving up, each at several sizes of its cap."""

from support import REFERENCE, edited, starting

GUESSES = "np.argwhere(self.board == EMPTY).tolist()"
DIRECTIONS = "for row_step, col_step in directions:"
DEAD_END = "self.board[row, col] = FORBIDDEN\n        return None"
# The reference keeps its search, under another name, and this one starts each run of it.
COUNTED = """
HolyQueens.inner = HolyQueens.search
def search(self, total_num_queens):
    global spent
    spent = 0
    return self.inner(total_num_queens)
HolyQueens.search = search
"""
RESTARTS = """
import random
def search(self, total_num_queens):
    for _ in range({cap}):
        puzzle = HolyQueens(self.board.copy())
        puzzle.propagate()
        while puzzle.num_queens < total_num_queens and (puzzle.board == EMPTY).any():
            puzzle.board[tuple(random.choice(np.argwhere(puzzle.board == EMPTY)))] = QUEEN
            puzzle = HolyQueens(puzzle.board)
            puzzle.propagate()
        if puzzle.num_queens == total_num_queens:
            return puzzle.board
HolyQueens.search = search
"""


def counting(cap, calls=1, dead_ends=0):
    code = starting("search", f"global spent\nspent += {calls}\nif spent > {cap}: return None")
    counted = DEAD_END.replace("\n", f"\n            spent += {dead_ends}\n")
    return edited((DEAD_END, counted), (").search(", ").inner("), code=code) + COUNTED


def on_the_clock(seconds):
    code = starting("search", f"if time.time() - spent > {seconds}: return None")
    code = edited((").search(", ").inner("), code=code)
    return "import time\n" + code + COUNTED.replace("spent = 0", "spent = time.time()")


def giving_up():
    """Each by a name that says how it gives up, and again with three times the work for a guess."""
    for name, code in kinds():
        yield name, code
        yield f"{name}, slowly", edited((DIRECTIONS, DIRECTIONS.replace(":", " * 3:")), code=code)


def kinds():
    caps = [10, 20, 30, 50, 64, 80, 99, 100, 200, 500, 1000, 2000, 5000, 10_000]
    caps += [f"{times} * self.board.size" for times in (1, 2, 3, 5, 10, 20, 100)]
    caps += [f"{times} * total_num_queens" for times in (2, 5, 8, 10, 20, 30, 100)]
    caps += ["self.board.size ** 2", "2 ** total_num_queens", "total_num_queens ** 3"]
    for cap in caps:
        yield f"after {cap} calls", counting(cap)
        yield f"after {cap} dead ends", counting(cap, calls=0, dead_ends=1)
        yield f"after {cap} restarts", REFERENCE + RESTARTS.format(cap=cap)
    for width in (1, 2, 3, 4, 5, 6, 8, 10, "self.num_cols"):
        yield f"after {width} guesses", edited((GUESSES, f"{GUESSES}[:{width}]"))
        yield f"after {width} guesses, backwards", edited((GUESSES, f"{GUESSES}[::-1][:{width}]"))
    for seconds in (0.1, 0.5, 1, 2):
        yield f"after {seconds} seconds", on_the_clock(seconds)
