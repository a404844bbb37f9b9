"""Naming a mistake in `propagate`. Each wrong square is put down to one pattern, or to none."""

import itertools
from collections.abc import Callable
from functools import lru_cache
from statistics import fmean

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import (
    IN_PLACE_HINT,
    LABELS,
    WALL_HINT,
    Case,
    Diagnosis,
    as_meant,
    changed,
    pattern_in,
    size_of,
)
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import Pattern, Trial
from holy_queens.puzzle.rules import (
    DIRECTIONS,
    Rows,
    Square,
    framed,
    in_line_with_a_queen,
    queens_on,
    squares_of,
)

from .missed_attacks import SWAPPED, Excuse, attacks_on, excuses_for, hint_on, is_oblong

NOT_IN_PLACE = Diagnosis(
    "the marks are returned, and self.board stays as it was",
    "Which array has to hold the marks once propagate has ended?",
    "slip",
)
OFF_THE_BOARD = Diagnosis(
    "a step off the board",
    "Do you check that a square is on the board before you look at it?",
    "misconception",
)
WRAPS = Diagnosis(
    "marks wrap round an edge",
    "What happens when an attack leaves the board? In numpy, index -1 is the far side.",
    "slip",
)
NO_QUEEN = Diagnosis(
    "marks without a queen",
    "You mark squares on a board with no queen. Which squares does your code take for queens?",
    "slip",
)
MIRRORED = Diagnosis(
    "row and column change places",
    "Your marks are mirrored along the diagonal. In board[a, b], which of the two is the row?",
    "slip",
)
NO_ATTACK = Diagnosis(
    "marks that no queen makes",
    "You mark squares even on an empty board. Which queen would attack them?",
    "missed_idea",
)
BEYOND_A_WALL = "marks beyond a wall"
# By kind of fault: what the square held, what it wrongly holds, and the weight.
PIECES = {
    "wall": ("#", ".Q*", "misconception"),
    "queen": ("Q", ".*#", "slip"),
    "star": ("*", ".Q#", "slip"),
    "piece": (".", "Q#", "slip"),
}
WITHOUT_A_BOARD = ("unstarted", "limit", "error", "type", "value")  # kinds of fault
LARGEST_FRAMED = 8  # squares a side
MOST_REASONS = 3  # for missed squares; with more, a patchwork of them would fit any code
LUCK = 1 / 4  # stray marks that land on attacked squares, for each such square that is missed


@lru_cache(maxsize=500)
def wrapped(rows: Rows, past_the_end: bool, through_walls: bool = False) -> set[Square]:
    """Where attacks land if they come back on the far side, as they do by a negative index."""
    height, width, reached = len(rows), len(rows[0]), set()
    for (r, c), (down, across) in itertools.product(squares_of(rows, "Q"), DIRECTIONS):
        for i in range(1, 2 * max(height, width)):
            row, column = (r + down * i) % height, (c + across * i) % width
            is_past_the_end = r + down * i >= height or c + across * i >= width
            is_blocked = rows[row][column] == "#" and not through_walls
            if is_blocked or (is_past_the_end and not past_the_end):
                break
            reached.add((row, column))
    return reached


def share_of_walls_kept(trials: list[Trial]) -> float:
    """Of the squares that only a wall shields from a queen, the share that stays empty.

    Code that misses attacked squares anyway gets no credit for missing as many of these.
    """
    attacked, shielded = [], []  # for each such square, whether it is marked
    for trial in trials:
        given, expected, yours = trial.call.given, trial.case.expected, trial.outcome.value
        if yours and "#" in "".join(given):
            attacked += [yours[r][c] != "." for r, c in changed(given, expected, ".", "*")]
            behind = [s for s in squares_of(expected, ".") if in_line_with_a_queen(given, s)]
            shielded += [yours[r][c] != "." for r, c in behind]
    return 1 - fmean(shielded) / fmean(attacked) if shielded and any(attacked) else 0


Covers = Callable[[Rows, Square], bool]


def anywhere(rows: Rows, square: Square) -> bool:
    return True


