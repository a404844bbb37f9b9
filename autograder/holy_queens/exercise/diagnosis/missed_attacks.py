"""The attacks on a square, and the reasons for which a `propagate` may miss one."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from holy_queens.exercise.cases.faults import Diagnosis
from holy_queens.puzzle.rules import DIRECTIONS, Rows, Square, attackers, between, queens_on

WAYS = ["up and left", "up", "up and right", "left", "right"]
WAYS += ["down and left", "down", "down and right"]
FEW_DIRECTIONS = "a direction is never marked"
FIXED_DISTANCE = "attacks stop after a fixed distance"
SWAPPED = Diagnosis(
    "rows and columns are mixed up",
    "Your marks are right on square boards. Where do you use the number of rows, and where the "
    "number of columns?",
    "slip",
)


class Attack(NamedTuple):
    rows: Rows
    queen: Square
    square: Square
    distance: int
    direction: Square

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
    attacks = []
    for queen in attackers(rows, square):
        down, across = square[0] - queen[0], square[1] - queen[1]
        distance = max(abs(down), abs(across))
        direction = down // distance, across // distance
        attacks.append(Attack(rows, queen, square, distance, direction))
    return attacks


Excuse = Callable[[Attack], bool]


def is_oblong(rows: Rows) -> bool:
    return len(rows) != len(rows[0])


def sides_of(rows: Rows, square: Square) -> set[int]:
    r, c = square
    edges = (r == 0, r == len(rows) - 1, c == 0, c == len(rows[0]) - 1)
    return {side for side, is_on in enumerate(edges) if is_on}


def excuses_for(
    never: Callable[[Excuse], bool], made: list[Attack], is_lopsided: bool
) -> dict[Diagnosis, Excuse]:
    """Gives the reasons for which code that makes these attacks may miss another."""

    def runs(step: tuple[int, int]) -> bool:
        return not never(lambda attack: attack.direction == step)

    def passes(length: int) -> bool:
        return not never(lambda attack: attack.distance > length)

    seen = set(filter(runs, DIRECTIONS))
    reach = max((attack.distance for attack in made), default=0) if passes(1) else 1
    sides = {side for attack in made for side in sides_of(attack.rows, attack.square)}
    ways = ", or ".join(way for way, step in zip(WAYS, DIRECTIONS) if step not in seen)
    far = "1 square" if reach == 1 else f"{reach} squares"
    direction = Diagnosis(
        FEW_DIRECTIONS,
        f"Your attacks never run {ways}. Does your code walk and mark in all eight directions?",
        "slip" if len(seen) > 6 else "misconception" if len(seen) > 3 else "missed_idea",
    )
    distance = Diagnosis(
        FIXED_DISTANCE,
        f"Your attacks never run more than {far}. What alone should end an attack?",
        "slip" if reach > 3 else "missed_idea",
    )
    excuses: dict[Diagnosis, Excuse] = {
        direction: lambda attack: attack.direction not in seen,
        distance: lambda attack: attack.distance > reach,
        SWAPPED: lambda attack: is_lopsided and is_oblong(attack.rows),
        WHOLE_EDGE: lambda attack: bool(sides_of(attack.rows, attack.square) - sides),
        **EXCUSES,
    }
    # A reason that fits every attack explains none, as with walls on boards that all have some.
    return {d: excuse for d, excuse in excuses.items() if not (made and all(map(excuse, made)))}


WHOLE_EDGE = Diagnosis(
    "an edge is left out",
    "You never mark one edge of the board. Do your bounds take in the first and the last row and "
    "column?",
    "slip",
)
EXCUSES: dict[Diagnosis, Excuse] = {
    Diagnosis(
        "some queens do not attack",
        "Does every queen get her full turn?",
        "slip",
    ): lambda attack: queens_on(attack.rows) > 1,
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
        "attacks stop short of an edge",
        "Do your bounds take in the first and the last row and column?",
        "slip",
    ): lambda attack: bool(sides_of(attack.rows, attack.square)),
    Diagnosis(
        "queens on an edge are left out",
        "When you look for queens, do you visit the first and the last row and column?",
        "slip",
    ): lambda attack: bool(sides_of(attack.rows, attack.queen)),
    Diagnosis(
        "a wall stops too much",
        "Does a wall end only the attack that runs into it?",
        "misconception",
    ): lambda attack: "#" in "".join(attack.rows),
}
# What can be said of the code, if one of those reasons accounts for every square that it misses.
IF_THE_ONLY_REASON = {
    "some queens do not attack": "With one queen you miss nothing.",
    "attacks stop short of an edge": "You miss squares only on the edge.",
    "a wall stops too much": "Without walls you miss nothing.",
}


def hint_on(reason: Diagnosis, fits_all: bool, is_never_broken: bool) -> str:
    """A reason that only fits what other reasons have left may be chance, and gets no hint."""
    if fits_all:
        return f"{IF_THE_ONLY_REASON.get(reason.label, '')} {reason.hint}".strip()
    return reason.hint if is_never_broken else ""
