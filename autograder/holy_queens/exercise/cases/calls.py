"""Calling a method of a student's class. This runs beside their code, so it holds no answer."""

import math
from typing import Any, NamedTuple

import numpy as np

from holy_queens.grader.calls.outcome import Outcome, raised
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.rules import Rows, queens_on, rows_of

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
    def to_add(self) -> int:
        return self.target - queens_on(self.given)

    @property
    def usual_steps(self) -> int:
        """Allows a look in all directions from every square, at each board that a search visits."""
        height, width = self.shape
        one_board = 1500 + 30 * height * width * (height + width)
        if self.method == "propagate":
            return one_board
        empty = "".join(self.given).count(".")
        visits = math.perm(empty + 1, min(empty, max(0, self.to_add)))
        return min(one_board * (1 + min(visits, 60)), 400_000)

    @property
    def helpers(self) -> tuple[str, ...]:
        return ("read_board", "show_board")

    def perform(self, answer: Any) -> Outcome:
        board = read_board(self.given)
        puzzle = answer(board.astype(int) if self.ints else board)
        if self.method != "propagate":
            result = getattr(puzzle, self.method)(self.target)
            if result is True:  # the board that it found may still be its own
                return Outcome("other", board_inside(puzzle, self.shape), "truth", "True")
            return returned(result, self.shape)
        try:
            result = puzzle.propagate()
        except Exception as error:
            return raised(error, self.helpers)._replace(elsewhere=board_inside(puzzle, self.shape))
        outcome = returned(puzzle.board, self.shape)
        if outcome.value == tuple(self.given) and result is not None:
            return outcome._replace(elsewhere=returned(result, self.shape).value)
        return outcome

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
    if value is False or (type(value) in (list, tuple) and not value):
        return Outcome("other", cause="empty", detail=repr(value))
    detail = f"an object of type {type(value).__name__:.60}"
    return Outcome("other", board_inside(value, shape), detail=detail)


def board_inside(value: Any, shape: tuple[int, ...]) -> Rows:
    """Finds the board that a puzzle or a list holds. It tells a slip of form from a wrong board."""
    inside = value if type(value) in (list, tuple) else getattr(value, "board", None)
    try:
        array = np.array(inside, dtype=float)
    except (TypeError, ValueError):
        return ()
    return rows_of(array) if array.shape == shape else ()
