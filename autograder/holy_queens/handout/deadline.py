"""Stopping a student's call after some seconds, and finding the loop that it was in."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

from holy_queens.grader.sandbox.steps import LAST_STRETCH, StepBudget, is_students


class Deadline(StepBudget):
    """The code runs at full speed until its time is up, and only then is traced for a moment."""

    def __init__(self, seconds: float) -> None:
        super().__init__(2 * LAST_STRETCH)
        self.seconds = seconds

    @contextlib.contextmanager
    def tracing(self, on_call: Any, on_line: Any) -> Iterator[None]:
        def start_tracing(number: int, frame: "FrameType | None") -> None:
            sys.settrace(on_call)
            while frame and frame.f_code is not StepBudget.run.__code__:
                if is_students(frame.f_globals):
                    frame.f_trace = on_line
                frame = frame.f_back

        if threading.current_thread() is not threading.main_thread():  # which alone gets signals
            yield
            return
        # No real signal is sent. Every platform has this one, and Jupyter does not use it.
        before = signal.signal(signal.SIGABRT, start_tracing)
        timer = threading.Timer(self.seconds, _thread.interrupt_main, [signal.SIGABRT])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            signal.signal(signal.SIGABRT, signal.SIG_DFL if before is None else before)
