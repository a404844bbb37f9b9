"""One run of `grade`. Everything that can be refused is refused before anything changes."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.limits import read_limits
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.course.release import read_handed_out, release
from holy_queens.grader.course.upgrade import upgrade
from holy_queens.grader.gradebook.autograded import write_autograded
from holy_queens.grader.gradebook.database import transaction
from holy_queens.grader.gradebook.history import History
from holy_queens.grader.gradebook.lateness import Policy, read_policy, save_policy
from holy_queens.grader.gradebook.marks import Gradebook
from holy_queens.grader.gradebook.outdated import note_finished_run, set_aside_old_grades
from holy_queens.grader.gradebook.registry import is_in_line
from holy_queens.grader.gradebook.students import start_result, with_known_students, with_roster
from holy_queens.grader.judge.batch import Batch
from holy_queens.grader.report.pages import class_page, student_page
from holy_queens.grader.report.pairs import alike_pairs
from holy_queens.grader.report.sheets import grades_csv, mistakes_csv, similarity_csv
from holy_queens.grader.sandbox.launcher import Sandbox
from holy_queens.grader.sites.download import Download, collect
from holy_queens.grader.sites.intake import Intake, Receipt
from holy_queens.grader.sites.match import Matching, match
from holy_queens.grader.sites.remembered_roster import REUSED, choose_roster, remember_roster
from holy_queens.grader.sites.upload import filled, import_warnings

from .files import write_whole
from .notebook.handed_out import HandedOut
from .report import terminal
from .results import Assessment, ClassResults, Result

NOT_RELEASED = (
    "The master's graded cells or points have changed, and the grades follow them. Run "
    "`holy-queens release` to bring the student's copy up to date."
)
GRADEBOOK_MISSING = (
    "gradebook.db was missing, and is made anew. Manual marks and comments are restored as of the "
    "last `grade`. Enter any later ones again."
)
NO_SANDBOX = "Students' code ran without a sandbox, with all of your rights."


class Options(NamedTuple):
    jobs: int
    roster: Path | None = None
    column: str = ""
    due: str | None = None
    late_penalty: str | None = None
    extend: tuple[str, ...] = ()
    no_sandbox: bool = False
    own_samples: bool = False  # which need no sandbox, and use one if there is one


def grade(course: Course, source: Path, options: Options) -> None:
    with course.locked():
        upgrade(course, gives_deadline=options.due is not None)
        course = replace(course)  # which reads the settings anew
        warnings = course.warnings
        master, limits = read_master(course), read_limits(course)
        policy = read_policy(course, options.due, options.late_penalty, options.extend)
        download = collect(source, course)
        roster = choose_roster(course, options.roster, options.column, download.assignment)
        if options.no_sandbox:
            warnings.append(NO_SANDBOX)
        if not course.students_copy.exists():
            release(course)
        handed_out = read_handed_out(course)
        confine, required = not options.no_sandbox, not options.own_samples
        sandbox = Sandbox(limits, (course.root, source), confine, required)

        with contextlib.closing(Batch(course, master, handed_out, sandbox)) as batch:
            batch.open().check_master()
            set_aside_old_grades(course)
            bring_into_line(course, master)
            save_policy(course, policy)
            if roster:
                remember_roster(course, roster)
            intake = Intake(course, handed_out, policy.zone)
            intake.take(download, in_place=source.is_relative_to(course.root / "submitted"))
            receipts = intake.receipts()
            results = assess_class(batch, receipts, policy, options.jobs)

        matching = match(roster, receipts) if roster else Matching({}, {}, [])
        if roster:
            results = with_roster(results, roster, matching, policy)
            if not options.roster:
                warnings.append(REUSED)
            warnings += import_warnings(roster)
        policy, unknown = with_known_students(policy, results, matching)
        history = record(course, master, policy, results, receipts)
        warnings += unknown + intake.warnings
        graded = ClassResults(
            results,
            account(download),
            download.unclaimed,
            policy.describe(),
            history.moved,
            warnings,
        )
        if roster:
            graded.upload = f"{roster.site}, column {roster.heading}"
            write_whole(
                course.root / "upload.csv", filled(roster, matching.rows, results, master.max_score)
            )
        report(course, master, handed_out, graded)
        history.save()
        note_finished_run(course)

    if len(download.submissions) == 1:
        [alone] = download.submissions
        for result in results:
            if result.student_id == alone.student_id:
                terminal.show_student(result, master)
    terminal.show_class(graded, master, course)


def bring_into_line(course: Course, master: Master) -> None:
    if is_in_line(course, master):
        return
    if course.gradebook.exists():
        course.warnings.append(NOT_RELEASED)
    elif course.state("history.json").exists():
        course.warnings.append(GRADEBOOK_MISSING)
    release(course, replace_copy=False)


def assess_class(
    batch: Batch, receipts: dict[str, Receipt], policy: Policy, jobs: int
) -> list[Result]:
    readable = [student for student, receipt in receipts.items() if not receipt.unreadable]
    with terminal.progress_bar(len(readable)) as tick:
        assessed = batch.assess_all(readable, jobs, tick)
    return [
        start_result(
            student, receipt, assessed.get(student) or Assessment(receipt.unreadable), policy
        )
        for student, receipt in receipts.items()
    ]


def record(
    course: Course,
    master: Master,
    policy: Policy,
    results: list[Result],
    receipts: dict[str, Receipt],
) -> History:
    history = History(course)
    with transaction(course.gradebook) as db:
        gradebook = Gradebook(db, course.name, master, policy)
        for result in results:
            if not (assessment := result.assessment):
                continue
            student = result.student_id
            manual = history.manual_marks(student)
            if not assessment.unreadable or gradebook.has(student) or manual:
                manual = gradebook.record(result, assessment, receipts[student].late, manual)
                write_autograded(course, master, result, assessment)
            history.compare(result, assessment.digest, manual)
    return history


def report(course: Course, master: Master, handed_out: HandedOut, graded: ClassResults) -> None:
    results = graded.results
    write_whole(course.root / "grades.csv", grades_csv(results, master))
    write_whole(course.root / "mistakes.csv", mistakes_csv(results))
    for result in results:
        if result.assessment:
            write_whole(course.feedback(result.student_id), student_page(result, master, course))
    pairs = alike_pairs(results, handed_out.code(), master.assignment.helpers)
    write_whole(course.root / "similarity.csv", similarity_csv(pairs))
    write_whole(course.root / "report.html", class_page(graded, master, course, pairs))


def account(download: Download) -> str:
    files = {
        claim.entry.parts
        for s in download.submissions
        for claim in s.latest + s.earlier
        if claim.file
    }
    return (
        f"{download.site or 'Plain'} download. Students: {len(download.submissions)}. Their files: "
        f"{len(files)}. Litter and paperwork: {download.litter}. Unclaimed: "
        f"{len(download.unclaimed)}."
    )
