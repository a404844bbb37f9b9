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
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.files import write_whole
from holy_queens.grader.judge.assess import Assessor
from holy_queens.grader.judge.exercise import OUR_FAULT
from holy_queens.grader.judge.model_answer import check_master
from holy_queens.grader.report.text import mistake_text, printable
from holy_queens.grader.results import Assessment
from holy_queens.grader.running.environment import sandbox_for
from holy_queens.grader.sandbox.kernelspec import Interpreter
from holy_queens.grader.sandbox.launcher import Launcher
from holy_queens.grader.sandbox.proof import prove
from holy_queens.grader.sites.choose import choose
from holy_queens.grader.sites.entries import SUBMISSION, folder_entries, is_litter, within
from holy_queens.grader.sites.site import Claim

MOST_MEMORY_MB = 512  # of Gradescope's default 768
MOST_SECONDS = 480  # of its default 600


@contextlib.contextmanager
def assessor_in(root: Path, course: Course, master: Master) -> Iterator[Assessor]:
    sandbox, user = sandbox_for(course, master), other_user()
    sandbox = sandbox._replace(
        limits=sandbox.limits._replace(memory_mb=min(sandbox.limits.memory_mb, MOST_MEMORY_MB)),
        secrets=(root / "source",),
        required=not user,
        user=user,
        interpreter=Interpreter(),  # in which setup.sh has installed the course's packages
        deadline=time.monotonic() + MOST_SECONDS,
    )
    with Launcher(sandbox) as launcher:
        if sandbox.required:
            prove(launcher, root / "source")
        yield Assessor(master, read_handed_out(course), launcher, course.settings.marking)


def assess_submission(root: Path, course: Course, master: Master) -> Assessment:
    handed_out = read_handed_out(course)
    try:
        entries = within(SUBMISSION, folder_entries(root / "submission"))
        choice = choose(
            [Claim(e, file=e.path) for e in entries if not is_litter(e)],
            handed_out,
            course.notebook,
        )
    except Unreadable as cause:
        return Assessment(str(cause))
    with assessor_in(root, course, master) as assessor:
        assessment = assessor.assess(choice.files.get(course.notebook), choice.files)
    assessment.notes += choice.notes + choice.flags
    return assessment


def other_user() -> str:
    """None if we cannot become one, or if it could import nothing. Then the sandbox is required."""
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
            outputs[mistake.checks[0]] = mistake_text(mistake)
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


def course_in(root: Path, assignment: Assignment) -> tuple[Course, dict[str, str]]:
    orders = json.loads((root / "source" / "orders.json").read_text())
    return Course.at(root / "source" / "course", assignment, orders["assignment"]), orders


def prove_set_up(root: Path, assignment: Assignment) -> None:
    """A failure here stops the building of the autograder, where the instructor sees it."""
    course, _ = course_in(root, assignment)
    with assessor_in(root, course, read_master(course)) as assessor:
        print("\n".join(check_master(assessor)) or "The model answer gets full marks.")


def run(root: Path, assignment: Assignment) -> None:
    course, orders = course_in(root, assignment)
    master = read_master(course)
    try:
        assessment = assess_submission(root, course, master)
    except Refusal as refusal:
        print(refusal)  # Gradescope shows this to instructors alone
        assessment = Assessment(OUR_FAULT)
    results = as_results(assessment, master, orders["show"])
    write_whole(root / "results" / "results.json", json.dumps(results))
