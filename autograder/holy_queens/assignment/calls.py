"""Calling a student's method once, and describing what came of it in plain values."""

import contextlib
import io
import linecache
import traceback
from typing import Any, NamedTuple

import numpy as np

from holy_queens.grader.sandbox.steps import OutOfSteps, StepBudget
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.rules import Rows, rows_of

OUT_OF_MEMORY = "went past the memory limit"


class Call(NamedTuple):
    method: str
    given: Rows
    target: int = 0  # of `search`
    ints: bool = False  # whether the array holds ints rather than floats
    steps: int = 0  # if set, the call is stopped after about this many steps


class Outcome(NamedTuple):
    kind: str  # board, none, other, unstarted, error, limit or unfinished
    rows: Rows = ()
    detail: str = ""
    line: str = ""  # the student's line that raised
    printed: str = ""
    steps_left: int = 0


class KeptOutput(io.TextIOBase):
    """Stands in for stdout and stderr, and keeps only the start."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.text = ""

    def write(self, text: str) -> int:
        if self.room > 0:
            self.text += text[: self.room]
            self.room -= len(text)
            if self.room <= 0:
                self.text += "\n[the rest is cut]"
        return len(text)


def attempt(cls: Any, call: Call, keep: int = 2000, budget: "StepBudget | None" = None) -> Outcome:
    """Make the call on a new instance of the student's class."""
    if forward := getattr(type(cls), "forward_attempt", None):  # the grader's stand-in
        forwarded: Outcome = forward(cls, call)
        return forwarded
    board = read_board(call.given)

    def work() -> Any:
        puzzle = cls(board.astype(int) if call.ints else board)
        if call.method == "search":
            return puzzle.search(call.target)
        puzzle.propagate()
        return puzzle.board

    output, budget = KeptOutput(keep), budget or StepBudget(call.steps)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            outcome = returned(budget.run(work) if call.steps else work(), board.shape)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            outcome = raised(error)
    return outcome._replace(printed=output.text, steps_left=budget.left)


def returned(value: Any, shape: tuple[int, ...]) -> Outcome:
    if value is None:
        return Outcome("none")
    if issubclass(type(value), np.ndarray):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return Outcome("other", detail="an array that does not hold plain numbers")
        if array.shape != shape:
            return Outcome("other", detail=f"an array of shape {array.shape}")
        return Outcome("board", rows_of(array))
    if type(value) is bool or (type(value) in (list, tuple) and not value):
        return Outcome("other", detail=repr(value))
    return Outcome("other", detail=f"an object of type {type(value).__name__:.60}")


def raised(error: BaseException) -> Outcome:
    line, function = "", ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        theirs = frame.f_globals.get("__name__") == "__main__"
        if theirs and code.co_name not in ("read_board", "show_board"):
            text = linecache.getline(code.co_filename, number).strip()
            line, function = f"line {number}: {text:.200}", code.co_name
    if isinstance(error, OutOfSteps):
        return Outcome("unfinished")
    if isinstance(error, NotImplementedError):
        return Outcome("unstarted", detail=function, line=line)
    if isinstance(error, MemoryError):
        return Outcome("limit", detail=OUT_OF_MEMORY, line=line)
    if isinstance(error, RecursionError):
        return Outcome("limit", detail="went past Python's recursion limit", line=line)
    if isinstance(error, SystemExit):
        return Outcome("limit", detail="called exit()", line=line)
    if isinstance(error, EOFError):
        return Outcome("limit", detail="waited for input(), which nobody types", line=line)
    message = traceback.format_exception_only(type(error), error)[0].strip()
    return Outcome("error", detail=message[:300], line=line)
