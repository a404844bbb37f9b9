"""Naming a mistake in `search`, from which boards it gets wrong and which it gets right."""

import json
from collections.abc import Callable
from functools import lru_cache

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import (
    LABELS,
    Diagnosis,
    as_meant,
    changed,
    pattern_in,
    size_of,
)
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import Pattern, Trial
from holy_queens.puzzle.rules import (
    Square,
    attackers,
    face_each_other,
    queens_on,
    squares_of,
    with_symbol,
)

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
BAD_UNDO = Diagnosis(
    "a guess is not taken back properly",
    "Your queens clash only after a dead end. When you take a guess back, is the board just as it "
    "was before that guess?",
    "misconception",
)
ONE_GUESS = (
    "It misses some boards that need only one guess. Does it get to every empty square, and hand "
    "back what a guess there finds?"
)
NEVER_TRIED = Diagnosis("a square is never tried", ONE_GUESS, "slip")
LARGEST_TRAP = 36  # squares; a larger hard board takes long, and a trap only takes backtracking
Order = Callable[[Square], Square]  # in which a search may try the squares
ORDERS: list[Order] = [
    lambda square: square,
    lambda square: (-square[0], -square[1]),
    lambda square: (square[1], square[0]),
]


@lru_cache(maxsize=2000)
def greedy_solves(call: Call, order: Order) -> bool:
    placed = squares_of(call.given, "Q")
    for square in sorted(squares_of(call.given, "."), key=order):
        if not any(face_each_other(call.given, queen, square) for queen in placed):
            placed.append(square)
    return len(placed) >= call.target


def only_after_dead_ends(trials: list[Trial]) -> bool:
    """Whether none of these boards is solved by always taking the next free square."""
    return any(not any(greedy_solves(t.call, order) for t in trials) for order in ORDERS)


def new_queens(trial: Trial) -> tuple[Square, ...]:
    return changed(trial.call.given, trial.outcome.value, ".*#", "Q")


@lru_cache(maxsize=2000)
def has_a_dead_end(call: Call) -> bool:
    """Whether some first guess, and the next free square each time after it, fall short."""
    free = [square for square in squares_of(call.given, ".") if not attackers(call.given, square)]
    starts = (call._replace(given=with_symbol(call.given, [square], "Q")) for square in free)
    return not all(greedy_solves(start, order) for start in starts for order in ORDERS)


def has(symbol: str) -> Callable[[Trial], bool]:
    return lambda trial: symbol in "".join(trial.call.given)


def fails_by(kind: str) -> Callable[[Trial], bool]:
    return lambda trial: trial.kind == kind


def is_short(trial: Trial) -> bool:
    return trial.kind == "count" and queens_on(trial.outcome.value) < trial.call.target


def adds_half(trial: Trial) -> bool:
    return bool(2 * len(new_queens(trial)) == trial.call.to_add)


def is_missed(trial: Trial) -> bool:
    return trial.kind == "none" or (is_short(trial) and trial.case.expected is not None)


