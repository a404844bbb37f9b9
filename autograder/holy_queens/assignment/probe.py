"""Trying further boards on an answer that has been judged."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from holy_queens.grader.judge.session import UNLIMITED, Session
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.process import StudentError
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.rules import rows_of
from holy_queens.puzzle.solver import solve

from .calls import CLASS_NAME, Call
from .faults import Case

SURVEY_SECONDS = 2.0


class Diagnosis(NamedTuple):
    label: str
    hint: str


def solved(call: Call) -> Case:
    if call.method == "propagate":
        return Case(call, propagated(call.given))
    board = solve(call.given, call.target, progress=False)
    return Case(call, None if board is None else rows_of(board))


def is_same(a: Trial, b: Trial) -> bool:
    """Whether two trials show one kind of fault."""

    def signature(trial: Trial) -> tuple[str, str]:
        detail = "" if trial.kind == "unstarted" else trial.outcome.detail
        return trial.kind, detail.split(":")[0].split("(")[0]

    return signature(a) == signature(b)


class Probe:
    def __init__(self, session: Session) -> None:
        self.session = session

    def trial(self, case: Case, share: float = 0.06) -> Trial:
        session = self.session
        session.allow(UNLIMITED, session.full.times(share))
        try:
            outcome = session.attempt(session.number_of(CLASS_NAME), case.call)
        except (LimitHit, StudentError):
            outcome = Outcome("unfinished")
        if not (session.running and session.running.alive):
            outcome = Outcome("unfinished")  # under a probe's short limit, this proves nothing
        return case.tried(outcome)

    def find(self, case: Case, share: float = 0.06) -> Trial | None:
        trial = self.trial(case, share)
        return trial if trial.fault else None

    def find_afresh(self, case: Case, earlier: tuple[Call, ...] = ()) -> Trial | None:
        """In a new process, as after a restart of the student's kernel."""
        self.session.stop()
        for call in earlier:
            self.trial(Case(call, call.given), share=0.3)
        trial = self.find(case, share=0.3)
        return trial._replace(earlier=earlier) if trial else None

    def survey(self, cases: Iterable[Case]) -> list[Trial]:
        """A trial of every case, or none at all: a pattern in part of them could mislead."""
        trials, deadline = [], time.monotonic() + SURVEY_SECONDS
        for case in cases:
            trials.append(self.trial(case))
            if trials[-1].outcome.kind == "unfinished" or time.monotonic() > deadline:
                return []
        return trials
