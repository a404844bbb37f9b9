"""The time limit and the progress line of one piece of work."""

import math
import sys
import time

import numpy as np

from holy_queens.puzzle.rules import InputError

from .puzzle import Puzzle

QUIET_SECONDS = 2.0


class TimeLimitError(TimeoutError):
    """The work ran out of time. `best` is the legal board with the most queens found so far."""

    def __init__(self, message: str, best: np.ndarray | None = None) -> None:
        super().__init__(message)
        self.best = best

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"TimeLimitError: {self}"]


class Clock:
    def __init__(self, puzzle: Puzzle, time_limit: float | None, progress: bool) -> None:
        if time_limit is not None and not time_limit >= 0:
            raise InputError(f"time_limit is a number of seconds, or None, not {time_limit!r}.")
        self.puzzle, self.progress = puzzle, progress
        self.limit = math.inf if time_limit is None else time_limit
        self.best: list[int] = []
        self.line = ""
        self.restart()

    def restart(self) -> None:
        self.start = time.monotonic()
        self.next_report = QUIET_SECONDS

    def offer(self, squares: list[int]) -> None:
        if len(squares) > len(self.best):
            self.best = list(squares)

    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def tick(self) -> None:
        elapsed, queens = self.elapsed(), self.puzzle.given + len(self.best)
        if elapsed > self.limit:
            raise TimeLimitError(
                f"No exact answer within {self.limit:g} s. The best board so far has {queens} "
                "queens. Allow more time to go on.",
                self.puzzle.with_queens(self.best),
            )
        if self.progress and elapsed > self.next_report:
            self.next_report = elapsed + 1
            self.line = f"Working: {elapsed:.0f} s, best board so far has {queens} queens"
            print("\r" + self.line, end="", file=sys.stderr, flush=True)

    def clear_line(self) -> None:
        if self.line:
            print("\r" + " " * len(self.line) + "\r", end="", file=sys.stderr, flush=True)
            self.line = ""

    def __enter__(self) -> "Clock":
        return self

    def __exit__(self, *error: object) -> None:
        self.clear_line()
