"""Running a family of boards through a student's class."""

from typing import Any

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.puzzle.rules import as_rows

from . import hard_cases, propagate_cases, search_cases
from .board_variants import STEPS_TO_RECALL, variants_of
from .calls import Call
from .faults import Case, failure
from .runners import runner_for


def require(cls: Any, case: Case) -> Outcome:
    outcome = runner_for(cls).attempt(case.call)
    if case.call.steps and outcome.cause == "memory":
        return Outcome("unfinished")  # as a right search does that lists every set of squares
    if case.fault_in(outcome):
        raise failure(case.tried(outcome)) from None
    return outcome


def require_all(cls: Any, cases: list[Case]) -> None:
    if not runner_for(cls).passes_as_a_batch(cases):
        for case in cases:
            require(cls, case)


def propagate_directions(cls: Any) -> None:
    require_all(cls, propagate_cases.directions())


def propagate_walls(cls: Any) -> None:
    require_all(cls, propagate_cases.walls())


def propagate_stars(cls: Any) -> None:
    require_all(cls, propagate_cases.stars())


def propagate_many_queens(cls: Any) -> None:
    require_all(cls, propagate_cases.many_queens())


def propagate_any_size(cls: Any) -> None:
    require_all(cls, propagate_cases.any_size())


def search_none_exactly(cls: Any) -> None:
    require_all(cls, search_cases.none_exactly())


def search_walls(cls: Any) -> None:
    require_all(cls, search_cases.walls())


def search_keeps_queens(cls: Any) -> None:
    require_all(cls, search_cases.keeps_queens())


def search_stars(cls: Any) -> None:
    require_all(cls, search_cases.stars())


def search_any_size(cls: Any) -> None:
    require_all(cls, search_cases.any_size())


def search_fresh_start(cls: Any) -> None:
    require_all(cls, search_cases.fresh_start())


def search_backtracks(cls: Any) -> None:
    require_all(cls, hard_cases.dead_ends())
    for case in hard_cases.traps():
        if require(cls, case).kind == "unfinished":
            return


def search_never_gives_up(cls: Any, steps: int = 320_000) -> None:
    """Hard boards that share a budget of steps. A wrong result fails; running out does not."""
    require_all(cls, hard_cases.warm_up())
    longer = runner_for(cls).may_give_up(hard_cases.WITH_DEAD_ENDS)
    steps = steps * 25 if longer else max(1, steps // 4)
    for case in hard_cases.hard(longer):
        outcome = require(cls, case._replace(call=case.call._replace(steps=steps)))
        if outcome.kind == "unfinished" or outcome.steps_left <= 0:
            return  # a search cut off halfway may leave state behind, so nothing follows it
        steps = min(steps, outcome.steps_left)


def is_worked_out(cls: Any, given: Any, target: int = 0) -> None:
    """Fails code that is wrong on every other form of a visible board, and so has looked it up.

    With a `target` it is about `search`, and without one about `propagate`.
    """
    call = Call("search" if target else "propagate", as_rows(given), target)
    trials = []
    for case in variants_of(call):
        outcome = runner_for(cls).attempt(case.call._replace(steps=STEPS_TO_RECALL))
        if not case.fault_in(outcome):
            return
        trials.append(case.tried(outcome))
    if trials:
        raise failure(trials[0]) from None
