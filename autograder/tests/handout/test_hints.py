"""On the ladders, a hint is true or is not given."""

import sys
import textwrap

import pytest

from changed_ladders import KINDS, hints_on
from ladders import BASES, FINDERS, GUESSES, WALKS, first_failure, is_true, steps, told, with_body
from support import edited, students_kernel

pytestmark = pytest.mark.slow
STEPS = list(steps())
CHECKS = {name: checks for name, _, checks in STEPS}


@pytest.mark.parametrize(("name", "code", "checks"), STEPS, ids=[step[0] for step in STEPS])
def test_no_edit_gets_a_false_hint(name, code, checks):
    found = told(code, checks, most=99 if name == "propagate 1" else 1)  # step 1 has few edits
    hints = [(line, hint, parts) for parts, line, hint in found if hint]
    assert hints and [(line, hint) for line, hint, parts in hints if not is_true(hint, parts)] == []


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_hint_says_holds_of_the_changed_code(kind):
    found = [hints for step in STEPS for _, hints in hints_on(*step, kind, most=4)]
    assert any(found)
    assert [hint for hints in found for hint, holds in hints.items() if not holds] == []


def hints_under(step, method, body):
    names = students_kernel(with_body(method, body))
    sys.modules["holy_queens_toolkit"].SECONDS_IF_SMALL = 0.4
    messages = list(filter(None, (first_failure(names, [check]) for check in CHECKS[step])))
    assert messages
    return "\n".join(message.partition("\nHint: ")[2] for message in messages)


NO_EMPTY_SQUARE = "if not (self.board == EMPTY).any():\n    return None\n"
PROPAGATE, BASE_CASE = BASES[0].split("\n", 1)
LOOP, GUESS = GUESSES[0].split("\n", 1)


@pytest.mark.parametrize(
    "body",
    [
        f"{NO_EMPTY_SQUARE}{PROPAGATE}\n{BASE_CASE}\n{GUESSES[0]}",
        f"{PROPAGATE}\n{NO_EMPTY_SQUARE}{BASE_CASE}\n{GUESSES[0]}",
        f"{PROPAGATE}\n{LOOP}\n{textwrap.indent(BASE_CASE, '    ')}\n{GUESS}",
    ],
    ids=["gives up first", "gives up after propagate", "base case in the loop"],
)
def test_a_base_case_out_of_reach_is_not_blamed_on_the_guesses(body):
    hints = hints_under("search 2", "search", body)
    assert "already have enough queens" in hints and "every empty square" not in hints


@pytest.mark.parametrize(
    ("old", "new", "said", "not_said"),
    [
        ("while 0", "if 0", "more than 1 square", "Without walls"),
        ("self.board[r, c] == WALL", "self.board == WALL", "a whole array", "None"),
    ],
    ids=["if for while", "the whole board"],
)
def test_a_hint_on_propagate_says_only_what_the_boards_show(old, new, said, not_said):
    walk = textwrap.indent(WALKS[4][0].replace(old, new), "    ")
    hints = hints_under("propagate 4", "propagate", FINDERS[0].format(walk))
    assert said in hints and not_said not in hints


GREEDY_WITH_NO_BASE_CASE = """self.propagate()
for r, c in np.argwhere(self.board == EMPTY):
    guess = self.board.copy()
    guess[r, c] = QUEEN
    if np.sum(guess == QUEEN) == total_num_queens:
        return guess
    return HolyQueens(guess).search(total_num_queens)"""
A_BOUND = "if total_num_queens > self.num_rows:\n    return None"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (GREEDY_WITH_NO_BASE_CASE, "dead end"),
        (f"{A_BOUND}\n{BASES[0]}\n{GUESSES[0]}", "more queens than it has rows"),
    ],
    ids=["greedy", "a bound"],
)
def test_a_refused_finished_board_does_not_hide_the_cause_of_this_failure(body, said):
    hints = hints_under("search 2", "search", body)
    assert said in hints and "Follow your code" not in hints


def test_an_array_in_a_condition_is_not_taken_for_a_result():
    body = f"{BASES[0]}\nfree = self.board == EMPTY\nif not free:\n    return None\n{GUESSES[0]}"
    assert "a whole array? If it is what a search" in hints_under("search 2", "search", body)


def test_a_propagate_that_recurs_is_not_asked_about_a_puzzle():
    hints = hints_under("propagate 4", "propagate", "self.propagate()")
    assert "closer to an end" in hints and "puzzle" not in hints


def test_nobody_is_asked_how_a_for_loop_can_end():
    body = f"{BASES[0]}\n{GUESSES[0].replace('c] = QUEEN', 'c] = FORBIDDEN')}"
    assert "this loop" not in hints_under("search 2", "search", body)


def on_step(number, old, new):
    walk = WALKS[number][0].replace(old, new).replace("\n", "\n    ")
    return with_body("propagate", FINDERS[0].format(f"    {walk}")), f"propagate {number}"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (on_step(1, "col + 1", "col - 1"), "you left it empty"),
        (on_step(2, "num_cols", "num_rows"), "number of rows"),
        (on_step(3, "break", "pass"), "meets a wall"),
        ((on_step(2, "", "")[0], "propagate 3"), "meets a wall"),
        ((edited(("== total_num_queens", "<= total_num_queens")), "search 2"), "none exists"),
    ],
    ids=["to the left", "rows for columns", "past the wall", "over the wall", "<="],
)
def test_the_mistake_that_a_step_is_there_for_is_caught(answer, words):
    code, step = answer
    assert words in first_failure(students_kernel(code), CHECKS[step])


def test_a_long_search_is_not_blamed_on_a_loop():
    names = students_kernel(edited(("return solution", "solution")))
    sys.modules["holy_queens_toolkit"].SECONDS = 0.2
    message = first_failure(names, ["check_search(HolyQueens, ['.' * 8] * 8, 8, None)"])
    assert "get back to the first caller" in message and "(line" not in message


def test_a_search_that_is_not_started_is_told_so(capsys):
    for body, words in (("raise NotImplementedError()", "not started"), (BASES[0], "✓")):
        names = students_kernel(with_body("search", body))
        names["check_propagates_first"](names["HolyQueens"])
        assert words in capsys.readouterr().out
