"""Finding a hint for a failed check. It is given only if further boards single it out."""

import itertools
from typing import Any

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import Case, size_of
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.exercise.diagnosis.missed_attacks import is_oblong
from holy_queens.exercise.diagnosis.naming import as_it_shows, patterns_in
from holy_queens.exercise.diagnosis.search_patterns import STATE
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import Pattern, Trial

from .deadline import Deadline

PRACTICE: list[tuple[Any, ...]] = []  # small solved boards, which `release` fills in
SECONDS_IF_SMALL = 2  # for a call on a small board
NEW_WIDTHS = itertools.cycle(range(1, 50))


def practise(runner: InProcess, method: str, step: str = "") -> list[Trial]:
    """A trial of every practice board for that method or step, or none if the code runs away."""
    trials = []
    for name, rows, target, expected in PRACTICE:
        if name == (step or method):
            case = Case(Call(method, rows, target), expected)
            outcome = runner.attempt(case.call, Deadline(SECONDS_IF_SMALL / 4))
            if outcome.kind in ("unfinished", "limit"):
                return []
            trials.append(case.tried(outcome))
    return trials


def step_of(call: Call) -> str:
    """Names the call's step of the ladder, if any. The method need not be finished there."""
    text = " ".join(call.given)
    return text if call.method == "propagate" and any(c[0] == text for c in PRACTICE) else ""


def remembers(case: Case, runner: InProcess) -> bool:
    """Whether the same puzzle, in a frame that the code has not yet seen, is right only once."""
    walls = "#" * next(NEW_WIDTHS)
    given = tuple(row + walls for row in case.call.given)
    expected = case.expected and tuple(row + walls for row in case.expected)
    case = Case(case.call._replace(given=given), expected)
    first, second = (runner.attempt(case.call, Deadline(SECONDS_IF_SMALL / 4)) for _ in range(2))
    is_wrong = second.kind != "unfinished" and case.fault_in(second)
    return first.kind != "unfinished" and not case.fault_in(first) and bool(is_wrong)


def singled_out(trials: list[Trial], runner: InProcess) -> "Pattern | None":
    """The pattern in the last trial, unless other failures cast doubt on it."""

    def ask(call: Call) -> Outcome:
        return runner.attempt(call, Deadline(SECONDS_IF_SMALL))

    patterns = patterns_in(trials, ask)
    if len(patterns) == 1 and patterns[0].weight:
        return patterns[0]
    if len(patterns) > 1 and not all(pattern.weight for pattern in patterns):
        return None
    if any(trial.kind == "error" for trial in trials[:-1]) and trials[-1].kind != "error":
        return None  # the other patterns were found inside a frame, and may not hold outside it
    shown = [p for p in patterns if p.shows and p.shows(trials[-1])]
    return shown[0] if len(shown) == 1 else None


def hint_for(trial: Trial, runner: InProcess) -> str:
    method = trial.call.method
    if method == "search" and any(t.fault for t in practise(runner, "propagate")):
        return "Fix propagate first: it is not right yet, and search builds on it."
    if trial.kind in ("limit", "unstarted"):
        return as_it_shows(trial).hint
    if trial.kind in ("none", "missed") and remembers(trial.case, runner):
        return STATE.hint
    survey = practise(runner, method, step_of(trial.call))
    pattern = singled_out([*survey, trial], runner) if survey else None
    if trial.outcome.cause == "IndexError" and not (pattern and pattern.weight):
        square = [t for t in survey if not is_oblong(t.call.given) and t.kind == "error"]
        return as_it_shows(trial).hint if square and was_on_its_way(trial) else ""
    return pattern.hint if pattern else ""


def was_on_its_way(trial: Trial) -> bool:
    """Whether the board, as the error left it, has new marks and only right ones."""
    boards = (trial.call.given, trial.case.expected or (), trial.outcome.elsewhere)
    changes = [(right, new) for old, right, new in zip(*map("".join, boards)) if new != old]
    return bool(changes) and all(right == new for right, new in changes)


def hint_if_slow(survey: list[Trial], runner: InProcess) -> str:
    """Gives a hint for a search that runs out of time, though it ends on every small board."""
    if not (failed := [trial for trial in survey if trial.fault]):
        return "On small boards your search ends, and is right. Here it may only be slow."
    first = min(failed, key=size_of)
    hint = hint_for(first, runner)
    return f"On small boards your search ends, but is not always right. {hint}".strip()
