"""Holding an outcome against the rules, and saying what is wrong with it."""

import functools
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import Fault, Pattern, Trial
from holy_queens.puzzle.look import Panel, side_by_side
from holy_queens.puzzle.rules import (
    Rows,
    Square,
    count_queens,
    first_clash,
    in_line_with_a_queen,
    name_square,
    squares_of,
)

from .calls import Call

WALL_HINT = "What should your loop do when it meets a wall?"
IN_PLACE_HINT = "Your code marks nothing that it should. Does it get to write into self.board?"
NONE_HINT = "What should search return once every guess has failed?"
NAMES = {".": "an empty square", "Q": "a queen", "*": "a *", "#": "a wall"}


class Diagnosis(NamedTuple):
    label: str
    hint: str
    weight: str = ""  # a cost in course.toml, if the pattern can stand for one whole mistake


# By kind of fault, the plainest first.
LABELS = {
    "unstarted": "not started",
    "limit": "a limit is hit",
    "error": "an error is raised",
    "type": "the wrong kind of result",
    "value": "an unknown kind of square",
    "wall": "walls change",
    "queen": "a given queen is lost",
    "star": "a given * is not respected",
    "piece": "the wrong mark",
    "extra": "too many squares are marked",
    "missed": "attacked squares are missed",
    "clash": "queens attack each other",
    "count": "the wrong number of queens",
    "none": "a board is missed",
}


class Case(NamedTuple):
    call: Call
    expected: "Rows | None"  # for `search`, one right board, or None if there is none

    def fault_in(self, outcome: Outcome) -> "Fault | None":
        return find_fault(self, outcome._replace(printed="", steps_left=0, lines=()))

    def tried(self, outcome: Outcome) -> Trial:
        return Trial(self, outcome, self.fault_in(outcome))


class CheckFailed(AssertionError):
    def __init__(self, message: str, trial: Trial) -> None:
        super().__init__(message)
        self.trial = trial

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).splitlines()


def as_meant(trial: Trial) -> Trial:
    """The trial as if its result had the right form, and stood in the right place."""
    outcome = trial.outcome
    if outcome.kind == "value" and outcome.elsewhere:
        outcome = Outcome("value", outcome.elsewhere)
    elif outcome.kind == "other" and outcome.value:
        outcome = Outcome("value", outcome.value)
    elif outcome.kind == "other" and outcome.cause == "empty":
        outcome = Outcome("none")
    else:
        return trial
    return Trial(trial.case, outcome, trial.case.fault_in(outcome))


def size_of(trial: Trial) -> tuple[bool, bool, int]:
    """Ranks a trial as an example. Hard boards, and searches for no queen, make the worst."""
    call = trial.call
    return call.steps > 0, call.method == "search" and not call.target, len("".join(call.given))


def pattern_in(
    trials: list[Trial], diagnosis: Diagnosis, shows: Callable[[Trial], bool]
) -> Pattern:
    """Makes a pattern of the diagnosis, with the smallest trial that shows it."""
    return Pattern(*diagnosis, min(filter(shows, trials), key=size_of), shows)


def of_kind(trial: Trial) -> Callable[[Trial], bool]:
    return lambda other: (other.kind, other.outcome.cause) == (trial.kind, trial.outcome.cause)


def panels_of(trial: Trial) -> tuple[Panel, ...]:
    (call, expected), fault = trial.case, trial.fault
    if not fault or fault.kind == "unstarted":
        return ()
    panels = [Panel("Given", call.given)]
    if expected and call.method == "search":
        panels.append(Panel("One solution", expected))
    elif expected:
        panels.append(Panel("Expected", expected, fault.places))
    if trial.outcome.kind == "value":
        attack = (fault.places[0], fault.places[1]) if fault.kind == "clash" else None
        panels.append(Panel("Yours", trial.outcome.value, fault.places, attack))
    return tuple(panels)


def failure(trial: Trial, hint: str = "") -> CheckFailed:
    if trial.kind == "unstarted":
        return CheckFailed(trial.fact, trial)
    boards = textwrap.indent(side_by_side(panels_of(trial)), "  ")
    message = f"{trial.call}: not yet.\n\n{boards}\n\n{trial.fact}"
    if hint:
        message += f"\nHint: {hint}"
    return CheckFailed(message, trial)


