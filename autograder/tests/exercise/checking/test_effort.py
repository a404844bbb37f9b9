"""The two shortcuts that make grading quick change no verdict."""

import linecache
import random

import numpy as np
import pytest

from giving_up import giving_up
from holy_queens import hidden
from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import CheckFailed
from holy_queens.exercise.cases.hard_cases import WITH_DEAD_ENDS
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.exercise.checking import check_session, verdicts
from holy_queens.exercise.checking.check_session import share_after_timeouts
from support import (
    FULL,
    REFERENCE,
    RIGHT,
    answer,
    assessor_for,
    bare,
    edit_master,
    graded_cell,
    handed_in,
    starting,
    students_kernel,
    total,
    without_lesson,
)

SMALL = Call("search", ("....",) * 4, 4, steps=50_000)


def counted_attempt(cls, call):
    return InProcess(cls).attempt(call)


def class_from(code):
    names, file = students_kernel(REFERENCE), f"<cell {hash(code)}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    exec(compile(code, file, "exec"), names)
    return names["HolyQueens"]


def test_counting_changes_no_result_and_leaves_the_class_as_it_was():
    cls = class_from(REFERENCE)
    code, counted = cls.search.__code__, counted_attempt(cls, SMALL)
    assert counted.value == counted_attempt(cls, SMALL._replace(steps=0)).value != ()
    assert 0 < counted.steps_left == counted_attempt(cls, SMALL).steps_left < SMALL.steps
    assert cls.search.__code__ is code


@pytest.mark.parametrize(
    "lines",
    [
        "for done[0] in range(10**7): pass",
        "for done[0] in range(10**7):\n    try: abs(1)\n    except: pass",
        "try:\n    for done[0] in range(10**7): pass\nexcept BaseException: return None",
        "sum(0 for done[0] in range(10**7))",
        "def turns():\n    for done[0] in range(10**7): yield super\nlist(turns())",
    ],
)
def test_a_long_search_is_stopped_by_its_steps(lines):
    cls = class_from("done = [0]\n" + starting("search", lines))
    assert counted_attempt(cls, SMALL).kind == "unfinished"
    assert 10_000 < cls.search.__globals__["done"][0] < 52_000


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_shows_no_sign_of_a_cap(name):
    assert not InProcess(class_from(answer(name))).may_give_up(WITH_DEAD_ENDS)


@pytest.mark.parametrize(
    "lines",
    [
        'print("-" * 40)',
        "import sys; sys.setrecursionlimit(max(1000, sys.getrecursionlimit()))",
        'import time; began = time.time(); print(f"{time.time() - began:.2f}")',
        'if self.board.size > 100: print("This may take long")',
        'for _ in range(30): print("=", end="")',
    ],
)
def test_a_harmless_number_is_no_cap(lines):
    assert not InProcess(class_from(starting("search", lines))).may_give_up(WITH_DEAD_ENDS)


@pytest.mark.parametrize(
    "lines",
    [
        "left[0] -= 1\nif left[0] < 0: return None",
        "left[0] -= 1\nif left[0] < 0: return self.board",
        "left[0] -= 1\nif not left[0]: raise TimeoutError",
        "import time; left.append(time.time())\nif time.time() - left[1] > 2: return None",
    ],
)
def test_a_countdown_or_a_clock_is_one(lines):
    cls = class_from("left = [5000]\n" + starting("search", lines))
    assert InProcess(cls).may_give_up(WITH_DEAD_ENDS)


@pytest.mark.parametrize(
    "name",
    [
        "after 10 restarts, slowly",
        "after 50 restarts, slowly",
        "after 5 * self.board.size restarts",
        "after 10 * self.board.size calls, slowly",
        "after total_num_queens ** 3 dead ends",
        "after 10 guesses",
        "after 10 guesses, backwards",
    ],
)
def test_a_search_that_gives_up_is_caught_however_its_cap_is_made(name):
    random.seed(0)
    with pytest.raises(CheckFailed):
        hidden.search_never_gives_up(class_from(dict(giving_up())[name]))


def test_the_look_for_a_cap_spoils_nothing_that_a_right_answer_remembers(assess):
    lines = "if 100 not in known: known[100] = list(range(100))\nif not known[100]: return"
    assert total(assess(handed_in("known = {}\n" + starting("propagate", lines)))) == FULL


def test_an_error_in_counted_code_names_its_own_line():
    cls = class_from(starting("search", "1 / 0"))
    assert counted_attempt(cls, SMALL).line == counted_attempt(cls, SMALL._replace(steps=0)).line
    assert counted_attempt(cls, SMALL).code == "1 / 0"


@pytest.mark.parametrize("name", ["a11", "a15", "a27", "a37"])
def test_calls_sent_together_give_the_marks_of_calls_sent_singly(assess, judge, monkeypatch, name):
    together = assess(handed_in(answer(name)))
    monkeypatch.setattr(verdicts.Confined, "passes_as_a_batch", lambda *_: False)
    assert judge(handed_in(answer(name))).verdicts == together.verdicts


def test_an_answer_too_slow_for_the_shortcut_gets_full_marks(assess, monkeypatch):
    runs, run_script = [], verdicts.run_script

    def watched(script, session):
        runs.append("batched" if session.batched else "one by one")
        return run_script(script, session)

    monkeypatch.setattr(verdicts, "run_script", watched)
    monkeypatch.setattr(check_session, "OPTIONAL_SHARE", 0)
    slow = starting("propagate", "if self.board.shape == (24, 24): sum(range(10**7))")
    assert total(assess(handed_in(slow))) == FULL
    assert runs == ["batched", "one by one"]


@pytest.mark.parametrize("checks", [1, 18, 60])
def test_a_hang_at_every_check_costs_under_two_limits(checks):
    assert sum(share_after_timeouts(timeouts, checks) for timeouts in range(checks)) < 2


def test_both_graders_count_the_same_steps(course):
    steps = hidden.count_steps(class_from(REFERENCE)(np.zeros((4, 4))).search, 4)
    source = (
        "from holy_queens import hidden\nhidden.count_steps(HolyQueens(np.zeros((4, 4))).search, 4)"
    )
    edit_master(course, without_lesson)
    edit_master(
        course, lambda notebook: notebook["cells"].append(graded_cell("steps", 10**6, source))
    )
    with assessor_for(course) as assessor:
        assert total(assessor.assess(bare()), "steps") == steps > 500
    assert hidden.count_steps(class_from(REFERENCE)(np.zeros((4, 4))).search, 4, limit=99) == 100
