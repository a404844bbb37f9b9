"""From assessments to the gradebook, the pages and the sheets. For `grade` and the desk."""

from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import read_handed_out
from holy_queens.grader.course.kept import kept
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.gradebook.attempts import assess_class
from holy_queens.grader.gradebook.autograded import write_autograded
from holy_queens.grader.gradebook.deadlines import read_policy
from holy_queens.grader.gradebook.history import History
from holy_queens.grader.gradebook.recording import record
from holy_queens.grader.gradebook.registry import is_in_line
from holy_queens.grader.gradebook.roll import Roll, call_the_roll
from holy_queens.grader.report.known import known_answers
from holy_queens.grader.report.outputs import write_outputs
from holy_queens.grader.report.own_files import keep_others_files, note_finished_run
from holy_queens.grader.results import Assessment, ClassResults
from holy_queens.grader.sites.roster import Roster, choose_roster

LAST_RUN = "last_run.json"  # what `grade` had to say, which the desk repeats


class Published(NamedTuple):
    course: Course
    master: Master
    roll: Roll
    graded: ClassResults
    decisions: int  # the number of the journal's entries that it takes into account


def publish(
    course: Course,
    master: Master,
    roll: Roll,
    roster: Roster | None,
    source: str,
    before: Published | None = None,
) -> Published:
    """`source` says what was graded. What has not changed since `before` is not written again."""
    history = History(course, master)
    decisions = record(course, master, roll, history)
    old = before.roll.results if before and before.course.settings == course.settings else {}
    unchanged = {student for student, result in roll.results.items() if old.get(student) == result}
    for student, result in roll.results.items():
        is_there = result.is_assessed or course.autograded(student).exists()
        if result.assessment and is_there and not result.shares and student not in unchanged:
            write_autograded(course, master, result, result.assessment)
    known = known_answers(course, master, read_handed_out(course))
    graded = write_outputs(course, master, roll, roster, source, history, known, unchanged)
    history.save()
    note_finished_run(course)
    return Published(course, master, roll, graded, decisions)


def publish_again(course: Course, before: Published | None) -> Published:
    """With the latest decisions, and the assessments of the last `grade`. It runs no code."""
    again = f"Run `{course.command('grade')}`"
    if not course.students():
        raise Refusal(f"Nothing of {course.name} is graded yet. {again} on a download first.")

    def as_last_graded(paths: dict[str, Path]) -> dict[str, Assessment]:
        found = {name: assessment for name in paths if (assessment := kept(course, name))}
        if paths.keys() & roll.receipts.keys() - found.keys():
            raise Refusal(f"Some work of {course.name} is not graded yet. {again}.")
        return found

    with course.writing():
        master = read_master(course)
        is_graded = course.recall("graded_with.json", str, "") == course.digest_of_master()
        if not (is_graded and is_in_line(course, master)):
            raise Refusal(f"{course.name} is not graded with its present master. {again}.")
        source, alerts = course.recall(LAST_RUN, tuple[str, list[str]], ("", []))
        course.alerts.extend(alerts)
        policy = read_policy(course, None, None, ())
        roll, roster = call_the_roll(course, choose_roster(course, None, "", ""), policy)
        assess_class(course, master, roll, as_last_graded)
        keep_others_files(course)
        return publish(course, master, roll, roster, source, before)
