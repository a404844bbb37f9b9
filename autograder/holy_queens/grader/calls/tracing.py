"""Following a student's code line by line: for the mender, the replay and the notebook's timer.

It tells which lines ran and which loop never ends, and makes the code four times slower. The
mender's budgets are in these lines. Counting them as `steps.py` does would move some scores.
"""

import collections
import contextlib
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .rewriting import is_students
from .steps import OutOfSteps

MOST_UNFINISHED = 5  # traced calls that run out of steps, after which the others are not made
LAST_STRETCH = 5000  # the lines before a stop, in which we look for the loop that never ends


class Tracer:
    """Traces the student's own lines. `watch` sees their calls and returns."""

    def __init__(
        self, steps: int, watch: "Callable[[FrameType, str, Any], None] | None" = None
    ) -> None:
        self.left, self.watch = steps, watch
        self.spent = False
        self.lines: set[int] = set()  # those that ran
        self.loop: tuple[Any, ...] = ()

    def tracing(self, on_call: Any, on_line: Any) -> "contextlib.AbstractContextManager[None]":
        sys.settrace(on_call)
        return contextlib.nullcontext()

    def run(self, work: Callable[[], Any]) -> Any:
        """Gives the result of `work`. Raises OutOfSteps instead, even if `work` catches it."""
        left, watch, stretch = self.left, self.watch, min(LAST_STRETCH, self.left // 2)
        visits: dict[FrameType, collections.Counter[int]] = collections.defaultdict(
            collections.Counter
        )
        note_line = self.lines.add

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal left
            left -= 1
            note_line(frame.f_lineno)
            if left < stretch:
                visits[frame][frame.f_lineno] += 1
                if left <= 0 and event == "line":  # an `except` line is outside its own `try`
                    stop(frame)
            return on_line

        def on_event(frame: FrameType, event: str, arg: Any) -> Any:
            on_line(frame, event, arg)
            if watch:
                try:
                    watch(frame, event, arg)
                except OutOfSteps:
                    stop(frame)
            return on_event

        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            if not is_students(frame.f_globals):
                return None
            return on_event(frame, event, arg) if watch else on_line(frame, event, arg)

        def stop(frame: FrameType) -> None:
            nonlocal left
            if not self.spent:
                self.loop = outermost_loop(frame, visits)
            left, self.spent = 0, True
            sys.setprofile(rearm)
            raise OutOfSteps

        def rearm(frame: FrameType, event: str, arg: Any) -> None:
            # Python drops a tracer that raises, and a bare `except:` would then run free.
            if is_students(frame.f_globals):
                trace_running(frame, on_call, on_line)

        tracer, profiler = sys.gettrace(), sys.getprofile()
        try:
            with self.tracing(on_call, on_line):
                return work()
        finally:
            sys.setprofile(profiler)
            sys.settrace(tracer)
            self.left = max(left, 0)
            if self.spent:
                raise OutOfSteps(*self.loop)


def trace_running(frame: "FrameType | None", on_call: Any, on_line: Any) -> None:
    """Starts tracing in the middle of a call."""
    sys.settrace(on_call)
    while frame and frame.f_code is not Tracer.run.__code__:
        if is_students(frame.f_globals):
            frame.f_trace = on_line
        frame = frame.f_back


def outermost_loop(
    frame: "FrameType | None", visits: "dict[FrameType, collections.Counter[int]]"
) -> tuple[Any, ...]:
    """Finds the top line that kept coming back, in the outermost running function with one."""
    loop: tuple[Any, ...] = ()
    while frame:
        if repeated := [
            line for line, count in visits.get(frame, {}).items() if line and count > 3
        ]:
            loop = (frame.f_code.co_filename, min(repeated))
        frame = frame.f_back
    return loop