@functools.lru_cache(maxsize=20_000)  # most of a class returns the same few boards
def find_fault(case: Case, outcome: Outcome) -> "Fault | None":
    call, name = case.call, str(case.call)
    if outcome.kind == "unfinished":
        return None
    if outcome.kind == "unstarted":
        method = outcome.detail or call.method
        return Fault("unstarted", f"{method} is not started: it still raises NotImplementedError.")
    if outcome.kind in ("error", "limit"):
        return Fault(outcome.kind, f"On this board {name} {outcome.described}.")
    if outcome.kind == "value" and (odd := tuple(squares_of(outcome.value, "?"))):
        fact = f"Your board holds a value at {name_square(odd[0])} that is no kind of square."
        return Fault("value", fact, "Is every square EMPTY, QUEEN, FORBIDDEN or WALL?", odd)
    if call.method == "search":
        return search_fault(call, case.expected is not None, outcome)
    return propagate_fault(call.given, case.expected or (), outcome)


def changed(given: Rows, yours: Rows, before: str, after: str) -> tuple[Square, ...]:
    return tuple((r, c) for r, c in squares_of(given, before) if yours[r][c] in after)


def piece_fault(given: Rows, yours: Rows, rules: list[tuple[str, str, str, str]]) -> "Fault | None":
    """The first rule (kind, symbols before, symbols after, hint) that a square's change breaks."""
    for kind, before, after, hint in rules:
        if squares := changed(given, yours, before, after):
            r, c = squares[0]
            was, now = NAMES[given[r][c]], NAMES[yours[r][c]]
            fact = f"The given board has {was} at {name_square((r, c))}, and yours has {now} there."
            return Fault(kind, fact, hint, squares)
    return None


def propagate_fault(given: Rows, expected: Rows, outcome: Outcome) -> "Fault | None":
    yours = outcome.value
    if outcome.kind != "value":
        fact = f"After propagate(), self.board is {outcome.detail or None}."
        return Fault("type", fact, "Does self.board stay a numpy array of the same shape?")
    if yours == expected:
        return None
    only_empty = "Which kind of square is the only one that propagate may change?"
    own_square = "An attack starts next to a queen. Which line writes to the queen's own square?"
    rules = [
        ("wall", "#", ".Q*", "When an attack meets a wall, what should happen to the wall itself?"),
        ("queen", "Q", ".*#", own_square),
        ("star", "*", ".Q#", only_empty),
        ("piece", ".", "Q#", "Which constant stands for an attacked square?"),
    ]
    if fault := piece_fault(given, yours, rules):
        return fault
    if extra := changed(expected, yours, ".", "*"):
        shielded = all(in_line_with_a_queen(given, square) for square in extra)
        fact = f"You marked {name_square(extra[0])}, but no queen can reach it."
        return Fault("extra", fact, WALL_HINT if shielded else "", extra)
    missed = changed(expected, yours, "*", ".")
    fact = f"A queen attacks {name_square(missed[0])}, but you left it empty."
    hint = IN_PLACE_HINT if yours == given and len(missed) > 8 else ""
    return Fault("missed", fact, hint, missed)


def search_fault(call: Call, possible: bool, outcome: Outcome) -> "Fault | None":
    name, wanted, yours = str(call), count_queens(call.target), outcome.value
    if outcome.kind == "none":
        fact = f"{name} returned None, but there is a board with {wanted}."
        return Fault("none", fact) if possible else None
    if outcome.kind == "other" and not possible and outcome.cause == "empty":
        fact = f"There is no board with {wanted}, and {name} returned {outcome.detail}, not None."
        return Fault("type", fact, NONE_HINT)
    if outcome.kind == "other":
        right = "a numpy array of the board's shape" if possible else "None"
        fact = f"{name} returned {outcome.detail}, where the answer is {right}."
        return Fault("type", fact, "What exactly does each of your return statements hand back?")
    stars = "May a queen go on a *, and does every given * stay one while you search?"
    rules = [
        ("wall", "#", ".Q*", "Does the board that you return still have the given walls?"),
        ("wall", ".Q*", "#", ""),
        ("queen", "Q", ".*", "May search move or remove the queens that it was given?"),
        ("star", "*", "Q", stars),
    ]
    if fault := piece_fault(call.given, yours, rules):
        return fault
    if clash := first_clash(yours):
        a, b = map(name_square, clash)
        fact = f"After {name}, the queens at {a} and {b} attack each other."
        return Fault("clash", fact, "", clash)
    if (placed := len(squares_of(yours, "Q"))) != call.target:
        right = f"not {call.target}" if possible else f"but {wanted} cannot fit: the answer is None"
        return Fault("count", f"{name} returned a board with {count_queens(placed)}, {right}.")
    return None
