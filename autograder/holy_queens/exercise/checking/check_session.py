"""Sending the calls of our checks to an answer's process, each within its share of the time."""

import builtins
from collections.abc import Sequence
from typing import Any

from holy_queens.grader.calls.outcome import LIMITS, Outcome, past_limit
from holy_queens.grader.calls.steps import seconds_for
from holy_queens.grader.calls.trial import AnyCall, AnyCase
from holy_queens.grader.kernel.process import StudentError, StudentProcess
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.loading import Loader
from holy_queens.grader.repair.session import UNLIMITED, Session
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.watchdog import OPTIONAL_SHARE, Allowance


class BatchFailed(BaseException):
    """Something went wrong in a batch of calls. Only a run of one call at a time says what."""


def share_after_timeouts(timeouts: int, checks: int) -> float:
    """Gives each call's share of the time limit, so that hangs cost under two limits in all.

    The first timeout uses one limit. Half of the second is divided evenly among the checks, so
    that each still gets a turn. The other half is handed out as 1/4, 1/8, 1/16 and so on.
    """
    return 0.5 / checks + 0.5 ** (timeouts + 1) if timeouts else 1


class CheckSession(Session):
    def __init__(self, loader: Loader, step_limit: int = 0) -> None:
        """With a `step_limit`, a call that takes more steps counts as endless."""
        super().__init__(loader)
        self.step_limit, self.name = step_limit, loader.answer.name
        self.batched = True  # whether a check may send all of its calls in one request
        self.history: list[AnyCall] = []  # of this process
        self.calls_of_check: list[AnyCall] = []
        self.timeouts = 0

    def start(self) -> StudentProcess:
        self.history = []
        return super().start()

    def begin_check(self, checks: int) -> None:
        """`checks` is the number of graded cells in the master."""
        self.calls_of_check = []
        self.allow(self.full, self.full.times(share_after_timeouts(self.timeouts, checks)))

    def ask(self, request: str, *arguments: object) -> Any:
        try:
            return self.process.ask(self.for_call, request, *arguments)
        except LimitHit as hit:
            if hit.is_timeout:
                self.timeouts += 1
            raise

    def attempt(self, call: AnyCall) -> Outcome:
        outcome = self.send(self.limited(call))
        if outcome.kind == "unfinished" and not call.steps:
            return past_limit("endless")
        return self.fit_to_show(outcome)

    def limited(self, call: AnyCall) -> AnyCall:
        return call if call.steps else call._replace(steps=self.step_limit)

    def fit_to_show(self, outcome: Outcome) -> Outcome:
        answer = self.loader.answer
        return redacted(outcome, answer) if answer.as_handed_in else outcome

    def send(self, call: AnyCall) -> Outcome:
        process = self.process
        self.history.append(call)
        try:
            sent = self.on_budget(call) if call.steps else self.ask("attempt", self.name, call)
            outcome = process.as_outcome(sent, call)
        except LimitHit as hit:
            if call.steps and hit.is_timeout:
                return Outcome("unfinished")
            return hit.outcome
        except StudentError as error:
            outcome = error.outcome
        if outcome.kind == "unfinished" and not call.steps:
            outcome = past_limit("tampering")
        if outcome.kind == "unfinished" or outcome.cause in ("memory", "tampering"):
            process.stop()
        return outcome

    def run_batch(self, cases: Sequence[AnyCase]) -> None:
        """Sends the calls at once and in their order, so a pass here is a pass one by one."""
        process, calls = self.process, [self.limited(case.call) for case in cases]
        try:
            sent = process.ask(self.full.times(OPTIONAL_SHARE), "attempt_each", self.name, calls)
            for case, fields in zip(cases, sent, strict=True):
                outcome = process.as_outcome(fields, case.call)
                if outcome.kind == "unfinished" or case.fault_in(outcome):
                    raise BatchFailed
        except (LimitHit, StudentError, ValueError, TypeError):
            raise BatchFailed from None
        self.history += calls

    def on_budget(self, call: AnyCall) -> Any:
        """The call stops itself after its steps. The clock only catches code that cannot."""
        self.process.watchdog.allow("check", UNLIMITED)
        backstop = Allowance(2 * seconds_for(call.steps), self.for_call.wait)
        return self.process.ask(backstop, "attempt", self.name, call)


OWN_WORDS = {"", "False", "True", "[]", "()", *LIMITS.values()}
OWN_CAUSES = {*dir(builtins), *LIMITS, "cpu", "wait", "empty"}
IN_GENERAL = {"error": "an error", "limit": "was stopped", "other": "another kind of value"}


def redacted(outcome: Outcome, answer: Answer) -> Outcome:
    """Takes out all text that the run made, which could pass on the right code that it held."""
    line, code, *_ = answer.place_of(outcome.line, outcome.code) or (0, "")
    cause, detail = outcome.cause if outcome.cause in OWN_CAUSES else "", outcome.detail
    if outcome.kind == "error" and cause:
        detail = cause
    elif detail not in OWN_WORDS:
        detail = IN_GENERAL.get(outcome.kind, "")
    return outcome._replace(cause=cause, detail=detail, line=line, code=code, printed="")