class SearchPatterns:
    """Each pattern takes the failures that it explains, and those that follow from them."""

    def __init__(self, trials: list[Trial], ask: Callable[[Call], Outcome]) -> None:
        self.trials, self.patterns = trials, list[Pattern]()
        self.read_the_form()
        self.left = [trial for trial in self.trials if trial.fault]
        self.solved = [t for t in self.trials if t.outcome.value and not t.fault]
        self.explain_given_queens(ask)
        self.explain_pieces()
        self.explain_clashes()
        self.explain_counts()
        missed = list(filter(is_missed, self.left))
        if diagnosis := missed and explain_missed(missed, self.solved):
            if diagnosis.hint == ONE_GUESS and (call := refused_when_finished(missed, ask)):
                diagnosis = blamed_on_the_base_case(diagnosis, call)
            self.take(diagnosis, is_missed)

    def of_kind(self, kind: str) -> list[Trial]:
        return [trial for trial in self.left if trial.kind == kind]

    def take(
        self,
        diagnosis: Diagnosis,
        shows: Callable[[Trial], bool],
        follows: Callable[[Trial], bool] = lambda _: False,
    ) -> None:
        self.patterns.append(pattern_in(self.left, diagnosis, shows))
        self.left = [
            trial
            for trial in self.left
            if not (shows(trial) or (trial.kind in ("count", "none", "clash") and follows(trial)))
        ]

    def read_the_form(self) -> None:
        wrong = [trial for trial in self.trials if trial.kind == "type"]
        if wrong and not any(as_meant(trial).kind == "type" for trial in wrong):
            diagnosis = Diagnosis(LABELS["type"], min(wrong, key=size_of).hint, "corner")
            self.patterns.append(pattern_in(wrong, diagnosis, fails_by("type")))
            self.trials = list(map(as_meant, self.trials))

    def explain_given_queens(self, ask: Callable[[Call], Outcome]) -> None:
        def miscounts(trial: Trial) -> bool:
            return trial.kind in ("none", "count") and queens_on(trial.call.given) > 0

        def adds_none(trial: Trial) -> bool:
            return trial.kind in ("none", "count") and trial.call.to_add == 0

        possible = (trial for trial in self.left if miscounts(trial) and trial.case.expected)
        shifted = [trial.call for trial in possible if trial.call.to_add > 0]
        if shifted and not any(map(has("Q"), self.solved)) and counts_only_new_queens(shifted, ask):
            hint = "Is total_num_queens the number of queens to add, or the number on the board?"
            hint = hint if self.solved else ""  # one queen too many on every board looks the same
            self.take(Diagnosis("given queens are not counted", hint, "slip"), miscounts)
        never_right = self.solved and all(trial.call.to_add for trial in self.solved)
        if any(map(adds_none, self.left)) and (never_right or all(map(adds_none, self.left))):
            hint = "What should search do if the given board already has enough queens?"
            self.take(Diagnosis("fails when no queen is to be added", hint, "corner"), adds_none)

    def explain_pieces(self) -> None:
        """Explains lost pieces, and with them the boards that are then claimed or missed."""
        if walls := self.of_kind("wall"):
            is_blind = any(t.kind == "none" and has("#")(t) for t in self.left)
            weight = "missed_idea" if is_blind else "slip"
            self.take(Diagnosis(LABELS["wall"], walls[0].hint, weight), fails_by("wall"), has("#"))
        if queens := self.of_kind("queen"):
            self.take(explain_queen(min(queens, key=size_of)), fails_by("queen"), has("Q"))
        if stars := self.of_kind("star"):
            hint = stars[0].hint
            diagnosis = Diagnosis("a given * is freed during the search", hint, "misconception")
            if not all(map(has("."), stars)):
                diagnosis = Diagnosis(LABELS["star"], hint, "slip")
            self.take(diagnosis, fails_by("star"), lambda _: True)

    def explain_clashes(self) -> None:
        shows = fails_by("clash")
        if not (wrong := self.of_kind("clash")):
            return
        if all(any(t.call.given[r][c] == "Q" for r, c in t.fault.places) for t in wrong if t.fault):
            self.take(GUESSES_EARLY, shows, has("Q"))
        elif only_after_dead_ends(wrong):
            self.take(BAD_UNDO, shows, lambda _: True)
        else:
            hint = "When your search places a queen, how does it know that no other attacks her?"
            self.take(Diagnosis("queens attack each other", hint), shows)

    def explain_counts(self) -> None:
        shows = fails_by("count")
        if not (wrong := self.of_kind("count")):
            return
        finds_boards = any(trial.call.to_add > 1 for trial in self.solved)
        if not any(map(is_short, wrong)):
            hint = "At what moment should your search stop adding queens?"
            self.take(Diagnosis("too many queens", hint, "misconception"), shows, lambda _: True)
        elif len({t.call.to_add for t in wrong}) > 1 and all(map(adds_half, wrong)):
            hint = "You add half as many queens as asked. Which target should the new puzzle get?"
            halved = Diagnosis("the target shrinks with each guess", hint, "slip")
            self.take(halved, lambda trial: shows(trial) or is_missed(trial))
        elif finds_boards and all(map(is_short, wrong)) and not all(map(is_missed, wrong)):
            hint = "With no solution, it returns a board with too few queens. From which line?"
            diagnosis = Diagnosis("a board where there is none", hint, "misconception")
            self.take(diagnosis, lambda trial: shows(trial) and not is_missed(trial))
        elif not finds_boards:
            hint = "When a deeper call finds a solution, which board does your code hand back?"
            weight = "misconception"
            if not all(trial.case.expected for trial in wrong):
                hint = "It returns unfinished boards, even where none exists. When is a board done?"
                weight = ""
            if self.patterns and self.patterns[0].trial.outcome.cause == "truth":
                weight = weight and "slip"  # most of it is charged with the form
            self.take(Diagnosis("returns an unfinished board", hint, weight), shows)
        else:
            hint = "Does your search count the queens on the very board that it returns?"
            self.take(Diagnosis("the wrong number of queens", hint), shows)


def counts_only_new_queens(calls: list[Call], ask: Callable[[Call], Outcome]) -> bool:
    """Whether it gives the right board when asked for fewer queens, by just the number given."""
    boards = {call: ask(call._replace(target=call.to_add)).value for call in calls[:6]}
    counts = [queens_on(rows) == call.target for call, rows in boards.items() if rows]
    return bool(counts) and all(counts)


