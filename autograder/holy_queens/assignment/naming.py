"""Naming a mistake from a survey of small boards. The handout and the grader share this."""

from collections.abc import Callable

from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.trial import Trial

from .calls import Call
from .faults import LABELS, Diagnosis
from .propagate_patterns import diagnose_propagate
from .search_patterns import diagnose_search

NEVER_ENDS = Diagnosis(
    "it never ends", "What changes on each turn of this loop, so that it can end?"
)
TOO_MANY_CALLS = Diagnosis(
    "the recursion never ends", "Is the puzzle that this call gets smaller than your own?"
)


def diagnose(trial: Trial, survey: list[Trial], ask: Callable[[Call], Outcome]) -> Diagnosis:
    if trial.outcome.cause in ("endless", "recursion"):
        return NEVER_ENDS if trial.outcome.cause == "endless" else TOO_MANY_CALLS
    if not survey:
        return as_it_shows(trial)
    if trial.call.method == "propagate":
        return diagnose_propagate(trial, survey) or as_it_shows(trial)
    return diagnose_search(trial, survey, ask) or as_it_shows(trial)


def as_it_shows(trial: Trial) -> Diagnosis:
    """One board can suggest why marks are wrong, but only a survey can tell."""
    is_clear = trial.kind not in ("extra", "missed")
    return Diagnosis(LABELS[trial.kind], trial.fault.hint if trial.fault and is_clear else "")
