"""Calling a method of a student's class. This runs beside their code, so it holds no answer."""

from typing import Any, NamedTuple

import numpy as np

from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.rules import Rows, rows_of

CLASS_NAME = "HolyQueens"
TOOLKIT = "_holy_queens_toolkit"  # the name under which a handout carries its pictures and checks


class Call(NamedTuple):
    """A call on a new instance. `propagate` gives its board, and any other method its result."""

    method: str
    given: Rows
    target: int = 0  # the argument of any method but `propagate`
    ints: bool = False  # whether the array holds ints rather than floats
    steps: int = 0  # if set, the call is stopped after about this many steps

    def __str__(self) -> str:
        return "propagate()" if self.method == "propagate" else f"{self.method}({self.target})"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.given), len(self.given[0])

    @property
    def helpers(self) -> tuple[str, ...]:
        return ("read_board", "show_board")

    def perform(self, answer: Any) -> Outcome:
        board = read_board(self.given)
        puzzle = answer(board.astype(int) if self.ints else board)
        if self.method == "propagate":
            puzzle.propagate()
            return returned(puzzle.board, self.shape)
        return returned(getattr(puzzle, self.method)(self.target), self.shape)

    def could_give(self, value: tuple[str, ...]) -> bool:
        height, width = self.shape
        is_whole = len(value) == height and set(map(len, value)) == {width}
        return is_whole and not "".join(value).strip(".Q*#?")


def returned(value: Any, shape: tuple[int, ...]) -> Outcome:
    if value is None:
        return Outcome("none")
    if issubclass(type(value), np.ndarray):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return Outcome("other", detail="an array that does not hold plain numbers")
        if array.shape != shape:
            return Outcome("other", detail=f"an array of shape {array.shape}")
        return Outcome("value", rows_of(array))
    if type(value) is bool or (type(value) in (list, tuple) and not value):
        return Outcome("other", detail=repr(value))
    return Outcome("other", detail=f"an object of type {type(value).__name__:.60}")
