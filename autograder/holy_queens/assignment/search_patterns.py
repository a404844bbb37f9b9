"""Naming a mistake in `search`, from which boards it gets wrong and which it gets right."""

from collections.abc import Callable
from functools import lru_cache

from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.rules import Square, face_each_other, queens_on, squares_of

from .calls import Call
from .faults import LABELS, NONE_HINT, Diagnosis, as_meant, changed

STATE = Diagnosis(
    "one call affects the next",
    "On its own this call is right. What does your code remember from earlier calls, in a global, "
    "a class attribute or a default argument?",
    "slip",
)
GIVES_UP = Diagnosis(
    "gives up on a hard board",
    "Your search solves easy boards. Can anything make it stop, or pass over a guess, before it "
    "has tried every possibility?",
    "slip",
)
DEAD_END = Diagnosis(
    "does not recover from a dead end",
    "After a dead end, does your search go back to the board as it was and try every other "
    "square, at every depth?",
    "missed_idea",
)
GUESSES_EARLY = Diagnosis(
    "a new queen attacks a given one",
    "Are the attacks of the given queens marked before your first guess?",
    "slip",
)
ORDERS = [
    lambda square: square,
    lambda square: (-square[0], -square[1]),
    lambda square: (square[1], square[0]),
]


@lru_cache(maxsize=2000)
def greedy_solves(call: Call, order: int) -> bool:
    placed = squares_of(call.given, "Q")
    for square in sorted(squares_of(call.given, "."), key=ORDERS[order]):
        if not any(face_each_other(call.given, queen, square) for queen in placed):
            placed.append(square)
    return len(placed) >= call.target


def only_after_dead_ends(trials: list[Trial]) -> bool:
    """Whether none of these boards is solved by always taking the next free square."""
    return any(
        not any(greedy_solves(t.call, order) for t in trials) for order in range(len(ORDERS))
    )


def new_queens(trial: Trial) -> tuple[Square, ...]:
    return changed(trial.call.given, trial.outcome.value, ".*#", "Q")


def diagnose_search(
    trial: Trial, trials: list[Trial], ask: Callable[[Call], Outcome]
) -> "Diagnosis | None":
    """It has a weight only if it accounts for every kind of fault in the trials."""
    kinds = {t.kind for t in trials if t.fault} | {trial.kind}
    if kinds <= {"none", "count"} and counts_only_new_queens(trials, ask):
        hint = "Is total_num_queens the number of queens to add, or the number on the board?"
        return Diagnosis("given queens are not counted", hint, "slip")
    if kinds <= {"none", "count"} and {t.call.to_add for t in trials if t.fault} == {0}:
        hint = "What should search do if the given board already has enough queens?"
        return Diagnosis("fails when no queen is to be added", hint, "corner")
    diagnosis = EXPLAINERS[trial.kind](trial, trials) if trial.kind in EXPLAINERS else None
    # A search that frees or loses a piece goes on to claim boards that cannot be, or to miss some.
    follow = {"count", "none", "clash", "limit"} if trial.kind in ("queen", "star") else set()
    is_whole = kinds <= {trial.kind, *follow}
    return diagnosis._replace(weight="") if diagnosis and not is_whole else diagnosis


def counts_only_new_queens(trials: list[Trial], ask: Callable[[Call], Outcome]) -> bool:
    """Whether it gives the right board when asked for fewer queens, by just the number given."""
    failed = [t for t in trials if t.fault]
    shifted = [t.call for t in failed if t.case.expected and t.call.to_add > 0][:6]
    if not shifted or not all(queens_on(t.call.given) for t in failed):
        return False
    boards = [ask(call._replace(target=call.to_add)).value for call in shifted]
    return all(queens_on(rows) == call.target for rows, call in zip(boards, shifted))


