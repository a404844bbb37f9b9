"""Making one call of a student's code, in the process that holds it."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, Protocol

from .outcome import KeptOutput, Outcome, raised, without_addresses
from .steps import StepBudget
from .trial import AnyCall


class Budget(Protocol):
    """What stops a call that goes on for too long."""

    left: int

    def run(self, work: Callable[[], Any]) -> Any: ...


def make_call(call: AnyCall, answer: Any, keep: int, budget: "Budget | None" = None) -> Outcome:
    """Performs the call on the answer, and keeps the first `keep` characters that it prints."""
    if call.steps and not budget:
        budget = StepBudget(call.steps)
    output, stdout = KeptOutput(keep), sys.stdout
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            if budget:
                outcome: Outcome = budget.run(lambda: call.perform(answer))
            else:
                outcome = call.perform(answer)
        except KeyboardInterrupt:
            print(output.text, end="", file=stdout)
            raise
        except BaseException as error:
            outcome = raised(error, call.helpers)
    return outcome._replace(
        printed=without_addresses(output.text), steps_left=budget.left if budget else 0
    )
