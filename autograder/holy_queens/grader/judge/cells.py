"""Scoring each graded cell, by nbgrader's rules."""

import contextlib
import io
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from holy_queens.assignment.faults import Finding
from holy_queens.grader.course.master import Check
from holy_queens.grader.sandbox.launcher import PACKAGE, GraderFault
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.process import StudentError
from holy_queens.handout.checks import CheckFailed

from .script import MUTED, Script, Step
from .session import Session, StartOver
from .stand_in import Namespace

OUR_FOLDERS = (PACKAGE / "hidden", PACKAGE / "run")


class Verdict(NamedTuple):
    check: Check
    score: float
    message: str = ""  # for the student
    finding: Finding | None = None
    limit: str = ""  # the limit that was hit
    cause: str = ""  # for the instructor: it may quote a hidden test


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
        os.environ.pop("MPLBACKEND")
        os.environ.update({"MPLBACKEND": backend} if backend else {})


def judge(script: Script, session: Session) -> list[Verdict]:
    try:
        return run_script(script, session)
    except StartOver:
        session.start()
        session.hurried = False
        return run_script(script, session)


def run_script(script: Script, session: Session) -> list[Verdict]:
    names, verdicts = Namespace(session, script.answer_names), []
    checks_after = sum(step.check is not None for step in script.steps)
    with as_in_a_kernel(script.folder):
        for step in script.steps:
            names.update(dict.fromkeys(MUTED, lambda *args, **kwargs: None))
            checks_after -= step.check is not None
            session.begin_check(checks_after)
            if step.check:
                verdicts.append(judge_cell(step, step.check, names))
                session.hurried &= not verdicts[-1].message and not session.overruns
            else:
                prepare(step, names)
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
        finding = failed.finding._replace(earlier=tuple(names.session.history[:-1]))
        limit = finding.outcome.detail if finding.fault.kind == "limit" else ""
        return Verdict(check, 0, finding.fault.fact, finding, limit)
    except LimitHit as hit:
        return Verdict(check, 0, f"Your code {hit}.", limit=str(hit))
    except StudentError as error:
        return Verdict(check, 0, f"Your code {error}.")
    except (GraderFault, StartOver, KeyboardInterrupt):
        raise
    except BaseException as error:  # pytest's failures are no Exceptions
        return Verdict(check, 0, describe(error), cause=repr(error))
    if type(value) not in (int, float) or not 0 <= value != check.points:
        return Verdict(check, check.points)
    if value > check.points:
        raise GraderFault(f"{check.name} ends in the number {value}, which is above its points")
    return Verdict(check, float(value), "Your code passed only part of this check.")


def describe(error: BaseException) -> str:
    if Path(traceback.extract_tb(error.__traceback__)[-1].filename).parent in OUR_FOLDERS:
        raise GraderFault(repr(error)) from error
    if type(error) is AssertionError and str(error).strip():
        return str(error).strip()[:500]
    if isinstance(error, AssertionError):
        return "Your result is not the one that this check expects."
    return f"This check could not use your result ({type(error).__name__})."
