"""One answer under test, and its process, which is started anew whenever a limit ends it."""

import math

from holy_queens.grader.kernel.process import StudentProcess
from holy_queens.grader.sandbox.watchdog import Allowance

from .loading import Loader

UNLIMITED = Allowance(math.inf, math.inf)


class Session:
    def __init__(self, loader: Loader) -> None:
        self.loader, self.full = loader, loader.full
        self.running: StudentProcess | None = None
        self.for_check = self.for_call = self.full
        self.seconds = 0.0  # of CPU, in the processes that have been stopped

    @property
    def is_running(self) -> bool:
        return bool(self.running and self.running.alive)

    @property
    def process(self) -> StudentProcess:
        return self.running if self.running and self.is_running else self.start()

    def start(self) -> StudentProcess:
        self.stop()
        self.running = self.loader.load()
        self.running.watchdog.allow("check", self.for_check)
        return self.running

    def stop(self) -> None:
        if self.running:
            self.running.stop()
            self.seconds += self.running.seconds
            self.running = None

    def allow(self, for_check: Allowance, for_call: Allowance) -> None:
        self.for_check, self.for_call = for_check, for_call
        if self.running:
            self.running.watchdog.allow("check", for_check)
