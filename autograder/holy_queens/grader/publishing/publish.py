"""From assessments to the gradebook, the pages and the sheets. For `grade` and the desk."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import read_handed_out
from holy_queens.grader.course.kept import kept
from holy_queens.grader.course.locks import writing
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import digest_of_notebooks
from holy_queens.grader.grades.scoring import has_fallen
from holy_queens.grader.migrations.upgrade import upgrade
from holy_queens.grader.report.feedback import remove_pages
from holy_queens.grader.report.output_files import keep_others_files, note_finished_run
from holy_queens.grader.report.outputs import write_outputs
from holy_queens.grader.report.term import term_scores
from holy_queens.grader.results import Assessment, ClassResults
from holy_queens.grader.roll.attempts import assess_class
from holy_queens.grader.roll.deadlines import read_policy
from holy_queens.grader.roll.roll import Roll, call_the_roll
from holy_queens.grader.similarity.known import known_answers
from holy_queens.grader.sites.roster import Roster, choose_roster
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.last_run import read_last_run
from holy_queens.grader.store.registry import is_in_line

from .autograded import write_autograded
from .class_scores import Recorded, record


class Published(NamedTuple):
    course: Course
    master: Master
    roll: Roll
    graded: ClassResults
    recorded: Recorded


def publish(
    course: Course,
    master: Master,
    roll: Roll,
    roster: Roster | None,
    source: str = "",
    before: Published | None = None,
) -> Published:
    """Writes the gradebook, the pages and the sheets.

    `source` says what `grade` has graded. Without it, the report repeats the last run's words.
    What has not changed since `before` is not written again.
    """
    run = read_last_run(course)
    before = before if before and before.course.settings == course.settings else None
    recorded = record(course, master, roll, run, before and before.recorded)
    # Later steps add flags, which are no part of what was recorded.
    roll.results = {s: replace(r, flags=list(r.flags)) for s, r in recorded.results.items()}
    results, scheme = list(roll.results.values()), recorded.scorer.scheme
    old = before.recorded.results if before else {}
    unchanged = {student for student in roll.results if old.get(student) == roll.results[student]}
    for student, result in roll.results.items():
        is_there = result.is_assessed or course.autograded(student).exists()
        if result.assessment and is_there and not result.shares and student not in unchanged:
            write_autograded(course, master, result, result.assessment)
    remove_pages(course, run.scores.keys() - {r.student_id for r in results if r.has_page})

    if source:
        run.source, run.alerts = source, course.alerts
        moved = run.moved = list(run.moves(results, scheme))
        run.note(results, scheme)
        fallen = (r.student_id for r in results if has_fallen(r, run.earlier.get(r.student_id)))
        run.earlier = {student: run.earlier[student] for student in fallen}
    else:  # what markers decide at the desk is no surprise to them, so it is not listed
        with open_store(course) as store:
            newer = store.decisions(after=run.last_decision)
        decided = {m for d in newer if d.source == "desk" for m in roll.partners_of(d.student)}
        course.alerts.extend(run.alerts)
        run.note([result for result in results if result.student_id in decided], scheme)
        moved = run.moved + list(run.moves(results, scheme))
    run.last_decision = recorded.last_decision
    run.without_work = [s for s, r in roll.results.items() if r.has_page and s not in roll.receipts]

    known = known_answers(course, master, read_handed_out(course))
    graded = write_outputs(course, master, roll, roster, run.source, moved, known, unchanged)
    with open_store(course, writes=True) as store:
        store.put(run)
        store.put(term_scores(recorded.results, master.max_score, bool(roll.rows)))
    note_finished_run(course)
    return Published(course, master, roll, graded, recorded)


def publish_again(course: Course, before: Published | None) -> Published:
    """Publishes the assessments of the last `grade` with the latest decisions. It runs no code."""
    again = f"Run `{course.command('grade')}`"
    if not course.students():
        raise Refusal(f"Nothing of {course.name} is graded yet. {again} on a download first.")

    def as_last_graded(paths: dict[str, Path]) -> dict[str, Assessment]:
        found = {}
        for name, path in paths.items():
            assessment = kept(course, name)
            # A hand-in may have been replaced since it was assessed. Without a digest, we trust it.
            if not assessment or assessment.files not in ("", digest_of_notebooks(path.parent)):
                continue
            if assessment.unreadable or assessment.spans.keys() >= parts_of(master).keys():
                found[name] = assessment  # and not one in which the questions have other names
        if paths.keys() & roll.receipts.keys() - found.keys():
            raise Refusal(f"Some work of {course.name} is not graded yet. {again}.")
        return found

    with writing(course):
        upgrade(course)
        master = read_master(course)
        is_graded = course.recall("graded_with.json", str, "") == course.digest_of_master()
        if not (is_graded and is_in_line(course, master)):
            raise Refusal(f"{course.name} is not graded with its present master. {again}.")
        policy = read_policy(course, None, None, ())
        roll, roster = call_the_roll(course, choose_roster(course, None, "", ""), policy)
        assess_class(course, master, roll, as_last_graded)
        keep_others_files(course)
        return publish(course, master, roll, roster, before=before)
