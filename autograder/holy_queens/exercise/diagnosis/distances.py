"""How far a trial is from right."""

from holy_queens.exercise.cases.faults import as_meant
from holy_queens.grader.calls.trial import Trial
from holy_queens.puzzle.rules import first_clash, queens_on

from .search_patterns import new_queens

ANY_FAULT = 0.1  # the distance of a trial that is all but right


def propagate_distance(trial: Trial) -> float:
    """Measures by the share of wrong squares. After a crash, on the board as it was left."""
    if not trial.fault:
        return 0
    yours = trial.outcome.elsewhere or trial.outcome.value
    squares = list(zip(*map("".join, (trial.call.given, trial.case.expected, yours))))
    wrong = sum(expected != found for _, expected, found in squares)
    right = sum(given != expected == found for given, expected, found in squares)
    share = wrong / max(1, wrong + right) if yours else 1
    return ANY_FAULT * (1 + (trial.outcome.kind != "value")) + (1 - 2 * ANY_FAULT) * share


def search_distance(trial: Trial) -> float:
    """Measures by the rules that the board breaks. Where None is right, a crash says little."""
    if not trial.fault:
        return 0
    meant = as_meant(trial)
    yours = meant.outcome.value
    if not meant.fault:
        return ANY_FAULT
    if not yours or (trial.call.to_add and not new_queens(meant)):
        worst = 1 - ANY_FAULT * (meant.kind not in ("error", "limit"))
        return worst if trial.case.expected else 2 * ANY_FAULT * worst
    keeps_pieces = meant.kind in ("clash", "count")
    off_by = abs(queens_on(yours) - trial.call.target) / max(1, trial.call.to_add)
    broken = [not keeps_pieces, bool(first_clash(yours)), off_by > 0, min(1, off_by)]
    return 2 * ANY_FAULT + (1 - 4 * ANY_FAULT) * sum(broken) / len(broken)
