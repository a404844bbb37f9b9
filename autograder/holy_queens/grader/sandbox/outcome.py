"""What came of one call to a student's code, in plain values."""

import collections
import dis
import io
import linecache
import re
import traceback
from typing import NamedTuple

from .steps import OutOfSteps, is_students

OUT_OF_MEMORY = "went past the memory limit"
TOO_DEEP = "went past Python's recursion limit"
ENDLESS = "ran on and on, and had to be stopped"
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


def name_line(file: str, number: int) -> str:
    return f"line {number}: {linecache.getline(file, number).strip():.200}"


def raised(error: BaseException, helpers: tuple[str, ...] = ()) -> Outcome:
    """`helpers` are functions of ours, whose lines are not the student's."""
    places = [
        (frame.f_code.co_filename, number, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if is_students(frame.f_globals) and frame.f_code.co_name not in helpers
    ]
    if isinstance(error, RecursionError):  # the call that repeats, not the one that came last
        places = [place for place, _ in collections.Counter(places).most_common(1)]
    line, function = (name_line(*places[-1][:2]), places[-1][2]) if places else ("", "")
    if isinstance(error, OutOfSteps):
        return Outcome("unfinished", line=name_line(*error.args) if error.args else "")
    if isinstance(error, NotImplementedError):
        return Outcome("unstarted", detail=function, line=line)
    if isinstance(error, MemoryError) and not is_raised_by_hand(error):
        return Outcome("limit", detail=OUT_OF_MEMORY, line=line)
    if isinstance(error, RecursionError):
        return Outcome("limit", detail=TOO_DEEP, line=line)
    if isinstance(error, SystemExit):
        return Outcome("limit", detail="called exit()", line=line)
    if isinstance(error, EOFError):
        return Outcome("limit", detail="waited for input(), which nobody types", line=line)
    message = traceback.format_exception_only(type(error), error)[0].strip()
    return Outcome("error", detail=without_addresses(message[:300]), line=line)


def is_raised_by_hand(error: BaseException) -> bool:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return False
    return trace.tb_frame.f_code.co_code[trace.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def without_addresses(text: str) -> str:
    """They differ from run to run."""
    return re.sub(" at 0x[0-9a-f]{6,16}>", ">", text) if "0x" in text else text