def explain_type(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    if not trial.fault or any(as_meant(t).fault for t in trials):
        return None
    return Diagnosis(LABELS["type"], trial.fault.hint, "corner")


def explain_wall(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    return Diagnosis(LABELS["wall"], trial.fault.hint, "slip") if trial.fault else None


def explain_queen(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    if changed(trial.call.given, trial.outcome.value, "Q", "*"):
        return GUESSES_EARLY._replace(
            hint="The given queen got a *, as if a new queen had attacked her. "
            + GUESSES_EARLY.hint
        )
    return Diagnosis(LABELS["queen"], trial.fault.hint, "misconception") if trial.fault else None


def explain_star(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    if all("." in "".join(t.call.given) for t in [trial, *trials] if t.kind == "star"):
        hint = "When you take a guess back, or start afresh, does every given * stay a *?"
        return Diagnosis("a given * is freed during the search", hint, "misconception")
    return Diagnosis(LABELS["star"], trial.fault.hint, "slip") if trial.fault else None


def explain_clash(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    wrong = [t for t in [trial, *trials] if t.kind == "clash"]
    if all(any(t.call.given[r][c] == "Q" for r, c in t.fault.places) for t in wrong if t.fault):
        return GUESSES_EARLY
    if only_after_dead_ends(wrong):
        hint = (
            "Your queens clash only after a dead end. When you take a guess back, is the board "
            "just as it was before that guess?"
        )
        return Diagnosis("a guess is not taken back properly", hint, "misconception")
    hint = "When your search places a queen, how does it know that no other attacks her?"
    return Diagnosis("queens attack each other", hint)


def explain_count(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    wrong = [t for t in [trial, *trials] if t.kind == "count"]
    if all(queens_on(t.outcome.value) > t.call.target for t in wrong):
        hint = "At what moment should your search stop adding queens?"
        return Diagnosis("too many queens", hint, "misconception")
    if all(t.case.expected is None for t in wrong):
        return Diagnosis("a board where there is none", NONE_HINT, "misconception")
    if all(t.fault for t in trials if t.case.expected and t.call.to_add > 1):
        hint = "When a deeper call finds a solution, which board does your code hand back?"
        knows_when = all(t.case.expected for t in wrong)
        return Diagnosis("returns an unfinished board", hint, "misconception" if knows_when else "")
    hint = "Does your search count the queens on the very board that it returns?"
    return Diagnosis("the wrong number of queens", hint)


def explain_none(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    missed = [t for t in trials if t.kind == "none"]
    solved = [t for t in trials if t.outcome.value and not t.fault]
    if not missed:
        return GIVES_UP
    if not solved:
        hint = "How does your search notice that it has enough queens, and hand that board back?"
        return Diagnosis("never finds a board", hint)
    if all(t.call.to_add == 0 for t in solved):
        hint = (
            "Your search is right when no queen is to be added. When a deeper call finds a board, "
            "how does that board get back to the first caller?"
        )
        return Diagnosis("a board that is found is not handed back", hint)
    if min(t.call.target for t in missed) > max(t.call.target for t in solved):
        return GIVES_UP._replace(label="gives up when many queens are asked for")
    if min(len("".join(t.call.given)) for t in missed) > max(
        len("".join(t.call.given)) for t in solved
    ):
        return GIVES_UP._replace(label="gives up on a large board")
    if all(queens_on(t.call.given) for t in missed):
        hint = "You miss boards only when queens are given. How does your search treat them?"
        return Diagnosis("fails when queens are given", hint, "slip")
    return explain_by_lines(missed, solved) or explain_by_guesses(trial, missed)


def explain_by_lines(missed: list[Trial], solved: list[Trial]) -> "Diagnosis | None":
    for axis, line in enumerate(("row", "column")):
        used = [[square[axis] for square in new_queens(t)] for t in solved]
        alone_fails = any(t.call.shape[axis] == t.call.target == 1 for t in missed)
        never_shares = all(len(set(lines)) == len(lines) for lines in used)
        if never_shares and not alone_fails and any(len(lines) > 1 for lines in used):
            hint = f"Can a {line} hold two queens, or none? Does your search allow for both?"
            return Diagnosis(f"one queen in each {line}", hint, "misconception")
    only_crowded = all(t.call.target > min(t.call.shape) for t in missed)
    if only_crowded and all(t.call.target <= max(t.call.shape) for t in solved):
        hint = "With walls, can a board hold more queens than it has rows or columns?"
        return Diagnosis("a bound from the board's size", hint, "slip")
    return None


def explain_by_guesses(trial: Trial, missed: list[Trial]) -> "Diagnosis | None":
    if trial.call.to_add == 1:
        hint = "One guess is enough here. Does your search try every empty square?"
        return Diagnosis("a square is never tried", hint, "slip")
    return DEAD_END if only_after_dead_ends(missed) else None


EXPLAINERS = {
    "type": explain_type,
    "wall": explain_wall,
    "queen": explain_queen,
    "star": explain_star,
    "clash": explain_clash,
    "count": explain_count,
    "none": explain_none,
}
