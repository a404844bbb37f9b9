"""Making each graded cell's calls of our checks, against an answer in another process."""

from collections.abc import Sequence
from types import CodeType
from typing import Any

from holy_queens.exercise.cases.faults import CheckFailed
from holy_queens.exercise.cases.runners import Remote
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import AnyCall, AnyCase
from holy_queens.grader.course.master import Check
from holy_queens.grader.kernel.launcher import GraderFault
from holy_queens.grader.kernel.process import StudentError
from holy_queens.grader.results import Verdict
from holy_queens.grader.sandbox.limits import LimitHit

from .check_session import BatchFailed, CheckSession
from .script import Script


def judge(script: Script, session: CheckSession) -> dict[str, Verdict]:
    """Makes each check. Under a step limit it ends at the first failed trial, which is enough."""
    try:
        return run_script(script, session)
    except BatchFailed:
        session.start()
        session.batched = False
        return run_script(script, session)


def run_script(script: Script, session: CheckSession) -> dict[str, Verdict]:
    names, verdicts = {**script.names, session.name: Remote(Confined(session))}, {}
    for check, calls in script.calls.items():
        session.begin_check(len(script.calls))
        verdict = judge_cell(check, calls, names, session)
        verdicts[check.name] = verdict._replace(calls=tuple(session.calls_of_check))
        if verdict.trial and session.step_limit:
            break
        if verdict.message or session.timeouts:
            session.batched = False  # a later batch would most likely fail too
    return verdicts


def judge_cell(
    check: Check, calls: CodeType, names: dict[str, Any], session: CheckSession
) -> Verdict:
    try:
        exec(calls, names)
    except CheckFailed as failed:
        trial = failed.trial._replace(earlier=tuple(session.history[:-1]))
        limit = trial.outcome.detail if trial.kind == "limit" else ""
        return Verdict(0, trial.fact, limit, outcome=trial.outcome, trial=trial)
    except LimitHit as hit:
        return Verdict(0, f"Your code {hit}.", str(hit))
    except StudentError as error:
        return Verdict(0, f"Your code {error}.", outcome=error.outcome)
    except Exception as error:
        raise GraderFault(f"{check.name}: {error!r}") from error
    return Verdict(check.points)


def with_kernels(verdicts: dict[str, Verdict], kernels: dict[str, Verdict]) -> dict[str, Verdict]:
    """A cell that has both kinds of test gets the kernel's score only if our checks pass."""
    return verdicts | kernels | {name: v for name, v in verdicts.items() if v.message}


class Confined:
    """The `Runner` for an answer in a confined process."""

    def __init__(self, session: CheckSession) -> None:
        self.session = session

    def attempt(self, call: AnyCall) -> Outcome:
        self.session.calls_of_check.append(call)
        return self.session.attempt(call)

    def passes_as_a_batch(self, cases: Sequence[AnyCase]) -> bool:
        if self.session.batched:
            self.session.run_batch(cases)
        return self.session.batched

    def may_give_up(self, call: AnyCall) -> bool:
        return self.session.ask("may_give_up", self.session.name, call) is True
