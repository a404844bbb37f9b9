"""The replay is true, or claims less."""

import re
import sys

import pytest

from holy_queens.handout.recording import MOST_MOVES
from holy_queens.handout.replay import record_search
from support import REFERENCE, RIGHT, STUB, answer, edited, starting, students_kernel

TINY = ("...", ".#.", ".#.")
# Where each sample puts a guessed queen down. The others do not recur on boards.
GUESSES = {
    "a05": "attempt[r, c] = QUEEN",
    "a08": "other.board[r, c] = QUEEN",
    "a11": "b[r, c] = QUEEN",
    "a12": "self.board[r][c] = QUEEN",
    "a23": "b[r, c] = QUEEN",
    "a28": "temp[r, c] = QUEEN",
    "a33": "self.board[cells[j]] = QUEEN",
    "a36": "board[pos] = QUEEN",
    "a38": "new_board[r, c] = QUEEN",
}


def replay(code, rows=TINY, target=3):
    return record_search(students_kernel(code)["HolyQueens"], rows, target)


@pytest.mark.parametrize("target", [3, 4])
@pytest.mark.parametrize("name", RIGHT)
def test_the_counts_are_true_or_not_claimed(name, target):
    claim = re.match(r"Guesses: (\d+). Backtracks: (\d+)", replay(answer(name), target=target)[1])
    assert bool(claim) == (name in GUESSES)
    if claim:
        counting = "made = []\n" + answer(name).replace(
            GUESSES[name], f"{GUESSES[name]}; made.append(1)"
        )
        names = students_kernel(counting)
        names["made"].clear()
        found = names["HolyQueens"](names["read_board"](TINY)).search(target)
        kept = 0 if found is None else target
        assert tuple(map(int, claim.groups())) == (len(names["made"]), len(names["made"]) - kept)


CHILDREN_FIRST = """
self.propagate()
if self.num_queens == total_num_queens:
    return self.board
children = []
for r, c in np.argwhere(self.board == EMPTY):
    guess = self.board.copy()
    guess[r, c] = QUEEN
    children.append(HolyQueens(guess))
for child in children:
    if (found := child.search(total_num_queens)) is not None:
        self.show()
        return found
return None
"""


@pytest.mark.parametrize("code", [REFERENCE, starting("search", CHILDREN_FIRST.strip())])
def test_helpers_and_waiting_children_are_no_guesses(code):
    moves, summary = replay(code)
    assert summary == "Guesses: 6. Backtracks: 3. It returned a legal board with 3 queens."
    assert moves[1][:2] == ("Guess: a queen at row 0, column 0.", ("Q**", "*#.", "*#."))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (REFERENCE, "too many steps"),
        (starting("search", "for _ in range(10**8): pass"), "too many steps"),
        (starting("search", "1 / 0"), "ZeroDivisionError"),
        (STUB, "not started"),
        (
            edited(("== total_num_queens:\n            return self.board", "== 2: return self")),
            "neither a board nor None",
        ),
    ],
    ids=["long", "loop", "error", "stub", "self"],
)
def test_a_replay_ends_whatever_the_search_does(code, message):
    tracer = sys.gettrace()
    moves, summary = replay(code, ("." * 9,) * 9, 10)
    assert message in summary
    assert len(moves) < MOST_MOVES + 20
    assert sys.gettrace() is tracer


AS_TAUGHT = edited(
    ("            self.board[row, col] = FORBIDDEN\n        return", "        return")
)
LEAVES_CROSSES = """
self.propagate()
if (self.board == QUEEN).sum() == total_num_queens:
    return self.board
for r, c in np.argwhere(self.board == EMPTY):
    self.board[r, c] = QUEEN
    if self.search(total_num_queens) is not None:
        return self.board
    self.board[r, c] = EMPTY
return None
"""


def test_a_long_search_is_cut_and_counted_in_full():
    moves, summary = replay(AS_TAUGHT, ("......", "...##.", "...##.", "......", "......"), 6)
    guesses, backtracks = (int(n.replace(",", "")) for n in re.findall(r": ([\d,]+)", summary))
    assert guesses - backtracks == 6 and guesses + backtracks > MOST_MOVES
    assert "stops after the first 1,000" in summary
    assert all(move.title.startswith(("Guess", "Backtrack")) for move in moves[1:-1])


def test_a_backtrack_shows_the_crosses_that_the_code_leaves():
    moves = replay(starting("search", LEAVES_CROSSES.strip()))[0]
    assert next(m.rows for m in moves if m.title.startswith("Backtrack")) == ("Q**", "*#.", "*#*")


def test_a_right_search_that_cannot_be_marked_is_told_why():
    assert "because it does not call itself" in replay(answer("a14"))[1]


ALIASED = LEAVES_CROSSES.replace("self.board[r, c] = EMPTY", "self.board = saved").replace(
    "    self.board[r, c] = QUEEN", "    saved = self.board\n    self.board[r, c] = QUEEN"
)


@pytest.mark.parametrize(
    "code", [AS_TAUGHT.replace(".copy()", ""), starting("search", ALIASED.strip())]
)
def test_a_queen_that_is_left_behind_is_shown_and_the_clash_is_framed(code):
    moves, summary = replay(code)
    assert summary.startswith("Guesses: 3. Backtracks: 1. Not yet") and "attack each" in summary
    assert moves[3].title == "Backtrack, but the queen at row 1, column 2 is left on the board."
    assert moves[3].rows[1] == "*#Q" and moves[-1].attack == ((1, 2), (2, 2))


@pytest.mark.parametrize("name", GUESSES)
def test_a_right_search_is_never_said_to_break_a_rule(name):
    moves, _ = replay(answer(name), ("....", ".#..", "...."), 4)
    assert not any(move.attack or "left on" in move.title for move in moves)


ONE_COPY = """
self.propagate()
if self.num_queens == total_num_queens:
    return self.board
guess = self.board.copy()
for r, c in np.argwhere(self.board == EMPTY):
    guess[r, c] = QUEEN
    if (found := HolyQueens(guess).search(total_num_queens)) is not None:
        return found
return None
"""


@pytest.mark.parametrize(("rows", "target"), [(TINY, 3), (("...",), 9), (("..", ".."), 9)])
def test_no_queen_is_taken_back_from_a_copy_that_is_made_above_the_loop(rows, target):
    moves, _ = replay(starting("search", ONE_COPY.strip()), rows, target)
    backtracks = [move for move in moves if move.title.startswith("Backtrack")]
    assert backtracks and all("is left on the board" in move.title for move in backtracks)
    assert all(move.rows[move.framed[0][0]][move.framed[0][1]] == "Q" for move in backtracks)
