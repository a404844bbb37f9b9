"""The checks that a student runs in the notebook."""

import contextlib
import io
import os
import sys
from typing import Any

from holy_queens.exercise.cases.calls import CLASS_NAME, Call
from holy_queens.exercise.cases.faults import Case, failure, panels_of
from holy_queens.exercise.cases.runners import InProcess, runner_for
from holy_queens.exercise.cases.runners import count_steps as count_steps
from holy_queens.exercise.diagnosis.naming import as_it_shows
from holy_queens.grader.calls.outcome import LIMITS
from holy_queens.grader.calls.trial import Trial
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.picture import draw_panels
from holy_queens.puzzle.rules import as_rows

from .deadline import Deadline
from .hints import SECONDS_IF_SMALL, hint_for, hint_if_slow, practise

VISIBLE_CHECKS: dict[str, str] = {}  # of every graded cell, which `release` fills in
SECONDS = 5  # for a call
SMALL = 16  # squares
LINES_OF_A_FLOOD = 10  # shown of what an endless loop prints


def being_graded() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def show_panels(panels: tuple[Panel, ...]) -> None:
    """Draw only where somebody is looking: in a notebook, with its output not captured."""
    in_notebook = "ipykernel" in sys.modules and not isinstance(sys.stdout, io.StringIO)
    if panels and in_notebook:
        with contextlib.redirect_stderr(io.StringIO()):
            draw_panels(panels)


def try_at_home(case: Case, runner: InProcess) -> tuple[Trial, str]:
    """With a time limit, and with the hint that further boards give."""
    height, width = case.call.shape
    is_quick = case.call.method == "propagate" or height * width <= SMALL
    outcome = runner.attempt(case.call, Deadline(SECONDS_IF_SMALL if is_quick else SECONDS))
    if outcome.kind == "unfinished":
        outcome = outcome._replace(kind="limit", cause="endless", detail=LIMITS["endless"])
        if not is_quick and (survey := practise(runner, "search")):
            in_no_loop = outcome._replace(line=0, code="")
            return case.tried(in_no_loop), hint_if_slow(survey, runner)
    trial = case.tried(outcome)
    return trial, hint_for(trial, runner) if trial.fault else ""


def check_case(cls: Any, case: Case) -> None:
    runner = runner_for(cls)
    if isinstance(runner, InProcess) and not being_graded():
        trial, hint = try_at_home(case, runner)
    else:
        trial = case.tried(runner.attempt(case.call))
        hint = as_it_shows(trial).hint if trial.fault else ""
    if not isinstance(runner, InProcess):  # the grader shows nothing
        if trial.fault:
            raise failure(trial, hint) from None
        return
    if trial.outcome.printed:
        lines = trial.outcome.printed.splitlines()
        is_flood = trial.kind == "limit" and lines[LINES_OF_A_FLOOD:]
        print("\n".join([*lines[:LINES_OF_A_FLOOD], "[the rest is cut]"] if is_flood else lines))
    if trial.fault:
        show_panels(panels_of(trial))
        raise failure(trial, hint) from None
    yours = (Panel("Yours", trial.outcome.value),) if trial.outcome.value else ()
    show_panels((Panel("Given", case.call.given), *yours))
    praise = "is right on this board" if yours else "rightly returned None"
    print(f"✓ {case.call} {praise}.")


def check_propagate(cls: Any, given: Any, expected: Any, dtype: type = float) -> None:
    """Check that `propagate` turns the given board into the expected one."""
    check_case(cls, Case(Call("propagate", as_rows(given), ints=dtype is int), as_rows(expected)))


def check_search(cls: Any, given: Any, target: int, example: Any, dtype: type = float) -> None:
    """Check `search(target)`. Any legal board passes; `example` is one, or None if none exists."""
    call = Call("search", as_rows(given), int(target), ints=dtype is int)
    has_example = example is not None and len(example) > 0
    check_case(cls, Case(call, as_rows(example) if has_example else None))


def check_propagates_first(cls: Any) -> None:
    """A step of the ladder, and no rule: a search may be right without it."""
    calls = []

    class Watched(cls):  # type: ignore[misc]
        def propagate(self) -> Any:
            calls.append(self)
            return super().propagate()

    if not being_graded():
        call = Call("search", ("Q..", "..."), 1)
        outcome = InProcess(Watched).attempt(call, Deadline(SECONDS_IF_SMALL))
        advice = "Not yet: search(1) never called propagate. Steps 2 and 3 rely on its marks."
        if outcome.kind in ("unstarted", "error"):
            advice = Case(call, call.given).tried(outcome).fact
        print("✓ search calls propagate." if calls else advice)


def check_all(notebook: dict[str, Any]) -> None:
    """Run every visible check again, and sum up."""
    if not VISIBLE_CHECKS:
        print("In the student's copy, this cell runs every visible check again.")
        return
    if CLASS_NAME not in notebook:
        print(
            f"Python does not know {CLASS_NAME} yet. Run the cell with your class, and then this."
        )
        return
    passed, failed = 0, []
    for name, source in VISIBLE_CHECKS.items():
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(source, notebook)
            print(f"✓ {name}")
            passed += 1
        except Exception as error:
            trial = getattr(error, "trial", None)
            print(f"✗ {name}: {trial.fact if trial else repr(error)}")
            failed.append(name)
            if trial and trial.outcome.cause == "endless":
                print("The other checks are left out until this one ends.")
                break
    print(f"\n{passed} of {len(VISIBLE_CHECKS)} visible checks pass.")
    if any(name.startswith("propagate") for name in failed):
        print("Fix propagate first: search builds on it.")
    print("The hidden checks follow the same rules, on other boards.")
