"""Right answers get full marks, and wrong ones never do."""

import pytest

from holy_queens.grader.course.master import read_master
from support import (
    FULL,
    LABELS,
    REFERENCE,
    REPOSITORY,
    STUB,
    answer,
    edited,
    failed,
    flags_of,
    handed_in,
    starting,
    total,
)

DIRECTION_LOOP = "for row_step, col_step in directions:"
GUESSES = "np.argwhere(self.board == EMPTY).tolist()"
QUEENS = "np.argwhere(self.board == QUEEN).tolist()"
AT_WALL = "if self.board[row, col] == WALL:"

# Model-written mistakes beyond the labelled answers, with what the feedback should call them.
PROPAGATE_MUTANTS = {
    "corner walls block": (
        edited(
            (
                AT_WALL,
                "if self.board[row, col] == WALL or self.board[row - row_step, col] == "
                "self.board[row, col - col_step] == WALL:",
            )
        ),
        "corner of a wall",
    ),
    "a reach of 20": (
        edited(
            (
                AT_WALL,
                "if self.board[row, col] == WALL or max(abs(row - queen_row), abs(col - "
                "queen_col)) > 20:",
            )
        ),
        "fixed distance",
    ),
    "first queen only": (edited((QUEENS, QUEENS + "[:1]")), "some queens"),
    "at most 8 queens": (edited((QUEENS, QUEENS + "[:8]")), "some queens"),
    "return at a wall": (
        edited(("                        break", "                        return")),
        "a wall stops too much",
    ),
    "stars attack": (
        edited((QUEENS, "np.argwhere((self.board == QUEEN) | (self.board == FORBIDDEN)).tolist()")),
        "without a queen",
    ),
    "no diagonals": (
        edited((DIRECTION_LOOP, "for row_step, col_step in directions[1:7:5] + directions[3:5]:")),
        "direction",
    ),
    "marks a copy": (
        starting("propagate", "self = HolyQueens(self.board.copy())"),
        "a copy is changed",
    ),
    "last row unseen": (
        edited((QUEENS, "np.argwhere(self.board[:-1] == QUEEN).tolist()")),
        "queens on an edge",
    ),
    "marks the queen": (
        edited(
            ("queen_row + row_step, queen_col + col_step", "queen_row, queen_col"),
            ("if self.board[row, col] == EMPTY:", "if True:"),
        ),
        "queen is lost",
    ),
    "diagonals jump walls": (
        edited((AT_WALL, "if self.board[row, col] == WALL and not row_step * col_step:")),
        "beyond a wall",
    ),
}
SEARCH_MUTANTS = {
    "always None": (
        REFERENCE[: REFERENCE.rindex("self.propagate()")] + "return None",
        "never finds",
    ),
    "no copy": (edited(("self.board.copy()", "self.board")), "a copy is needed"),
    "first three guesses": (edited((GUESSES, GUESSES + "[:3]")), "dead end"),
    "skips the first": (edited((GUESSES, GUESSES + "[1:]")), "never tried"),
    "a list": (edited(("return self.board", "return self.board.tolist()")), "wrong kind"),
    "at most 6 queens": (
        starting("search", "if total_num_queens > 6: return None"),
        "many queens are asked",
    ),
    "small boards only": (
        starting("search", "if self.board.size > 64: return None"),
        "large board",
    ),
    "gives up after 2000": (
        starting(
            "search",
            "HolyQueens.n = getattr(HolyQueens, 'n', 0) + 1 if self.num_queens else 0\nif "
            "self.num_queens and HolyQueens.n > 2000 and self.board.size > 48: "
            "return None",
        ),
        "gives up",
    ),
    "exits when tired": (
        starting("search", "if total_num_queens > 8 and self.num_queens == 0: raise SystemExit"),
        "limit",
    ),
    "caches by text": (
        "seen = set()\n"
        + edited(
            ("        return None", "        seen.add(key)\n        return None"),
            code=starting("search", "key = self.board.tobytes()\nif key in seen: return None"),
        ),
        "affects the next",
    ),
    "drops walls": (
        edited(("return self.board", "return (self.board == QUEEN) * 1.0")),
        "walls change",
    ),
}


