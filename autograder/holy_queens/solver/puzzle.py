"""A checked board, split into the wall-free segments that each hold at most one queen."""

from functools import cached_property
from typing import Any

import numpy as np

from holy_queens.puzzle.board import EMPTY, FORBIDDEN, QUEEN, WALL
from holy_queens.puzzle.rules import InputError, as_array, name_square

MOST_SQUARES, MOST_OPEN_SQUARES = 10_000, 1_000_000
Segment = list[int]  # squares, numbered along the rows


class Puzzle:
    def __init__(self, board: Any) -> None:
        self.board = checked(board)
        self.height, self.width = self.board.shape
        self.values: list[float] = self.board.ravel().tolist()
        self.given = self.values.count(QUEEN)
        self.is_open = not any(self.values)
        if self.board.size > (MOST_OPEN_SQUARES if self.is_open else MOST_SQUARES):
            raise InputError(
                f"This board has {self.board.size:,} squares. The solver takes up to "
                f"{MOST_SQUARES:,}, or {MOST_OPEN_SQUARES:,} if all are empty."
            )
        self.attacked: set[int] = set()
        if self.given:
            self._mark_attacks()

    @cached_property
    def _lines(self) -> list[list[Segment]]:
        """For each of the four directions, the runs of empty squares and queens between walls."""
        values, width, size = self.values, self.width, len(self.values)
        directions = []
        for step, across in ((1, 1), (width, 0), (width + 1, 1), (width - 1, -1)):
            runs: list[Segment] = []
            run_at: list[Segment | None] = [None] * size
            edge = {1: 0, 0: -1, -1: width - 1}[across]
            for square, value in enumerate(values):
                if value == WALL:
                    continue
                inside = square >= step and square % width != edge
                run = run_at[square - step] if inside else None
                if run is None:
                    runs.append(run := [])
                run_at[square] = run
                if value != FORBIDDEN:
                    run.append(square)
            directions.append([run for run in runs if run])
        return directions

    def _mark_attacks(self) -> None:
        for runs in self._lines:
            for run in runs:
                queens = [square for square in run if self.values[square] != EMPTY]
                if len(queens) > 1:
                    a, b = (name_square(divmod(q, self.width)) for q in queens[:2])
                    raise InputError(f"The queens at {a} and {b} attack each other. Remove one.")
                if queens:
                    self.attacked.update(run)

    @cached_property
    def segments(self) -> list[list[Segment]]:
        """For each direction, the segments of the squares where a queen may still go."""
        if not self.attacked:
            return self._lines
        return [
            [free for run in runs if (free := [s for s in run if s not in self.attacked])]
            for runs in self._lines
        ]

    def with_queens(self, squares: list[int]) -> np.ndarray:
        board = self.board.copy()
        board.flat[squares] = QUEEN
        return board


def checked(board: Any) -> np.ndarray:
    board = (board.split() or [""]) if isinstance(board, str) else board
    array = np.array(as_array(board), order="C")
    if array.dtype.kind not in "iuf":
        raise InputError("A board is a two-dimensional array of numbers, or a list of text rows.")
    if unknown := set(values := array.ravel().tolist()) - {0, 1, 2, 3}:
        square = next(i for i, value in enumerate(values) if value in unknown)
        r, c = divmod(square, array.shape[1])
        raise InputError(
            f"Row {r}, column {c} holds {values[square]}. Use EMPTY, QUEEN, FORBIDDEN or WALL."
        )
    return array
