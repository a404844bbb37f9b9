"""Naming a mistake in `propagate`. A pattern counts only if it explains every wrong square."""

import itertools
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.rules import (
    DIRECTIONS,
    Rows,
    Square,
    attackers,
    between,
    in_line,
    squares_of,
)

from .faults import IN_PLACE_HINT, LABELS, WALL_HINT, Diagnosis, changed

WAYS = ["up and left", "up", "up and right", "left", "right"]
WAYS += ["down and left", "down", "down and right"]
SWAPPED = Diagnosis(
    "rows and columns are mixed up",
    "Your marks are right on square boards. Where do you use the number of rows, and where the "
    "number of columns?",
    "slip",
)
PIECE_WEIGHTS = {"wall": "misconception", "queen": "slip", "star": "slip", "piece": "slip"}


class Attack(NamedTuple):
    rows: Rows
    queen: Square
    square: Square

    @property
    def distance(self) -> int:
        return max(abs(self.square[0] - self.queen[0]), abs(self.square[1] - self.queen[1]))

    @property
    def direction(self) -> tuple[int, ...]:
        return tuple((s - q) // self.distance for s, q in zip(self.square, self.queen))

    def crosses_a_mark(self) -> bool:
        path = between(self.queen, self.square)
        return any(
            self.rows[r][c] == "*" or len(attacks_on(self.rows, (r, c))) > 1 for r, c in path
        )

    def passes_a_corner(self) -> bool:
        down, across = self.direction
        path = [self.queen, *between(self.queen, self.square)]
        sides = (self.rows[r + down][c] + self.rows[r][c + across] for r, c in path)
        return bool(down and across) and any("#" in pair for pair in sides)


@lru_cache(maxsize=20_000)
def attacks_on(rows: Rows, square: Square) -> list[Attack]:
    return [Attack(rows, queen, square) for queen in attackers(rows, square)]


def on_edge(rows: Rows, square: Square) -> bool:
    return square[0] in (0, len(rows) - 1) or square[1] in (0, len(rows[0]) - 1)


@lru_cache(maxsize=500)
def wrapped(rows: Rows, past_the_end: bool) -> set[Square]:
    """Where attacks land if they come back on the far side, as they do by a negative index."""
    height, width, reached = len(rows), len(rows[0]), set()
    for (r, c), (down, across) in itertools.product(squares_of(rows, "Q"), DIRECTIONS):
        for i in range(1, 2 * max(height, width)):
            row, column = (r + down * i) % height, (c + across * i) % width
            is_past_the_end = r + down * i >= height or c + across * i >= width
            if rows[row][column] == "#" or (is_past_the_end and not past_the_end):
                break
            reached.add((row, column))
    return reached


def diagnose_propagate(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    """It has a weight only if all the trials show one and the same kind of wrong square."""
    diagnosis = find_pattern(trial, [*trials, trial])
    changes = set[object]()
    for t in (t for t in trials if t.fault):
        pairs = zip("".join(t.case.expected), "".join(t.outcome.value))
        changes.update({(a, b) for a, b in pairs if a != b} or {t.kind})
    return diagnosis._replace(weight="") if diagnosis and len(changes) > 1 else diagnosis


def find_pattern(trial: Trial, trials: list[Trial]) -> "Diagnosis | None":
    kind, wrong = trial.kind, [t for t in trials if t.fault]
    only_oblong = all(len(t.call.given) != len(t.call.given[0]) for t in wrong)
    lopsided = only_oblong and any("".join(t.call.given).strip(".") == "Q" for t in wrong)
    if trial.fault and kind in PIECE_WEIGHTS:
        return Diagnosis(LABELS[kind], trial.fault.hint, PIECE_WEIGHTS[kind])
    if kind == "extra":
        return explain_extra(trials) or (SWAPPED if lopsided else None)
    if kind == "missed":
        return explain_missed(trials, lopsided)
    if kind == "error" and {t.outcome.cause for t in wrong if t.kind == "error"} == {"IndexError"}:
        hint = "Do you check that a square is on the board before you look at it?"
        return SWAPPED if lopsided else Diagnosis("a step off the board", hint)
    return None


def share_of_walls_kept(trials: list[Trial]) -> float:
    """Of the squares that only a wall shields from a queen, the share that stays empty."""
    shielded = [
        t.outcome.value[r][c] == "."
        for t in trials
        if t.outcome.value and "#" in "".join(t.call.given)
        for queens in [squares_of(t.call.given, "Q")]
        for r, c in squares_of(t.case.expected, ".")
        if any(in_line(queen, (r, c)) for queen in queens)
    ]
    return sum(shielded) / max(1, len(shielded))


def explain_extra(trials: list[Trial]) -> Diagnosis | None:
    extra = [
        (t.call.given, square)
        for t in trials
        if t.kind == "extra"
        for square in changed(t.case.expected or (), t.outcome.value, ".", "*")
    ]
    if any("Q" not in "".join(rows) for rows, _ in extra):
        return Diagnosis(
            "marks without a queen", "Which squares does your code take for queens?", "slip"
        )
    behind_walls = all(any(in_line(q, s) for q in squares_of(rows, "Q")) for rows, s in extra)
    square_boards = any(len(rows) == len(rows[0]) for rows, _ in extra)  # others wrap everywhere
    if square_boards and all(square in wrapped(rows, not behind_walls) for rows, square in extra):
        hint = "What happens when an attack leaves the board? In numpy, index -1 is the far side."
        return Diagnosis("marks wrap round an edge", hint, "slip")
    if behind_walls:
        weight = "missed_idea" if share_of_walls_kept(trials) < 0.2 else "misconception"
        return Diagnosis("marks beyond a wall", WALL_HINT, weight)
    return None


def explain_missed(trials: list[Trial], lopsided: bool) -> Diagnosis | None:
    def attacks(trials: list[Trial], yours: str) -> list[list[Attack]]:
        return [
            attacks_on(t.call.given, (r, c))
            for t in trials
            for r, c in changed(t.call.given, t.case.expected or (), ".", "*")
            if t.outcome.value[r][c] == yours
        ]

    def explains(excuse: Callable[[Attack], bool]) -> bool:
        return all(excuse(attack) for group in missed for attack in group)

    trials = [t for t in trials if t.kind in ("", "missed", "extra")]
    missed, marked = attacks(trials, "."), attacks(trials, "*")
    if not marked:
        return Diagnosis("nothing is marked", IN_PLACE_HINT)
    made = [group[0] for group in marked if len(group) == 1]
    seen, reach = {a.direction for a in made}, max((a.distance for a in made), default=0)
    if explains(lambda attack: attack.direction not in seen):
        ways = ", or ".join(way for way, step in zip(WAYS, DIRECTIONS) if step not in seen)
        hint = f"Your attacks never run {ways}. Which of the eight directions does your code try?"
        return Diagnosis(
            "a direction is never marked", hint, "slip" if len(seen) > 6 else "misconception"
        )
    if explains(lambda attack: attack.distance > reach):
        far = "1 square" if reach == 1 else f"{reach} squares"
        hint = f"Your attacks never run more than {far}. What alone should end an attack?"
        return Diagnosis(
            "attacks stop after a fixed distance", hint, "slip" if reach > 3 else "missed_idea"
        )
    if lopsided:
        return SWAPPED
    wrong = ["".join(t.call.given) for t in trials if t.kind == "missed"]
    if all(board.count("Q") > 1 for board in wrong):
        hint = "With one queen your marks are right. Does every queen get her full turn?"
        return Diagnosis("some queens do not attack", hint, "slip")
    for diagnosis, excuse in EXCUSES.items():
        if explains(excuse):
            return diagnosis
    if all("#" in board for board in wrong):
        hint = "Without walls you miss nothing. Does a wall end only the attack that runs into it?"
        return Diagnosis("a wall stops too much", hint, "misconception")
    return None


EXCUSES: dict[Diagnosis, Callable[[Attack], bool]] = {
    Diagnosis(
        "attacks stop at a *",
        "Which is the only kind of square that ends an attack?",
        "misconception",
    ): Attack.crosses_a_mark,
    Diagnosis(
        "attacks stop at the corner of a wall",
        "Does a wall block an attack that only passes its corner?",
        "slip",
    ): Attack.passes_a_corner,
    Diagnosis(
        "an edge is left out",
        "You miss squares only on the edge. Do your bounds take in the first and the last row "
        "and column?",
        "slip",
    ): lambda attack: on_edge(attack.rows, attack.square),
    Diagnosis(
        "queens on an edge are left out",
        "When you look for queens, do you visit the first and the last row and column?",
        "slip",
    ): lambda attack: on_edge(attack.rows, attack.queen),
}