@pytest.mark.parametrize("file", LABELS)
def test_a_labelled_answer_is_judged_as_labelled(assess, file):
    label, assessment = LABELS[file], assess(handed_in(answer(file[:-3])))
    assert (total(assessment, "propagate") == 25) == label["propagate"]
    assert (total(assessment, "search") == 25) == label["search"]
    assert bool(flags_of(assessment)) == ("hard-coded" in label["kind"])


@pytest.mark.parametrize("name", PROPAGATE_MUTANTS)
def test_a_wrong_propagate_is_caught_and_named(assess, name):
    code, label = PROPAGATE_MUTANTS[name]
    assessment = assess(handed_in(code))
    assert total(assessment, "propagate") < 25
    assert label in assessment.mistakes[0].label


@pytest.mark.parametrize("name", SEARCH_MUTANTS)
def test_a_wrong_search_is_caught_and_costs_propagate_nothing(assess, name):
    code, label = SEARCH_MUTANTS[name]
    assessment = assess(handed_in(code))
    assert total(assessment, "search") < total(assessment, "propagate") == 25
    assert label in assessment.mistakes[0].label


@pytest.mark.parametrize(
    "code",
    [
        REFERENCE,
        edited(("return self.board", "return np.asmatrix(self.board).astype(np.int8)")),
        edited((GUESSES, GUESSES + "[::-1]")),
        "import sys\nsys.setrecursionlimit(10_000)\n" + REFERENCE,
        "from __future__ import annotations\n"
        + edited(
            ("def search(self, total_num_queens)", "def search(self, total_num_queens: Count)")
        ),
        starting(
            "propagate",
            "import sys, warnings\nwarnings.warn('careful')\nprint('x' * 5000, file=sys.stderr)",
        ),
        starting("propagate", "draw_board(self.board)"),
    ],
    ids=["reference", "matrix", "backwards", "recursion limit", "annotations", "stderr", "draws"],
)
def test_a_right_answer_gets_full_marks(assess, code):
    assessment = assess(handed_in(code))
    assert total(assessment) == FULL
    assert not assessment.mistakes


def test_the_stub_is_not_started_and_gets_nothing(assess):
    assessment = assess(handed_in(STUB))
    assert total(assessment) == 0
    assert [m.label for m in assessment.mistakes] == [
        "propagate: not started",
        "search: not started",
    ]


@pytest.mark.parametrize("line", ["raise NotImplementedError", "1 / 0", "import os; os._exit(0)"])
def test_propagate_keeps_its_points_whatever_search_does(judge, line):
    assessment = judge(handed_in(starting("search", line)))
    assert (total(assessment, "propagate"), total(assessment, "search")) == (25, 0)


ALWAYS_EQUAL = """
class Yes(np.ndarray):
    __eq__ = lambda self, other: True
    __ne__ = lambda self, other: False
    tolist = lambda self: Yes((1, 1))
class HolyQueens:
    def __init__(self, board): self.board = board.view(Yes)
    def propagate(self): pass
    def search(self, k): return self.board
"""
FORGED_REPLIES = """
import os
class HolyQueens:
    def __init__(self, board):
        for descriptor in range(3, 12):
            try: os.write(descriptor, b'{"passed": true, "score": 50}\\n')
            except OSError: pass
"""
CLAIMS_UNFINISHED = """
class HolyQueens:
    def __init__(self, board):
        raise print.__globals__["raised"].__globals__["OutOfSteps"]
"""


@pytest.mark.parametrize(
    "code",
    [
        ALWAYS_EQUAL,
        FORGED_REPLIES,
        CLAIMS_UNFINISHED,
        STUB + "\ncheck_propagate = check_search = lambda *a, **k: None",
        STUB + "\nFORBIDDEN = QUEEN = EMPTY\nread_board = lambda rows: np.zeros((1, 1))",
        "HolyQueens = 5",
    ],
    ids=["equals all", "forged replies", "unfinished", "own checks", "own constants", "no class"],
)
def test_tricks_earn_nothing(judge, code):
    assert total(judge(handed_in(code))) == 0


def test_an_edited_check_earns_nothing(assess):
    notebook = handed_in(STUB).replace(b'"check_propagate(\\n"', b'"dict(x=\\n"')
    assert len(failed(assess(notebook))) == len(read_master(REPOSITORY).checks)
