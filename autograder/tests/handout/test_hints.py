"""On the ladders, a hint is true or is not given."""

import sys

import pytest

from ladders import BASES, FINDERS, WALKS, first_failure, is_true, steps, told, with_body
from support import edited, students_kernel

pytestmark = pytest.mark.slow
STEPS = list(steps())
CHECKS = {name: checks for name, _, checks in STEPS}


@pytest.mark.parametrize(("name", "code", "checks"), STEPS, ids=[step[0] for step in STEPS])
def test_no_edit_gets_a_false_hint(name, code, checks):
    found = told(code, checks, most=99 if name == "propagate 1" else 1)  # step 1 has few edits
    hints = [(line, hint, parts) for parts, line, hint in found if hint]
    assert hints and [(line, hint) for line, hint, parts in hints if not is_true(hint, parts)] == []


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
