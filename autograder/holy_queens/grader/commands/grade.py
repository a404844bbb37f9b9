"""`grade`: all that can be refused is refused before any grade changes."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import copies_of, read_handed_out
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.course.rehearsal import rehearsal
from holy_queens.grader.course.source_folder import TESTS_ONLY
from holy_queens.grader.errors import Refusal
from holy_queens.grader.intake.collected import keep_copies, take_collected
from holy_queens.grader.intake.download import collect, with_teams
from holy_queens.grader.intake.filing import Intake
from holy_queens.grader.intake.incoming import finish_filing
from holy_queens.grader.judge.batch import Batch
from holy_queens.grader.kernel.environment import sandbox_for
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.publishing.publish import publish
from holy_queens.grader.releasing.checks import clock_warnings
from holy_queens.grader.releasing.handout import catch_up
from holy_queens.grader.report import terminal
from holy_queens.grader.report.output_files import (
    keep_others_files,
    set_aside_old_sheets,
)
from holy_queens.grader.roll.attempts import assess_class
from holy_queens.grader.roll.deadlines import read_policy, save_policy
from holy_queens.grader.roll.enrolled import Enrolled
from holy_queens.grader.roll.roll import call_the_roll
from holy_queens.grader.roll.strays import strays_in
from holy_queens.grader.sandbox.settings import Interpreter
from holy_queens.grader.sites.roster import choose_roster, remember_roster
from holy_queens.grader.store.last_run import read_last_run
from holy_queens.grader.store.ledger import RESTORED
from holy_queens.grader.store.registry import is_in_line

NOT_RELEASED = (
    "The master's graded cells or points have changed, and the grades follow them. Run "
    "`{}` to bring the student's copy up to date."
)
OWN_STEPS = (
    "The course's settings add or remove these steps of `nbgrader autograde`: {}. `grade` takes "
    "nbgrader's usual steps, so compare a few scores with nbgrader's."
)
NO_SANDBOX = "Students' code ran without a sandbox, with all of your rights."
NOTHING_YET = "The course holds no submissions yet. Give a download: `{} FILE`."


class Options(NamedTuple):
    jobs: int
    roster: Path | None = None
    column: str = ""
    due: str | None = None
    late_penalty: str | None = None
    extend: tuple[str, ...] = ()
    no_sandbox: bool = False
    own_samples: bool = False  # which run in our own Python, and in a sandbox if there is one
    dry_run: bool = False


def grade(course: Course, source: Path | None, options: Options) -> None:
    """Without a source, it regrades what the course holds."""
    in_place = bool(source and source.is_relative_to(course.folder("submitted").resolve()))
    if options.dry_run:
        with rehearsal(course) as copy:
            run(copy, source, in_place, options)
    else:
        run(course, source, in_place, options)


def run(course: Course, source: Path | None, in_place: bool, options: Options) -> None:
    with opened(course, gives_deadline=options.due is not None) as course:
        master = read_with_copies(course)
        policy = read_policy(course, options.due, options.late_penalty, options.extend)
        download = collect(source, course) if source else None
        finish_filing(course)
        if not download and not course.students():
            raise Refusal(NOTHING_YET.format(course.command("grade")))
        title = download.assignment if download else ""
        roster = choose_roster(course, options.roster, options.column, title)
        if download and roster and download.site == roster.site == "Moodle":
            download = with_teams(download, roster.rows)
        download = download and Enrolled(course).renamed(download, roster)

        with contextlib.closing(open_batch(course, master, source, options)) as batch:
            intake = Intake(course, batch.handed_out, policy.zone)
            if download and not in_place:
                intake.refuse_misfit(download)
            batch.check_master()
            keep_others_files(course)
            set_aside_old_sheets(course)
            save_policy(course, policy)
            if roster:
                remember_roster(course, roster)
            take_collected(intake)
            if download and not in_place:
                intake.adopt_renamed()  # or good work under an old name would seem unreadable
            if download:
                intake.take(download, in_place)
            intake.adopt_renamed()
            keep_copies(intake)
            roll, roster = call_the_roll(course, roster, policy)
            assess_class(
                course,
                master,
                roll,
                lambda paths: batch.assess_all(paths, options.jobs, terminal.progress_bar),
            )

        bring_into_line(course, master)
        source_text = download.describe() if download else "Graded the stored submissions again."
        graded = publish(course, master, roll, roster, source_text).graded
    students = [submission.student_id for submission in download.submissions] if download else []
    for student in students if options.dry_run or len(students) == 1 else []:
        terminal.show_student(roll.results[student], master)
    terminal.show_class(graded, master, course)


def read_with_copies(course: Course) -> Master:
    master = read_master(course)
    if not all(path.exists() for path in copies_of(course)):
        catch_up(course)
        master = read_master(course)
    if (handed_out := course.students_copy.with_name(TESTS_ONLY)).exists():
        course.alerts.append(f"{handed_out} is in the handout. Run `{course.command('release')}`.")
    course.warnings.extend(strays_in(course))
    return master


def open_batch(course: Course, master: Master, source: Path | None, options: Options) -> Batch:
    if options.no_sandbox:
        course.warnings.append(NO_SANDBOX)
    course.warnings.extend(clock_warnings(master))
    if steps := master.rules.steps_left_out():
        course.warnings.append(OWN_STEPS.format(", ".join(steps)))
    if excluded := master.rules.excluded_students:
        course.warnings.append(f"As student_id_exclude says, {', '.join(excluded)} is not graded.")
    sandbox = sandbox_for(course, master, Interpreter() if options.own_samples else None)
    sandbox = sandbox._replace(
        secrets=(*sandbox.secrets, *filter(None, [source])),
        confine=not options.no_sandbox,
        required=not options.own_samples,
    )
    handed_out = read_handed_out(course)
    return Batch(course, master, handed_out, sandbox)


def bring_into_line(course: Course, master: Master) -> None:
    if is_in_line(course, master):
        return
    if course.gradebook.exists():
        course.warnings.append(NOT_RELEASED.format(course.command("release")))
    elif read_last_run(course).scores:
        course.warnings.append(RESTORED)
    catch_up(course)
