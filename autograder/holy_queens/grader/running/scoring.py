"""From what cells gave in a shell to their scores, by nbgrader's rule, and to words."""

import builtins
import contextlib
import re

from holy_queens.grader.checks.verdicts import FULL_MARKS, partial_credit
from holy_queens.grader.course.master import Check
from holy_queens.grader.course.rules import Rules
from holy_queens.grader.results import Place, Verdict
from holy_queens.grader.sandbox.cell_run import CellRun

from .restoring import Planned

NOT_ANSWERED = "NotImplementedError"
LIMITED = {
    "cpu": "CPU time",
    "wait": "waiting",
    "memory": "memory",
    "disk": "files",
    "processes": "threads",
}
NO_SCORE = re.compile(r"False|np\.False_|np\.\w+\((.*)\)")


def scored(check: Check, run: CellRun, rules: Rules) -> Verdict:
    """Its words hold nothing that the run made, since that run has seen the hidden tests."""
    if error := run.error:
        cause = error.detail if error.kind == "limit" else error.described
        if error.kind == "limit" and error.cause in LIMITED:
            message = f"Your code was stopped at the limit on {LIMITED[error.cause]}."
            return Verdict(0, message, cause, cause)
        is_named = hasattr(builtins, error.cause) and error.cause != "AssertionError"
        how = f" with {error.cause}" if is_named else ""
        return Verdict(
            0, f"A hidden test fails{how}.", cause=cause, label=f"a hidden test fails{how}"
        )
    if rules.counts_as_failure(run.stderr):
        message = "Your code wrote a warning or an error to stderr, which fails a check."
        return Verdict(0, message, cause=run.stderr[:300], label="a warning on stderr")
    if found := NO_SCORE.fullmatch(run.result or ""):
        with contextlib.suppress(ValueError):
            if float(found[1] or 0) < check.points:
                return Verdict(check.points, doubt=FULL_MARKS.format(check.name, found[0]))
    try:
        value = float(run.result or "")
    except ValueError:
        return Verdict(check.points)
    if value > check.points:
        doubt = f"{check.name} ends in the number {value:g}, which is above its points"
        return Verdict(0, "This check gave no score.", cause=doubt, doubt=doubt)
    verdict = partial_credit(check, value)
    return verdict._replace(label="it is only partly right") if verdict.message else verdict


def own_line(run: CellRun, plan: list[Planned]) -> Place | None:
    """The innermost line of the error that the student wrote, from our copy of their cell."""
    for key, number in reversed(run.lines):
        if 0 <= key < len(plan) and plan[key].own is not None:
            lines = plan[key].source.split("\n")
            number += next(i for i, line in enumerate(lines) if line.strip())  # IPython skips those
            if 0 < number <= len(lines):
                is_stopped = run.error and run.error.cause in ("cpu", "wait")
                role = "stopped" if is_stopped else "raised"
                return Place(number, lines[number - 1].strip()[:200], role)
    return None


def explained(verdict: Verdict, key: int, plan: list[Planned], seen: dict[int, CellRun]) -> Verdict:
    """With what a run without the hidden parts shows, of this cell or of the answer above it."""
    run = seen[key]
    streams = [text for kind, text in run.outputs if kind in ("stdout", "stderr")]
    verdict = verdict._replace(printed="".join(streams)[:4000])
    above = key - 1
    while above >= 0 and plan[above].check:
        above -= 1
    while above >= 0 and not plan[above].check:
        # An error in the answer's own cell is the cause of a name that the test cannot find.
        is_unexplained = not run.error or run.error.cause == "NameError"
        if (
            plan[above].own is not None
            and seen[above].error
            and is_unexplained
            and not verdict.score
        ):
            run = seen[above]
        above -= 1
    if verdict.limit:
        return verdict._replace(
            label="it goes past a limit", place=own_line(run, plan) or verdict.place
        )
    if not (error := run.error):
        return verdict
    if error.cause == NOT_ANSWERED:
        message, label = f"Your code still raises {NOT_ANSWERED}.", "not answered"
    elif error.cause == "AssertionError":
        test = "".join(line_of(plan, *place) for place in run.lines[:1])
        label = run.cause[:120] or f"`{test[:100]}` fails"
        message = error.detail[:600] or f"{label}."
    else:
        label = error.cause[:60] if error.kind == "error" else "it goes past a limit"
        message = f"Your code {error._replace(line=0, code='').described[:400]}."
    return verdict._replace(message=message, label=label, place=own_line(run, plan))


def line_of(plan: list[Planned], key: int, number: int) -> str:
    lines = plan[key].visible.split("\n") if 0 <= key < len(plan) else []
    return lines[number - 1].strip() if 0 < number <= len(lines) else ""
