"""How a check reaches a student's code, whether that is in this process or confined."""

import contextlib
from collections.abc import Sequence
from typing import Any, Protocol

from holy_queens.grader.calls.calling import Budget, make_call
from holy_queens.grader.calls.outcome import KeptOutput, Outcome
from holy_queens.grader.calls.steps import OutOfSteps, StepBudget
from holy_queens.grader.calls.tracing import Tracer
from holy_queens.grader.calls.trial import AnyCall, AnyCase

from .caps import keeps_a_cap

STEPS_AT_THE_LIMITS = 60_000  # since a loop may then never end


class Runner(Protocol):
    def attempt(self, call: AnyCall) -> Outcome: ...

    def passes_as_a_batch(self, cases: Sequence[AnyCase]) -> bool:
        """A shortcut. False says only that the cases have to be tried one by one."""

    def may_give_up(self, call: AnyCall) -> bool:
        """True if the code, in making this small call, could be keeping a cap on its own work."""


class InProcess:
    """The `Runner` in a student's kernel, under nbgrader, and inside the confined process."""

    def __init__(self, answer: Any, keep: int = 2000) -> None:
        self.answer, self.keep = answer, keep

    def attempt(self, call: AnyCall, budget: "Budget | None" = None) -> Outcome:
        return make_call(call, self.answer, self.keep, budget)

    def passes_as_a_batch(self, cases: Sequence[AnyCase]) -> bool:
        return False  # here a batch saves nothing

    def may_give_up(self, call: AnyCall) -> bool:
        return keeps_a_cap(lambda: self.attempt(call, Tracer(STEPS_AT_THE_LIMITS)))


class Remote:
    """What a check is given in place of a student's class, which lives in another process."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner


def runner_for(answer: Any) -> Runner:
    return answer.runner if type(answer) is Remote else InProcess(answer)


def count_steps(function: Any, *arguments: Any, limit: int = 5_000_000) -> int:
    """The statements of the notebook's own code that `function(*arguments)` runs.

    A call that takes more than `limit` steps is stopped, and counts as `limit + 1`.
    """
    budget = StepBudget(limit + 1)
    with contextlib.suppress(OutOfSteps), contextlib.redirect_stdout(KeptOutput(0)):
        budget.run(lambda: function(*arguments))
    return limit + 1 - budget.left
