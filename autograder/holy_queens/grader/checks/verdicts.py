"""Scoring each graded cell, by nbgrader's rules."""

import contextlib
import io
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from holy_queens.grader.course.master import Check
from holy_queens.grader.results import Verdict
from holy_queens.grader.sandbox import asserts
from holy_queens.grader.sandbox.launcher import PACKAGE, GraderFault
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.process import StudentError
from holy_queens.grader.sandbox.trial import CheckFailed

from .remote import Namespace
from .script import Script, Step
from .session import BatchFailed, Session

FULL_MARKS = (
    "{} ends in {}, for which nbgrader gives full marks: in the master, end it in an assert, or "
    "wrap its score in float()"
)


class Unwatched(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def as_in_a_kernel(folder: Path) -> Iterator[None]:
    """Cells can open and import the files beside the master. What they show goes nowhere."""
    before, backend = Path.cwd(), os.environ.get("MPLBACKEND", "")
    os.environ["MPLBACKEND"] = "agg"
    os.chdir(folder)
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # nbgrader would hand a __pycache__ out
    try:
        with contextlib.redirect_stdout(Unwatched()), contextlib.redirect_stderr(Unwatched()):
            yield
    finally:
        sys.path.remove(str(folder))
        os.chdir(before)
        if backend:
            os.environ["MPLBACKEND"] = backend
        else:
            del os.environ["MPLBACKEND"]


def judge(script: Script, session: Session) -> dict[str, Verdict]:
    """Under a step limit it ends at the first failed trial, which is all that marking needs."""
    try:
        return run_script(script, session)
    except BatchFailed:
        session.start()
        session.batched = False
        return run_script(script, session)


def run_script(script: Script, session: Session) -> dict[str, Verdict]:
    names, verdicts = Namespace(session, script.answer_names), {}
    names[asserts.MESSAGE] = asserts.compared
    checks = sum(step.check is not None for step in script.steps)
    with as_in_a_kernel(script.folder):
        for step in script.steps:
            names.update(dict.fromkeys(script.muted, lambda *args, **kwargs: None))
            session.begin_check(checks)
            if not step.check:
                prepare(step, names)
                continue
            verdict = judge_cell(step, step.check, names)
            verdicts[step.check.name] = verdict._replace(calls=tuple(session.calls_of_check))
            if verdict.trial and session.step_limit:
                break
            if verdict.message or session.timeouts:
                session.batched = False  # a later batch would most likely fail too
    return verdicts


def prepare(step: Step, names: Namespace) -> None:
    """If this fails, so does each check that needs it."""
    try:
        exec(step.body, names)
    except GraderFault:
        raise
    except (Exception, LimitHit):
        pass


def judge_cell(step: Step, check: Check, names: Namespace) -> Verdict:
    try:
        exec(step.body, names)
        value: Any = eval(step.last, names) if step.last else None
    except CheckFailed as failed:
        trial = failed.trial._replace(earlier=tuple(names.session.history[:-1]))
        limit = trial.outcome.detail if trial.kind == "limit" else ""
        return Verdict(0, trial.fact, limit, outcome=trial.outcome, trial=trial)
    except LimitHit as hit:
        return Verdict(0, f"Your code {hit}.", str(hit))
    except StudentError as error:
        return Verdict(0, f"Your code {error}.", outcome=error.outcome)
    except (GraderFault, BatchFailed, KeyboardInterrupt):
        raise
    except BaseException as error:  # pytest's failures are no Exceptions
        return Verdict(0, describe(error), cause=repr(error))
    return partial_credit(check, value)


def partial_credit(check: Check, value: object) -> Verdict:
    """nbgrader reads a cell's last value as its score, if that is a plain number from 0 up."""
    if isinstance(value, bool | np.bool_ | np.number) and not (value and value >= check.points):
        doubt = FULL_MARKS.format(check.name, repr(value))
        is_true = isinstance(value, bool | np.bool_) and value
        return Verdict(check.points, doubt="" if is_true else doubt)
    if not isinstance(value, int | float) or type(value) not in (int, float):
        return Verdict(check.points)
    if value > check.points:
        raise GraderFault(f"{check.name} ends in the number {value}, which is above its points")
    if 0 <= value < check.points:
        return Verdict(float(value), "Your code passed only part of this check.")
    return Verdict(check.points)


def describe(error: BaseException) -> str:
    raised_in = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    if raised_in.is_relative_to(PACKAGE) and raised_in.parent.name in ("assignment", "sandbox"):
        raise GraderFault(repr(error)) from error
    if type(error) is AssertionError and str(error).strip():
        return str(error).strip()[:500]
    if isinstance(error, AssertionError):
        return "Your result is not the one that this check expects."
    return f"This check could not use your result ({type(error).__name__})."
