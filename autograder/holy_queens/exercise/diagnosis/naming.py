"""Naming the mistakes in a survey of small boards. The handout and the grader share this."""

from collections.abc import Callable

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import LABELS, Diagnosis, of_kind, pattern_in, size_of
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import Pattern, Trial

from .propagate_patterns import OFF_THE_BOARD, PropagatePatterns
from .search_patterns import SearchPatterns

AS_A_CONDITION = Diagnosis(
    "an array is used as a condition",
    "An array is neither true nor false. Which part of this condition is a whole array?",
)
IF_A_RESULT = "If it is what a search returned, how else can you tell a board from None?"
ENDLESS = Diagnosis("it never ends", "What changes on each turn of this loop, so that it can end?")
BY_CAUSE = {
    "recursion": Diagnosis(
        "the recursion never ends", "Is the puzzle that this call gets smaller than your own?"
    ),
    "IndexError": OFF_THE_BOARD._replace(weight=""),
    "NotImplementedError": Diagnosis(
        "the stub is still there", "Which line of the handout was your code to replace?"
    ),
}


def patterns_in(trials: list[Trial], ask: Callable[[Call], Outcome]) -> list[Pattern]:
    failed = [trial for trial in trials if trial.fault]
    if not failed:
        return []
    # A long run is most often the work of another fault, which a smaller board shows.
    recurs = any(trial.outcome.cause == "recursion" for trial in failed)
    if recurs or min(failed, key=size_of).outcome.cause != "endless":
        trials = [trial for trial in trials if trial.outcome.cause != "endless"]
    kind = PropagatePatterns if failed[0].call.method == "propagate" else SearchPatterns
    found = kind(trials, ask)
    if found.left:
        return [*found.patterns, plainest(found.left)]
    return found.patterns


def plainest(failed: list[Trial]) -> Pattern:
    """Describes failures that no pattern explains, by the plainest of them."""
    trial = min(failed, key=lambda trial: (list(LABELS).index(trial.kind), size_of(trial)))
    return pattern_in(failed, as_it_shows(trial), of_kind(trial))


def as_it_shows(trial: Trial) -> Diagnosis:
    """Names a failure by what one board shows. Only a survey can tell why marks are wrong."""
    cause, code = trial.outcome.cause, trial.outcome.code
    is_search = trial.call.method == "search"
    if cause == "ValueError" and "truth value" in trial.outcome.detail:  # numpy has no class for it
        hint = f"{AS_A_CONDITION.hint} {IF_A_RESULT}" if is_search else AS_A_CONDITION.hint
        return AS_A_CONDITION._replace(hint=hint)
    if cause == "recursion" and not is_search:
        return BY_CAUSE[cause]._replace(hint="How does this call come closer to an end?")
    if cause == "endless":
        # A `for` loop ends by itself, and a search can run long with no endless loop in it.
        is_in_a_while = code.startswith("while") if code else not is_search
        return ENDLESS if is_in_a_while else ENDLESS._replace(hint="")
    is_about_search = cause == "IndexError" and is_search
    if cause in BY_CAUSE and trial.kind != "unstarted" and not is_about_search:
        return BY_CAUSE[cause]
    is_clear = trial.kind not in ("extra", "missed")
    return Diagnosis(LABELS[trial.kind], trial.hint if is_clear else "")
