"""Naming a mistake in `search`, from which boards it gets wrong and which it gets right."""

from functools import lru_cache

from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.rules import Square, face_each_other, queens_on, squares_of

from .calls import Call
from .faults import NONE_HINT
from .probe import Diagnosis, Probe
from .search_cases import placements_of

STATE = Diagnosis(
    "one call affects the next",
    "On its own this call is right. What does your code remember from earlier calls, in a global, "
    "a class attribute or a default argument?",
)
GIVES_UP = Diagnosis(
    "gives up on a hard board",
    "Your search solves easy boards. Can anything make it stop, or pass over a guess, before it "
    "has tried every possibility?",
)
ORDERS = [
    lambda square: square,
    lambda square: (-square[0], -square[1]),
    lambda square: (square[1], square[0]),
]


def to_add(call: Call) -> int:
    return call.target - queens_on(call.given)


@lru_cache(maxsize=2000)
def greedy_solves(call: Call, order: int) -> bool:
    placed: list[Square] = []
    for square in sorted(squares_of(propagated(call.given), "."), key=ORDERS[order]):
        if not any(face_each_other(call.given, queen, square) for queen in placed):
            placed.append(square)
    return len(placed) >= to_add(call)


@lru_cache(maxsize=2000)
def must_share(call: Call, axis: int) -> bool:
    """Whether every solution adds two queens to one row (axis 0) or column (axis 1)."""
    if to_add(call) < 2 or not any("#" in row for row in call.given):
        return False
    ways = placements_of(call.given)[to_add(call)]
    return all(len({square[axis] for square in way}) < len(way) for way in ways)


def diagnose_search(trial: Trial, trials: list[Trial], probe: Probe) -> Diagnosis | None:
    kind = trial.kind
    wrong = [t for t in trials if t.kind == kind]
    if kind in ("none", "count") and counts_only_new_queens(trials, probe):
        hint = "Is total_num_queens the number of queens to add, or the number on the board?"
        return Diagnosis("given queens are not counted", hint)
    if kind in ("none", "count") and wrong and all(to_add(t.call) == 0 for t in trials if t.fault):
        hint = "What should search do if the given board already has enough queens?"
        return Diagnosis("fails when no queen is to be added", hint)
    if kind == "star" and wrong and all("." in "".join(t.call.given) for t in wrong):
        hint = "When you take a guess back, or start afresh, does every given * stay a *?"
        return Diagnosis("a given * is freed during the search", hint)
    if kind == "none":
        return explain_none(trial, trials)
    if kind == "count":
        return explain_count(trials)
    if kind == "clash" and wrong:
        if all(any(t.call.given[r][c] == "Q" for r, c in t.fault.places) for t in wrong if t.fault):
            hint = "Are the attacks of the given queens marked before your first guess?"
            return Diagnosis("a new queen attacks a given one", hint)
        hint = "When your search places a queen, how does it know that no other attacks her?"
        return Diagnosis("queens attack each other", hint)
    return None


def counts_only_new_queens(trials: list[Trial], probe: Probe) -> bool:
    """Whether it gives the right board when asked for fewer queens, by just the number given."""
    failed = [t for t in trials if t.fault]
    shifted = [t for t in failed if t.case.expected and to_add(t.call) > 0][:6]
    if not shifted or not all(queens_on(t.call.given) for t in failed):
        return False
    asked = [t.case._replace(call=t.call._replace(target=to_add(t.call))) for t in shifted]
    boards = [probe.trial(case).outcome.value for case in asked]
    return all(queens_on(rows) == t.call.target for rows, t in zip(boards, shifted))


def explain_count(trials: list[Trial]) -> Diagnosis | None:
    wrong = [t for t in trials if t.kind == "count"]
    if not wrong:
        return None
    if all(queens_on(t.outcome.value) > t.call.target for t in wrong):
        hint = "At what moment should your search stop adding queens?"
        return Diagnosis("too many queens", hint)
    if all(t.case.expected is None for t in wrong):
        return Diagnosis("a board where there is none", NONE_HINT)
    if all(t.fault for t in trials if t.case.expected and to_add(t.call) > 1):
        hint = "When a deeper call finds a solution, which board does your code hand back?"
        return Diagnosis("returns an unfinished board", hint)
    hint = "Does your search count the queens on the very board that it returns?"
    return Diagnosis("the wrong number of queens", hint)


def explain_none(trial: Trial, trials: list[Trial]) -> Diagnosis | None:
    missed = [t.call for t in trials if t.kind == "none"]
    solved = [t.call for t in trials if t.case.expected and not t.fault]
    if not missed:
        return GIVES_UP
    if all(to_add(call) == 0 for call in solved):
        hint = "How does your search notice that it has enough queens, and hand that board back?"
        return Diagnosis("never finds a board", hint)
    if all(queens_on(call.given) for call in missed):
        hint = "You miss boards only when queens are given. How does your search treat them?"
        return Diagnosis("fails when queens are given", hint)
    if any(to_add(call) > 1 for call in solved):
        for axis, line in enumerate(("row", "column")):
            alone_fails = any(call.shape[axis] == call.target == 1 for call in missed)
            if not alone_fails and not any(must_share(call, axis) for call in solved):
                hint = f"Can a {line} hold two queens, or none? Does your search allow for both?"
                return Diagnosis(f"one queen in each {line}", hint)
    if all(call.target > min(call.shape) for call in missed) and all(
        call.target <= max(call.shape) for call in solved
    ):
        hint = "With walls, can a board hold more queens than it has rows or columns?"
        return Diagnosis("a bound from the board's size", hint)
    if to_add(trial.case.call) == 1:
        hint = "One guess is enough here. Does your search try every empty square?"
        return Diagnosis("a square is never tried", hint)
    if any(not any(greedy_solves(call, order) for call in missed) for order in range(len(ORDERS))):
        hint = (
            "After a dead end, does your search go back to the board as it was and try every "
            "other square, at every depth?"
        )
        return Diagnosis("does not recover from a dead end", hint)
    return None
