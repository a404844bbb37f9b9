"""Stopping a student's call after some seconds, and finding the loop that it was in."""

import _thread
import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any

from holy_queens.grader.sandbox.steps import LAST_STRETCH, StepBudget, trace_running


class Deadline(StepBudget):
    """The code runs at full speed until its time is up, and only then is traced for a moment."""

    def __init__(self, seconds: float) -> None:
        super().__init__(2 * LAST_STRETCH)
        self.seconds = seconds

    @contextlib.contextmanager
    def tracing(self, on_call: Any, on_line: Any) -> Iterator[None]:
        is_done = threading.Event()

        def ring() -> None:
            """Again and again, since a bare `except:` can shake the tracer off."""
            is_done.wait(self.seconds)
            while not is_done.is_set():
                _thread.interrupt_main(signal.SIGABRT)
                is_done.wait(0.1)

        if threading.current_thread() is not threading.main_thread():  # which alone gets signals
            yield
            return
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
