"""What `run_autograder` runs: it grades one submission and writes results.json."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import read_handed_out
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.errors import OUR_FAULT, Refusal, Unreadable
from holy_queens.grader.files import write_whole
from holy_queens.grader.intake.choose import choose
from holy_queens.grader.intake.entries import (
    SUBMISSION,
    folder_entries,
    is_litter,
    within,
    without_given,
)
from holy_queens.grader.judge.assess import Assessor
from holy_queens.grader.judge.model_answer import alerts_on, check_cells, check_master
from holy_queens.grader.kernel.environment import sandbox_for
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.proof import prove
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.report.text import mistake_text, printable
from holy_queens.grader.results import Assessment
from holy_queens.grader.sandbox.settings import Interpreter
from holy_queens.grader.sites.site import Claim

MOST_MEMORY_MB = 512  # of Gradescope's default 768
LATER = "These are the visible tests. Your score and feedback come when the grades are published."
MOST_SECONDS = 480  # of its default 600


@contextlib.contextmanager
def launcher_in(root: Path, course: Course, master: Master) -> Iterator[Launcher]:
    # setup.sh has installed the course's packages into our own Python.
    sandbox, user = sandbox_for(course, master, Interpreter()), other_user()
    sandbox = sandbox._replace(
        limits=sandbox.limits._replace(memory_mb=min(sandbox.limits.memory_mb, MOST_MEMORY_MB)),
        secrets=(root / "source",),
        required=not user,
        user=user,
        deadline=time.monotonic() + MOST_SECONDS,
    )
    with Launcher(sandbox) as launcher:
        if sandbox.required:
            prove(launcher, root / "source")
        try:
            yield launcher
        finally:
            for note in launcher.notes:
                print(note)  # Gradescope shows what we print to instructors alone


def assess_submission(root: Path, course: Course, masters: list[Master]) -> list[Assessment]:
    """Assesses it by each master, in the time that is left. Faults are sought for the first."""
    handed_out = read_handed_out(course)
    try:
        entries = within(
            SUBMISSION, without_given(folder_entries(root / "submission"), course.own_files)
        )
        choice = choose(
            [Claim(e, file=e.path) for e in entries if not is_litter(e)],
            handed_out,
            course.notebook,
        )
    except Unreadable as cause:
        return [Assessment(str(cause))]
    assessments = []
    with launcher_in(root, course, masters[0]) as launcher:
        for master in masters:
            marking = course.settings.marking if master is masters[0] else None
            assessor = master.assignment.stage(Assessor)(master, handed_out, launcher, marking)
            assessments.append(assessment := assessor.assess(None, choice.files))
            if marking and any(verdict.is_stale for verdict in assessment.verdicts.values()):
                # It passed when the autograder was built, but perhaps on another system.
                print(*alerts_on(check_cells(assessor).values(), launcher.sandbox), sep="\n")
    assessments[0].notes += choice.notes + choice.flags
    return assessments


def other_user() -> str:
    """Names a user to run as. It is empty if we cannot become one that could import anything."""
    homes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    reachable = all(folder.stat().st_mode & 1 for home in homes for folder in (home, *home.parents))
    return "nobody" if os.geteuid() == 0 and reachable else ""


def as_results(assessment: Assessment, master: Master, show: str) -> dict[str, Any]:
    if assessment.unreadable:  # Gradescope has no "ungraded"
        cause = printable(assessment.unreadable)
        advice = (
            "Tell your instructor"
            if OUR_FAULT in cause
            else "Save your notebook and submit it again"
        )
        return {"score": 0, "output": f"Not graded: {cause}. {advice}.", "output_format": "text"}
    titles, outputs = {check.name: check.title for check in master.checks}, dict[str, str]()
    for mistake in assessment.mistakes:
        for name in mistake.checks[1:]:
            outputs[name] = f"It fails because of the mistake under: {titles[mistake.checks[0]]}"
        if mistake.checks:
            before = outputs.get(mistake.checks[0], "")
            outputs[mistake.checks[0]] = f"{before}\n\n{mistake_text(mistake)}".lstrip("\n")
    tests = [
        {
            "name": f"{check.name}: {check.title}",
            "score": (mark.score or 0) + assessment.credit.get(check.name, 0),
            "max_score": check.points,
            "status": "failed" if mark.message else "passed",
            "output": outputs.get(check.name, printable(mark.message)),
            "output_format": "text",
            "visibility": show,
        }
        for check in master.checks
        if not check.by_hand and (mark := assessment.verdicts[check.name])
    ]
    score = sum(assessment.verdicts[check.name].score or 0 for check in master.checks)
    score = round(score + sum(assessment.credit.values()), 2)
    parts = [mistake_text(mistake) for mistake in assessment.mistakes]
    flags = [*dict.fromkeys(doubt.text for doubt in assessment.doubts), *assessment.flags]
    if flags and any(check.is_in_kernel for check in master.checks):  # they may quote a hidden test
        print(printable("\n".join(flags)))
        flags = ["Your instructor may need to look at this hand-in"]
    parts.append(printable("; ".join([*flags, *assessment.notes])))
    return {
        "score": score,
        "output": "\n\n".join(parts).strip(),
        "output_format": "text",
        "visibility": show,
        "tests": tests,
    }


def with_visible_tests(results: dict[str, Any], seen: Assessment, master: Master) -> dict[str, Any]:
    """`seen` comes from a master with nothing hidden. All else waits to be published."""
    held = {"name": "Feedback", "output": results["output"], "visibility": "after_published"}
    tests = [
        {
            "name": f"Visible tests: {check.title}",
            "status": "failed" if verdict.message else "passed",
            "output": printable(verdict.message),
            "visibility": "visible",
        }
        for check in master.checks
        if not check.by_hand and split_cell("\n".join(check.code))
        if (verdict := seen.verdicts.get(check.name))
    ]
    tests += [held, *results["tests"]]
    return results | {"output": LATER, "visibility": "visible", "tests": tests}


def course_in(root: Path, assignment: Assignment) -> tuple[Course, dict[str, str]]:
    orders = json.loads((root / "source" / "orders.json").read_text())
    return Course.at(root / "source" / "course", assignment, orders["assignment"]), orders


def prove_set_up(root: Path, assignment: Assignment) -> None:
    """A failure here stops the building of the autograder, where the instructor sees it."""
    course, _ = course_in(root, assignment)
    with launcher_in(root, course, master := read_master(course)) as launcher:
        assessor = master.assignment.stage(Assessor)(
            master, read_handed_out(course), launcher, course.settings.marking
        )
        alerts = check_master(assessor)
        # A master that holds no answer still has to find all that it uses.
        errors = [failure.error for failure in assessor.notebooks.model.failures.values()]
        if alerts and (
            master.assignment.model_must_pass or any(e and e.may_be_ours for e in errors)
        ):
            raise Refusal("\n".join(alerts))
        print("\n".join(alerts) or "The model answer gets full marks.")


def run(root: Path, assignment: Assignment) -> None:
    course, orders = course_in(root, assignment)
    master, show = read_master(course), orders["show"]
    visible = [read_master(course, is_visible=True)] if show == "visible_tests" else []
    try:
        assessment, *seen = assess_submission(root, course, [master, *visible])
    except Refusal as refusal:
        print(refusal)
        seen, assessment = [], Assessment(OUR_FAULT)
    results = as_results(assessment, master, "after_published" if visible else show)
    if seen and not assessment.unreadable:
        results = with_visible_tests(results, seen[0], visible[0])
    write_whole(root / "results" / "results.json", json.dumps(results))