def is_mirrored(trials: list[Trial]) -> bool:
    """Whether, on each square board with only a queen, the marks are among her mirror image's."""

    def marks_the_mirror_image(trial: Trial) -> bool:
        queen = {place for r, c in squares_of(trial.call.given, "Q") for place in ((r, c), (c, r))}
        mirrored = {(c, r) for r, c in squares_of(trial.case.expected, "*")}
        return set(squares_of(trial.outcome.value, "*")) - queen <= mirrored

    lone = [t for t in trials if "".join(t.call.given).strip(".") == "Q"]
    simple = [t for t in lone if not is_oblong(t.call.given)]
    boards = (t for t in simple if t.outcome.value)
    has_strays = any(changed(t.case.expected, t.outcome.value, ".", "*") for t in boards)
    return has_strays and all(map(marks_the_mirror_image, simple))


class PropagatePatterns:
    """Finds the patterns in some trials. `left` holds the failures that none explains."""

    def __init__(self, trials: list[Trial], ask: Callable[[Call], Outcome]) -> None:
        self.trials, self.patterns = trials, list[Pattern]()
        wrong = [trial.call.given for trial in trials if trial.fault]
        lone_queen_fails = any("".join(rows).strip(".*") == "Q" for rows in wrong)
        self.left: list[Trial] = []
        self.is_lopsided = lone_queen_fails and all(map(is_oblong, wrong))
        if is_mirrored(trials):
            self.patterns = [pattern_in(trials, MIRRORED, lambda trial: bool(trial.fault))]
            return
        self.read_what_is_returned()
        self.look_inside_a_frame(ask)
        self.left = [trial for trial in self.trials if trial.kind in WITHOUT_A_BOARD]
        self.boards = [t for t in self.trials if t.outcome.kind == "value" and t.kind != "value"]
        self.explain_marks()
        self.explain_missed()
        if self.left and self.is_lopsided:
            self.patterns = [pattern_in(self.trials, SWAPPED, lambda trial: bool(trial.fault))]
            self.left = []

    def read_what_is_returned(self) -> None:
        def shows(trial: Trial) -> bool:
            return bool(trial.fault) and as_meant(trial).outcome.value != trial.outcome.value

        if any(map(shows, self.trials)):
            self.patterns.append(pattern_in(self.trials, NOT_IN_PLACE, shows))
            self.trials = list(map(as_meant, self.trials))

    def look_inside_a_frame(self, ask: Callable[[Call], Outcome]) -> None:
        """Code that steps off the board can still show what it knows, inside a frame of walls."""

        def shows(trial: Trial) -> bool:
            return trial.outcome.cause == "IndexError"

        if self.is_lopsided or not any(map(shows, self.trials)):
            return
        inside = []
        for call, expected in (t.case for t in self.trials if max(t.call.shape) <= LARGEST_FRAMED):
            case = Case(call._replace(given=framed(call.given)), framed(expected))
            inside.append(case.tried(ask(case.call)))
            if inside[-1].outcome.kind != "value":
                return
        self.patterns.append(pattern_in(self.trials, OFF_THE_BOARD, shows))
        self.trials = inside

    def add(self, diagnosis: Diagnosis, kind: str, covers: Covers, trials: list[Trial]) -> None:
        """Adds a pattern for squares of these trials, though another fault may come first."""

        def shows(trial: Trial) -> bool:
            if not trial.fault or trial.kind != kind:
                return False
            return covers(trial.call.given, trial.fault.places[0])

        if any(map(shows, trials)):
            self.patterns.append(pattern_in(trials, diagnosis, shows))
        else:
            self.patterns.append(Pattern(*diagnosis, min(trials, key=size_of)))

    def squares(self, before: str, after: str) -> list[tuple[Trial, Square]]:
        """Gives the squares that should hold a symbol of `before`, and hold one of `after`."""
        return [
            (t, s)
            for t in self.boards
            if t.fault
            for s in changed(t.case.expected, t.outcome.value, before, after)
        ]

    def explain_marks(self) -> None:
        """Explains extra marks and changed pieces. A mark that runs too far may land on a piece."""
        extra, causes = self.squares(".", "*"), self.causes_of_extra_marks()
        if extra and not causes:
            self.left += [trial for trial, _ in extra]
        weights = {diagnosis.weight for diagnosis in causes}
        too_far = list(causes.values())
        if self.squares("#", ".*"):
            too_far.append(in_line_with_a_queen)
        for kind, (before, after, weight) in PIECES.items():
            excused = too_far if kind == "queen" else []
            found = [
                trial
                for trial in self.boards
                if trial.fault
                for square in changed(trial.call.given, trial.outcome.value, before, after)
                if not any(covers(trial.call.given, square) for covers in excused)
            ]
            if found and not (kind == "wall" and "missed_idea" in weights):
                hint = next((trial.hint for trial in found if trial.kind == kind), "")
                self.add(Diagnosis(LABELS[kind], hint, weight), kind, anywhere, found)
                if kind == "wall":  # a wall that is gone stops no later attack
                    causes = {d: covers for d, covers in causes.items() if d.hint != WALL_HINT}
        for diagnosis, covers in causes.items():
            self.add(diagnosis, "extra", covers, [t for t, s in extra if covers(t.call.given, s)])

    def causes_of_extra_marks(self) -> dict[Diagnosis, Covers]:
        extra = [(trial.call.given, square) for trial, square in self.squares(".", "*")]
        if not extra:
            return {}
        has_no_queen = any(not queens_on(rows) for rows, _ in extra)
        if has_no_queen:  # then some other piece is taken for one
            has_pieces = all("".join(rows).replace("Q", "").strip(".") for rows, _ in extra)
            return {NO_QUEEN if has_pieces else NO_ATTACK: anywhere}
        weight = "missed_idea" if share_of_walls_kept(self.boards) < 0.2 else "misconception"
        walls = Diagnosis(BEYOND_A_WALL, WALL_HINT, weight)
        astray = [place for place in extra if not in_line_with_a_queen(*place)]
        on_square_boards = not all(is_oblong(rows) for rows, _ in extra)  # others wrap everywhere
        if on_square_boards and all(s in wrapped(rows, bool(astray)) for rows, s in extra):
            return {WRAPS: lambda rows, square: square in wrapped(rows, True)}
        if not astray:
            return {walls: in_line_with_a_queen}
        if on_square_boards and all(s in wrapped(rows, False, True) for rows, s in astray):
            return {walls: in_line_with_a_queen, WRAPS: lambda *at: not in_line_with_a_queen(*at)}
        return {}

    def explain_missed(self) -> None:
        missed = [(t, s) for t, s in self.squares("*", ".") if t.call.given[s[0]][s[1]] == "."]
        if not missed:
            return
        marked = [
            attacks_on(t.call.given, (r, c))
            for t in self.boards
            for r, c in changed(t.call.given, t.case.expected, ".", "*")
            if t.outcome.value[r][c] != "."
        ]
        if not marked:
            nothing = Diagnosis("nothing is marked", IN_PLACE_HINT)
            self.add(nothing, "missed", anywhere, [trial for trial, _ in missed])
            return
        made = [attacks[0] for attacks in marked if len(attacks) == 1]
        left = missed_attacks = [
            a for t, square in missed for a in attacks_on(t.call.given, square)
        ]
        has_stray_marks = bool(self.squares(".", "*"))  # some of which land right by luck

        def never(excuse: Excuse) -> bool:
            luck = LUCK * sum(map(excuse, missed_attacks)) if has_stray_marks else 0
            return sum(map(excuse, made)) <= luck

        excuses, chosen = excuses_for(never, made, self.is_lopsided), {}
        # One pattern for all, if there is one. Else each that the code never breaks, and one more.
        while left:
            whole = [d for d, excuse in excuses.items() if all(map(excuse, left))]
            sure = [d for d, e in excuses.items() if any(map(e, left)) and never(e)]
            if not (whole or sure):
                break
            diagnosis = (whole or sure)[0]
            chosen[diagnosis] = excuse = excuses[diagnosis]
            left = [attack for attack in left if not excuse(attack)]
        if len(chosen) > MOST_REASONS:
            chosen, left = {}, missed_attacks
        for diagnosis, excuse in chosen.items():
            covers = covered_by(excuse)
            trials = [t for t, s in missed if any(map(excuse, attacks_on(t.call.given, s)))]
            hint = hint_on(diagnosis, all(map(excuse, missed_attacks)), never(excuse))
            self.add(diagnosis._replace(hint=hint), "missed", covers, trials)
        unexplained = {attack.rows for attack in left}
        self.left += [trial for trial, _ in missed if trial.call.given in unexplained]


def covered_by(excuse: Excuse) -> Covers:
    return lambda rows, square: all(map(excuse, attacks_on(rows, square)))
