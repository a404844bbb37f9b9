"""What came of one call to a student's code, in plain values."""

import io
import linecache
import traceback
from typing import NamedTuple

from .steps import OutOfSteps

OUT_OF_MEMORY = "went past the memory limit"
OUTCOME_KINDS = {"value", "none", "other", "unstarted", "error", "limit", "unfinished"}


class Outcome(NamedTuple):
    kind: str  # one of OUTCOME_KINDS
    value: tuple[str, ...] = ()  # the result, as lines of text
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


def raised(error: BaseException, helpers: tuple[str, ...] = ()) -> Outcome:
    """`helpers` are handed-out functions, whose lines are not the student's."""
    line, function = "", ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if frame.f_globals.get("__name__") == "__main__" and code.co_name not in helpers:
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