def explain_queen(trial: Trial) -> Diagnosis:
    if changed(trial.call.given, trial.outcome.value, "Q", "*"):
        hint = "The given queen got a *, as if a new queen had attacked her. "
        return GUESSES_EARLY._replace(hint=hint + GUESSES_EARLY.hint)
    return Diagnosis(LABELS["queen"], trial.hint, "misconception")


def refused_when_finished(missed: list[Trial], ask: Callable[[Call], Outcome]) -> "Call | None":
    """Gives the search a missed board's solution, first as it is, and then with no square empty."""
    smallest = min(missed, key=size_of)
    solution = smallest.case.expected or ()
    for given in (solution, tuple(row.replace(".", "*") for row in solution)):
        call = Call("search", given, smallest.call.target, smallest.call.ints)
        if call.target and ask(call).kind == "none":
            return call
    return None


def blamed_on_the_base_case(diagnosis: Diagnosis, call: Call) -> Diagnosis:
    """A search that refuses a finished board misses others too, however well it guesses."""
    hint = (
        "Your search returns None for some boards that already have enough queens. Follow your "
        f"code on one: {json.dumps(call.given)}, with a target of {call.target}."
    )
    label = "a finished board is not returned" if diagnosis == NEVER_TRIED else diagnosis.label
    return diagnosis._replace(label=label, hint=hint)


def explain_missed(missed: list[Trial], solved: list[Trial]) -> "Diagnosis | None":
    def squares(trial: Trial) -> int:
        return len("".join(trial.call.given))

    if not solved:
        hint = "It never returns a right board. What does it return once there are enough queens?"
        return Diagnosis("never finds a board", hint)
    if all(trial.call.to_add == 0 for trial in solved):
        hint = (
            "Your search finds a board only when no queen is to be added. Does it make a guess, "
            "does the next call see that it has enough queens, and does that call's board get back "
            "to the first caller?"
        )
        return Diagnosis("never adds a queen", hint)
    if all(trial.call.steps and squares(trial) > LARGEST_TRAP for trial in missed):
        return GIVES_UP
    if min(t.call.target for t in missed) > max(t.call.target for t in solved):
        return GIVES_UP._replace(label="gives up when many queens are asked for")
    if min(map(squares, missed)) > max(map(squares, solved)):
        return GIVES_UP._replace(label="gives up on a large board")
    if all(map(has("Q"), missed)):
        hint = "You miss boards only when queens are given. How does your search treat them?"
        return Diagnosis("fails when queens are given", hint, "slip")
    return explain_by_lines(missed, solved) or explain_by_guesses(missed)


def explain_by_lines(missed: list[Trial], solved: list[Trial]) -> "Diagnosis | None":
    for axis, line in enumerate(("row", "column")):
        used = [[square[axis] for square in new_queens(t)] for t in solved]
        alone_fails = any(t.call.shape[axis] == t.call.target == 1 for t in missed)
        never_shares = all(len(set(lines)) == len(lines) for lines in used)
        if never_shares and not alone_fails and any(len(lines) > 1 for lines in used):
            hint = f"Can a {line} hold two queens, or none? Does your search allow for both?"
            hint = ONE_GUESS if any(t.call.to_add == 1 for t in missed) else hint
            return Diagnosis(f"one queen in each {line}", hint, "misconception")
    only_crowded = all(t.call.target > min(t.call.shape) for t in missed)
    if only_crowded and all(t.call.target <= max(t.call.shape) for t in solved):
        hint = "With walls, can a board hold more queens than it has rows or columns?"
        return Diagnosis("a bound from the board's size", hint, "slip")
    return None


def explain_by_guesses(missed: list[Trial]) -> "Diagnosis | None":
    if min(missed, key=size_of).call.to_add == 1:
        return NEVER_TRIED
    return DEAD_END if all(has_a_dead_end(trial.call) for trial in missed) else None


def hidden_dead_ends(trials: list[Trial]) -> list[Pattern]:
    """Finds a lack of backtracking in failures that other patterns have already taken."""

    def shows(trial: Trial) -> bool:
        return bool(trial.fault and trial.case.expected) and is_a_trap(trial.call)

    traps = [as_meant(t) for t in trials if t.case.expected and is_a_trap(t.call)]
    fails_most = 2 * sum(map(shows, traps)) > len(traps)
    return [pattern_in(traps, DEAD_END, shows)] if fails_most else []


def is_a_trap(call: Call) -> bool:
    return not any(greedy_solves(call, order) for order in ORDERS)
