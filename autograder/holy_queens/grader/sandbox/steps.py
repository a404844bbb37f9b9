"""Stopping code after a number of lines, which is the same on a fast machine and a slow one."""

import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any


class OutOfSteps(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""


def seconds_for(steps: int) -> float:
    """CPU time that only very heavy lines reach before they have used up their steps."""
    return 1.5 + steps / 1e6


class StepBudget:
    def __init__(self, steps: int, watch: "Callable[[FrameType], None] | None" = None) -> None:
        self.left = steps
        self.spent = False
        self.watch = watch

    def run(self, work: Callable[[], Any]) -> Any:
        """The result of `work`. Raises OutOfSteps instead, even if `work` catches it."""
        left, watch = self.left, self.watch
        deadline = time.process_time() + seconds_for(left)

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal left
            left -= 1
            if not left & 1023 and (left <= 0 or time.process_time() > deadline):
                stop()
            return on_line

        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            if str(frame.f_globals.get("__name__")).startswith("holy_queens"):
                return None
            if self.spent:
                stop()
            if watch:
                try:
                    watch(frame)
                except OutOfSteps:
                    stop()
            return on_line

        def stop() -> None:
            nonlocal left
            left, self.spent = 1, True
            sys.setprofile(rearm)
            raise OutOfSteps

        def rearm(frame: FrameType, event: str, arg: Any) -> None:
            # Python drops a tracer that raises, and a bare `except:` would then run free.
            if frame.f_globals.get("__name__") == "__main__":
                sys.settrace(on_call)
                frame.f_trace = on_line

        tracer, profiler = sys.gettrace(), sys.getprofile()
        sys.settrace(on_call)
        try:
            return work()
        finally:
            sys.setprofile(profiler)
            sys.settrace(tracer)
            self.left = 0 if self.spent else max(left, 0)
            if self.spent:
                raise OutOfSteps
