"""The checks that a student runs in the notebook."""

import contextlib
import io
import sys
from typing import Any

from holy_queens.assignment.calls import Call
from holy_queens.assignment.faults import Case, failure, panels_of
from holy_queens.grader.sandbox.runner import runner_for
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.picture import draw_panels

# The visible part of every graded cell, by name. `release` fills it in.
VISIBLE_CHECKS: dict[str, str] = {}


def show_panels(panels: tuple[Panel, ...]) -> None:
    """Draw only where somebody is looking: in a notebook, with its output not captured."""
    in_notebook = "ipykernel" in sys.modules and not isinstance(sys.stdout, io.StringIO)
    if panels and in_notebook:
        with contextlib.redirect_stderr(io.StringIO()):
            draw_panels(panels)


def check_case(cls: Any, case: Case) -> None:
    outcome = runner_for(cls).attempt(case.call)
    if outcome.printed:
        print(outcome.printed)
    if (trial := case.tried(outcome)).fault:
        show_panels(panels_of(trial))
        raise failure(trial) from None
    yours = (Panel("Yours", outcome.value),) if outcome.value else ()
    show_panels((Panel("Given", case.call.given), *yours))
    praise = "is right on this board" if yours else "rightly returned None"
    print(f"✓ {case.call} {praise}.")


def check_propagate(cls: Any, given: list[str], expected: list[str], dtype: type = float) -> None:
    """Check that `propagate` turns the given board into the expected one."""
    check_case(cls, Case(Call("propagate", tuple(given), ints=dtype is int), tuple(expected)))


def check_search(
    cls: Any, given: list[str], target: int, example: "list[str] | None", dtype: type = float
) -> None:
    """Check `search(target)`. Any legal board passes; `example` is one, or None if none exists."""
    call = Call("search", tuple(given), target, ints=dtype is int)
    check_case(cls, Case(call, tuple(example) if example else None))


def check_all(notebook: dict[str, Any]) -> None:
    """Run every visible check again, and sum up."""
    if not VISIBLE_CHECKS:
        print("In the student's copy, this cell runs every visible check again.")
        return
    failed = []
    for name, source in VISIBLE_CHECKS.items():
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(source, notebook)
            print(f"✓ {name}")
        except Exception as error:
            trial = getattr(error, "trial", None)
            print(f"✗ {name}: {trial.fact if trial else repr(error)}")
            failed.append(name)
    print(f"\n{len(VISIBLE_CHECKS) - len(failed)} of {len(VISIBLE_CHECKS)} visible checks pass.")
    if any(name.startswith("propagate") for name in failed):
        print("Fix propagate first: search builds on it.")
    print("The hidden checks follow the same rules, on other boards.")
