"""One answer under test: its process, started anew whenever a limit ends it, and its time."""

import math
from collections.abc import Callable
from typing import Any

from holy_queens.assignment.calls import OUT_OF_MEMORY, Call, Outcome
from holy_queens.assignment.faults import Case
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.process import TAMPERED, StudentError, StudentProcess
from holy_queens.grader.sandbox.steps import seconds_for
from holy_queens.grader.sandbox.watchdog import Allowance

from .loading import Loader

# Code that has run out of time once shares this much more, so that one loop cannot cost the full
# limit at every check. All are shares of a check's time.
SPARE, MOST_SHARE, LEAST_SHARE = 0.62, 0.25, 0.022
HURRIED_SHARE = 0.06
UNLIMITED = Allowance(math.inf, math.inf)


class StartOver(BaseException):
    """Something went wrong in a hurry. Only a run of one call at a time says what."""


class Session:
    def __init__(self, loader: Loader) -> None:
        self.loader, self.full = loader, loader.full
        self.hurried = True  # whether a check may send all of its calls in one request
        self.running: StudentProcess | None = None
        self.names: dict[str, Any] = {}  # looked up in this process, as packed values
        self.history: list[Call] = []  # of this process
        self.for_check = self.for_call = self.full
        self.spare, self.overruns = SPARE, 0
        self.seconds = 0.0

    @property
    def process(self) -> StudentProcess:
        return self.running if self.running and self.running.alive else self.start()

    def start(self) -> StudentProcess:
        self.stop()
        self.running, self.names, self.history = self.loader.load(), {}, []
        self.running.watchdog.allow("check", self.for_check)
        return self.running

    def stop(self) -> None:
        if self.running:
            self.running.stop()
            self.seconds += self.running.seconds
            self.running = None

    def begin_check(self, checks_after: int) -> None:
        share = min(MOST_SHARE, max(LEAST_SHARE, self.spare - LEAST_SHARE * checks_after))
        self.allow(self.full, self.full.times(share if self.overruns else 1))

    def allow(self, for_check: Allowance, for_call: Allowance) -> None:
        self.for_check, self.for_call = for_check, for_call
        if self.running:
            self.running.watchdog.allow("check", for_check)

    def ask(self, request: str, *arguments: object) -> Any:
        try:
            return self.process.ask(self.for_call, request, *arguments)
        except LimitHit as hit:
            if hit.overrun:
                self.spare -= self.for_call.cpu / self.full.cpu if self.overruns else 0
                self.overruns += 1
            raise

    def look_up(self, name: str) -> Any:
        if not (self.running and self.running.alive and name in self.names):
            self.names[name] = self.ask("look_up", name)
        return self.names[name]

    def number_of(self, name: str) -> int:
        """Where the student's process keeps the object of that name."""
        match self.look_up(name):
            case ["object", int(number)]:
                return number
        raise LimitHit(f"does not make {name} a class or a function")

    def attempt(self, number: int, call: Call) -> Outcome:
        process = self.process
        self.history.append(call)
        try:
            sent = self.on_budget(number, call) if call.steps else self.ask("attempt", number, call)
            outcome = process.as_outcome(sent, shape_of(call))
        except LimitHit as hit:
            excused = call.steps and hit.overrun
            return Outcome("unfinished") if excused else Outcome("limit", detail=str(hit))
        except StudentError as error:
            outcome = error.outcome
        if outcome.kind == "unfinished" and not call.steps:
            outcome = Outcome("limit", detail=TAMPERED)
        if outcome.kind == "unfinished" or outcome.detail in (OUT_OF_MEMORY, TAMPERED):
            process.stop()
        return outcome

    def pass_at_once(
        self, number: int, cases: list[Case], is_right: Callable[[Case, Outcome], bool]
    ) -> bool:
        """The same calls in the same order as one by one, so a pass here is a pass there."""
        process, calls = self.process, [case.call for case in cases]
        try:
            sent = process.ask(self.full.times(HURRIED_SHARE), "attempt_each", number, calls)
            for case, (kind, rows) in zip(cases, sent, strict=True):
                outcome = process.as_outcome([kind, rows, "", "", "", 0], shape_of(case.call))
                if kind == "unfinished" or not is_right(case, outcome):
                    raise StartOver
        except (LimitHit, StudentError, ValueError, TypeError):
            raise StartOver from None
        self.history += calls
        return True

    def on_budget(self, number: int, call: Call) -> Any:
        """The call stops itself after its steps. Time is only a backstop, and no overrun."""
        self.process.watchdog.allow("check", UNLIMITED)
        backstop = Allowance(seconds_for(call.steps) + 2, self.for_call.wait)
        return self.process.ask(backstop, "attempt", number, call)


def shape_of(call: Call) -> tuple[int, int]:
    return len(call.given), len(call.given[0])
