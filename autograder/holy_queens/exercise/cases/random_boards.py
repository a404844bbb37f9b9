"""Random boards from a seed."""

import random
from collections.abc import Sequence
from typing import TypeVar

from holy_queens.puzzle.rules import Rows, attackers, squares_of, with_symbol

T = TypeVar("T")


def open_board(height: int, width: int) -> Rows:
    return ("." * width,) * height


class Dice:
    """Uses `random()` alone, the one draw that Python keeps the same in every version."""

    def __init__(self, seed: str) -> None:
        self.draw = random.Random(seed).random

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.draw() * len(choices))]

    def shuffled(self, choices: Sequence[T]) -> list[T]:
        return sorted(choices, key=lambda _: self.draw())

    def board(
        self, shape: tuple[int, int], walls: float = 0, stars: float = 0, queens: int = 0
    ) -> Rows:
        """Rolls a board with these shares of walls and stars, and up to so many peaceful queens."""

        def symbol() -> str:
            roll = self.draw()
            return "#" if roll < walls else "*" if roll < walls + stars else "."

        rows = tuple("".join(symbol() for _ in range(shape[1])) for _ in range(shape[0]))
        for square in self.shuffled(squares_of(rows, ".")):
            if queens and not attackers(rows, square):
                rows, queens = with_symbol(rows, [square], "Q"), queens - 1
        return rows
