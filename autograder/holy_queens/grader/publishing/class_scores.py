"""Scoring the class with its latest decisions, and bringing the gradebook up to date."""

from collections import defaultdict
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import add_new_cells, read_rubrics
from holy_queens.grader.grades.adjustment import Entry
from holy_queens.grader.grades.decisions import Decision
from holy_queens.grader.grades.rows import row_warnings
from holy_queens.grader.grades.scoring import Scored, Scorer, Student
from holy_queens.grader.results import Result, points
from holy_queens.grader.roll.roll import Roll
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.dates import save_dates
from holy_queens.grader.store.formgrader import Cell, read_cells
from holy_queens.grader.store.gradebook_reader import flagged_students
from holy_queens.grader.store.gradebook_writer import Gradebook
from holy_queens.grader.store.last_run import LastRun
from holy_queens.grader.store.ledger import open_ledger


class Inputs(NamedTuple):
    """All that people have entered about one student, anywhere."""

    cells: dict[str, Cell] | None
    rows: list[Entry]
    decisions: list[Decision]


class Recorded(NamedTuple):
    scorer: Scorer
    results: dict[str, Result]
    inputs: dict[str, Inputs]  # as we left them
    last_decision: int  # the results have every decision up to this id


def record(
    course: Course, master: Master, roll: Roll, last_run: LastRun, before: Recorded | None = None
) -> Recorded:
    """Scores the class, and writes the gradebook.

    Markers wait while we write, so a student who is just as `before` is passed over.
    """
    with open_store(course, gradebook=True) as store:
        cells, decisions = read_cells(store), store.decisions()
        flagged = flagged_students(store)
    for student in roll.results.keys() & flagged:
        roll.results[student].flags.append("flagged in formgrader")
    scorer = scorer_for(course, master, roll, last_run)
    by_student = defaultdict[str, list[Decision]](list)
    for decision in decisions:
        by_student[decision.student].append(decision)
    rows = {student: roll.adjustments[student].on_questions for student in roll.results}
    inputs = {s: Inputs(cells.get(s), rows[s], by_student[s]) for s in roll.results}

    scored, to_write = dict[str, Scored](), []
    for members in roll.groups + [[s] for s in roll.results if s not in roll.partners]:
        if before and all(inputs[m] == before.inputs.get(m) for m in members):
            scored |= scorer.score(members, [d for m in members for d in by_student[m]])
            if all(scored[m].result == before.results[m] for m in members):
                continue
        to_write.append(members)
    with open_ledger(course) as ledger:
        gradebook = Gradebook(ledger, master, roll.policy)
        for members in to_write:
            ledger.take_up(scorer, members, roll.adjustments)
            scored |= scorer.score(members, ledger.store.decisions(members))
            for student in members:
                result = scored[student].result
                is_ours = result.has_page or student in last_run.scores
                if result.status == "graded" or (is_ours and gradebook.has(student)):
                    gradebook.write(scored[student], roll.deadline(student))
                left = read_cells(ledger.store, student).get(student)
                inputs[student] = Inputs(left, rows[student], ledger.store.decisions([student]))
        save_dates(ledger, gradebook.dates)
        ledger.store.put(roll.typed_times)
    for student in roll.results:
        warn_of_rows(scored[student], roll)
    results = {student: scored[student].result for student in roll.results}
    return Recorded(scorer, results, inputs, decisions[-1].id if decisions else 0)


def scorer_for(course: Course, master: Master, roll: Roll, last_run: LastRun) -> Scorer:
    students = {
        student: Student(
            result,
            roll.adjustments[student],
            roll.deadline(student),
            roll.typed_time(student, roll.receipts.get(student)),
            last_run.earlier.get(student),
        )
        for student, result in roll.results.items()
    }
    scheme = Scheme(master)
    add_new_cells(course, scheme.parts.values())
    return Scorer(scheme, read_rubrics(course), roll.policy, students)


def warn_of_rows(scored: Scored, roll: Roll) -> None:
    """Names each row of one student that is left out, has no effect, or gives too much."""
    result, marks, warnings = scored.result, scored.marks, roll.warnings
    student, adjustment = result.student_id, roll.adjustments[result.student_id]
    warnings += row_warnings(student, adjustment.on_questions, marks.decisions, marks.scheme)
    for row, cells in marks.layers:
        if not row.row or row.typed is None or cells[0] not in marks.scheme.checks:
            continue
        if not result.is_assessed:
            warnings.append(
                f"{row.marker}: {student} has no graded answer, so no question can be set. Give "
                "a `score` without a `question`."
            )
        elif row.typed > (most := marks.seen_of(cells).points):
            what = f"{points(row.typed)} for {marks.scheme.name_of(cells)}"
            warnings.append(f"{row.marker} gives {what}, which is above its {points(most)} points.")
    if adjustment.add and result.score is None:
        places = " and ".join(adjustment.places)
        warnings.append(f"{places}: {student} has no score to add to. Give a `score`.")
