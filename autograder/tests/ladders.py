"""Model-written code for each step of the handout's ladders, and what its small edits are told.

A comment gives the parts that a line plays. A hint is true if it is about the edited line's part.
"""

import contextlib
import io
import json
import linecache
import sys
import textwrap

from one_edit import one_edit_answers
from support import REFERENCE, REPOSITORY, students_kernel

FINDERS = [
    "for row, col in np.argwhere(self.board == QUEEN):  # queens\n{}",
    """for row in range(self.num_rows):  # queens size
    for col in range(self.num_cols):  # queens size
        if self.board[row][col] == QUEEN:  # queens index
{}""",
]
WALKS = {
    1: ["self.board[row, col + 1] = FORBIDDEN  # mark index step"],
    2: [
        """c = col + 1  # step
while c < self.num_cols:  # edge size
    self.board[row, c] = FORBIDDEN  # mark index
    c += 1  # step""",
        """for c in range(col + 1, self.num_cols):  # edge size step
    self.board[row][c] = FORBIDDEN  # mark index""",
    ],
    3: [
        """c = col + 1  # step
while c < self.num_cols:  # edge size
    if self.board[row, c] == WALL:  # wall index
        break  # wall
    if self.board[row, c] == EMPTY:  # mark index
        self.board[row, c] = FORBIDDEN  # mark index
    c += 1  # step""",
        """c = col + 1  # step
while c < self.num_cols and self.board[row, c] != WALL:  # edge size wall index
    self.board[row, c] = FORBIDDEN  # mark index
    c = c + 1  # step""",
        """for c in range(col + 1, self.num_cols):  # edge size step
    if self.board[row][c] == EMPTY:  # mark index
        self.board[row][c] = FORBIDDEN  # mark index
    elif self.board[row][c] == WALL:  # wall index
        break  # wall""",
    ],
    4: [
        """ways = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]  # ways
for dr, dc in ways:  # ways
    r, c = row + dr, col + dc  # step
    while 0 <= r < self.num_rows and 0 <= c < self.num_cols:  # edge size
        if self.board[r, c] == WALL:  # wall index
            break  # wall
        if self.board[r, c] == EMPTY:  # mark index
            self.board[r, c] = FORBIDDEN  # mark index
        r, c = r + dr, c + dc  # step""",
        """for dr in (-1, 0, 1):  # ways
    for dc in (-1, 0, 1):  # ways
        if dr == 0 and dc == 0:  # ways
            continue  # ways
        for k in range(1, max(self.num_rows, self.num_cols)):  # step size
            r = row + k * dr  # step
            c = col + k * dc  # step
            if r < 0 or c < 0 or r >= self.num_rows or c >= self.num_cols:  # edge size
                break  # edge
            if self.board[r][c] == WALL:  # wall index
                break  # wall
            self.board[r][c] = FORBIDDEN  # mark index""",
    ],
}
BASES = [
    """self.propagate()  # propagate
if self.num_queens == total_num_queens:  # base
    return self.board  # base""",
    """self.propagate()  # propagate
if np.sum(self.board == QUEEN) >= total_num_queens:  # base
    return self.board.copy()  # base""",
]
GUESSES = [
    """for r, c in np.argwhere(self.board == EMPTY):  # squares
    guess = self.board.copy()  # copy
    guess[r, c] = QUEEN  # guess index
    found = HolyQueens(guess).search(total_num_queens)  # deeper
    if found is not None:  # deeper
        return found  # deeper
return None  # none""",
    """for i in range(self.num_rows):  # squares size
    for j in range(self.num_cols):  # squares size
        if self.board[i][j] != EMPTY:  # squares index
            continue  # squares
        board = self.board.copy()  # copy
        board[i][j] = QUEEN  # guess index
        puzzle = HolyQueens(board)  # deeper
        result = puzzle.search(total_num_queens)  # deeper
        if result is not None:  # deeper
            return result  # deeper
return None  # none""",
]
# Words of each hint, and the parts of which it is true.
ABOUT = {
    "square is on the board": "edge step",
    "queen's own square": "step ways",
    "index -1": "edge step",
    "number of rows": "size",
    "first and the last row": "edge size",
    "look for queens": "queens",
    "take for queens": "queens",
    "Which queen would": "queens",
    "Which constant": "mark",
    "may change": "mark wall",
    "meets a wall": "wall",
    "ends an attack": "wall",
    "wall end only": "wall",
    "eight directions": "ways",
    "mirrored": "index",
    "enough queens": "base",
    "even where none exists": "base none",
    "every empty square": "squares none",
    "go on a *": "squares",
    "dead end": "copy none",
    "neither true nor false": "deeper",
    "get back to the first caller": "deeper base",
    "smaller than your own": "guess deeper",
    "no other attacks her": "propagate",
    "every guess has failed": "none",
    "each turn of this loop": "step ways wall",
    "marks nothing": "mark wall queens",
    "On small boards": "base deeper",
}
CELLS = json.loads(REPOSITORY.students_copy.read_bytes())["cells"]
SOURCES = ["".join(cell["source"]) for cell in CELLS]


def checks_between(start, end):
    first, last = (next(i for i, s in enumerate(SOURCES) if words in s) for words in (start, end))
    return [SOURCES[i] for i in range(first, last) if CELLS[i]["cell_type"] == "code"]


def with_body(method, body):
    kept = REFERENCE[: REFERENCE.index(f"    def {method}")].split("\n")
    above = "\n".join(line for line in kept if not line.lstrip().startswith("#"))
    signature = "self" if method == "propagate" else "self, total_num_queens"
    return f"{above}    def {method}({signature}):\n{textwrap.indent(body, ' ' * 8)}\n"


def steps():
    """Each step's name, its code in one style, and the checks that stand under it."""
    starts = ["1: one direction", "2: up to", "3: a wall", "4: all eight", "ladder for `search`"]
    for step, walks in WALKS.items():
        checks = checks_between(*starts[step - 1 : step + 1])
        for finder, depth in zip(FINDERS, (4, 12)):
            for walk in walks:
                body = finder.format(textwrap.indent(walk, " " * depth))
                yield f"propagate {step}", with_body("propagate", body), checks
    for base, guesses in zip(BASES, GUESSES):
        checks = checks_between("1: the base case", "2: one guess")
        yield "search 1", with_body("search", base), checks
        checks = checks_between("2: one guess", "Six queens, which")
        yield "search 2", with_body("search", f"{base}\n{guesses}"), checks


def first_failure(names, checks):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            for source in checks:
                exec(source, names)
    except AssertionError as failure:
        return str(failure)
    return ""


def is_true(hint, parts):
    return any(words in hint and set(about.split()) & set(parts) for words, about in ABOUT.items())


def told(code, checks, most=99):
    """For each edit that fails a check: the line's parts, the line as edited, and the hint."""
    names, lines = students_kernel(code), code.split("\n")
    assert not first_failure(names, checks)
    sys.modules["holy_queens_toolkit"].SECONDS_IF_SMALL = 0.8
    for edited, number, _ in one_edit_answers(code, most):
        with contextlib.suppress(SyntaxError):
            if parts := lines[number - 1].partition("# ")[2].split():
                define(names, edited)
                if message := first_failure(names, checks):
                    line = edited.split("\n")[number - 1].strip()
                    yield parts, line, message.partition("\nHint: ")[2]


def define(names, code):
    """Runs the cell with the class, so that a message can quote its lines."""
    file = f"<edited {hash(code)}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    exec(compile(code, file, "exec"), names)
