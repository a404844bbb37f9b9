"""Stopping a student's call after some seconds, and finding the loop that it was in."""

import _thread
import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any

from holy_queens.grader.calls.rewriting import is_students
from holy_queens.grader.calls.tracing import LAST_STRETCH, Tracer, trace_running


class Deadline(Tracer):
    """The code runs at full speed until its time is up, and only then is traced for a moment."""

    def __init__(self, seconds: float) -> None:
        super().__init__(2 * LAST_STRETCH)
        self.seconds = seconds

    def tracing(self, on_call: Any, on_line: Any) -> "contextlib.AbstractContextManager[None]":
        # Only the main thread gets signals, and Python in a browser has no second one to send them.
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and sys.platform not in ("emscripten", "wasi"):
            return self.after_an_alarm(on_call, on_line)
        end = time.monotonic() + self.seconds

        def look_at_the_clock(frame: FrameType, event: str, arg: Any) -> Any:
            if not is_students(frame.f_globals):
                return None
            if time.monotonic() < end:
                return look_at_the_clock
            trace_running(frame, on_call, on_line)
            return on_line

        return super().tracing(look_at_the_clock, on_line)

    @contextlib.contextmanager
    def after_an_alarm(self, on_call: Any, on_line: Any) -> Iterator[None]:
        is_done = threading.Event()

        def ring() -> None:
            """Again and again, since a bare `except:` can shake the tracer off."""
            is_done.wait(self.seconds)
            while not is_done.is_set():
                _thread.interrupt_main(signal.SIGABRT)
                is_done.wait(0.1)

        # No real signal is sent. Every platform has this one, and Jupyter does not use it.
        before = signal.signal(
            signal.SIGABRT, lambda _, frame: trace_running(frame, on_call, on_line)
        )
        alarm = threading.Thread(target=ring, daemon=True)
        alarm.start()
        try:
            yield
        finally:
            is_done.set()
            alarm.join()
            signal.signal(signal.SIGABRT, signal.SIG_DFL if before is None else before)
