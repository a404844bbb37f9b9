"""Calling a method of a student's class. This runs beside their code, so it holds no answer."""

import math
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.steps import is_students
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.rules import Rows, Square, queens_on, rows_of

CLASS_NAME = "HolyQueens"
TOOLKIT = "_holy_queens_toolkit"  # the name under which a handout carries its pictures and checks


class Call(NamedTuple):
    """A call on a new instance. `propagate` gives its board, and any other method its result."""

    method: str
    given: Rows
    target: int = 0  # the argument of any method but `propagate`
    ints: bool = False  # whether the array holds ints rather than floats
    steps: int = 0  # if set, the call is stopped after about this many steps
    watched: "Square | None" = None  # the outcome names the last line to change this square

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
        """From a look in all directions from every square, at each board that a search visits."""
        height, width = self.shape
        one_board = 1500 + 30 * height * width * (height + width)
        if self.method == "propagate":
            return one_board
        empty = "".join(self.given).count(".")
        visits = math.perm(empty + 1, min(empty, max(0, self.to_add)))
        return min(one_board * (1 + min(visits, 60)), 400_000)

    @property
    def helpers(self) -> tuple[str, ...]:
        return ("read_board", "show_board", "substitute_propagate")

    def perform(self, answer: Any) -> Outcome:
        board = read_board(self.given)
        puzzle = answer(board.astype(int) if self.ints else board)
        if self.method != "propagate":
            return returned(getattr(puzzle, self.method)(self.target), self.shape)
        if self.watched:
            r, c = self.watched
            return line_that_changes(lambda: puzzle.board[r][c], puzzle.propagate)
        puzzle.propagate()
        return returned(puzzle.board, self.shape)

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
        return Outcome("other", cause="True" if value else "empty", detail=repr(value))
    detail = f"an object of type {type(value).__name__:.60}"
    return Outcome("other", board_inside(value, shape), detail=detail)


def board_inside(value: Any, shape: tuple[int, ...]) -> Rows:
    """The board that a puzzle or a list holds. It tells a slip of form from a wrong board."""
    inside = value if type(value) in (list, tuple) else getattr(value, "board", None)
    try:
        array = np.array(inside, dtype=float)
    except (TypeError, ValueError):
        return ()
    return rows_of(array) if array.shape == shape else ()


def line_that_changes(look: Callable[[], Any], work: Callable[[], Any]) -> Outcome:
    seen, running, writer = look(), ("", 0), ("", 0)

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal seen, running, writer
        if not is_students(frame.f_globals):
            return None
        if look() != seen:
            seen, writer = look(), running
        running = frame.f_code.co_filename, frame.f_lineno
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(None)
    return Outcome("none").at(*writer)
