"""Marking without running code: assessments are made up, and all else is real."""

import shutil
import sqlite3
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from holy_queens.grader.assignment import ordinary
from holy_queens.grader.course.master import Check, Master, Notebook, read_master
from holy_queens.grader.course.parts import Scheme, parts_of
from holy_queens.grader.desk.deciding import Form, as_shown, decide
from holy_queens.grader.desk.queue import Current, Queue
from holy_queens.grader.grades.decisions import Mark
from holy_queens.grader.intake.receipts import Receipt
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.publishing.class_scores import record
from holy_queens.grader.publishing.publish import Published
from holy_queens.grader.releasing.handout import generated
from holy_queens.grader.results import BLANK, Assessment, Span, Verdict
from holy_queens.grader.roll.deadlines import read_policy
from holy_queens.grader.roll.roll import Roll
from holy_queens.grader.store.last_run import LastRun
from holy_queens.grader.store.registry import register
from marking_desk import text_cell
from plain import answer_cell, notebook_of, plain_course
from support import graded_cell, write

GRADEBOOKS = {}  # as nbgrader makes them, by the master's text


def assessment_of(master, automatic=(), answers=()):
    """`automatic` has the scores of the tests that fail, and `answers` the answers, by cell."""
    automatic, answers = dict(automatic), dict(answers)
    assessment = Assessment(digest=repr(sorted(answers.items())))
    for part in parts_of(master).values():
        answer = (
            answers.get(part.cells[0], "first") if part.by_hand else answers.get("code", "first")
        )
        assessment.spans[part.name] = Span([], answer)
        for check in part.checks:
            by_hand = Verdict(0, "Missing.") if answer == BLANK else Verdict(None)
            test = Verdict(min(check.points, automatic.get(check.name, check.points)))
            assessment.verdicts[check.name] = by_hand if check.by_hand else test
    return assessment


def scheme_of(**questions):
    """Each question is the points of a written answer, or a dict with those of its tests."""
    checks = []
    for name, points in questions.items():
        cells = points if isinstance(points, dict) else {name: points}
        by_hand = not isinstance(points, dict)
        checks += [Check(c, c, p, by_hand, name, True, notebook="n") for c, p in cells.items()]
    cells = [Cell("code", "", {"grade_id": check.name}) for check in checks]
    notebooks = [Notebook("n", cells, "", "")]
    return Scheme(Master(notebooks, checks, Path(), ordinary("n"), None, [], {}, {}))


class Question(NamedTuple):
    cell: str  # the id of its graded cell
    points: float
    heading: str = ""  # which names it, if Jupyter made up the id
    is_written: bool = True
    further_tests: tuple = ()  # their ids; each has a point

    def cells(self):
        title = [text_cell(f"h-{self.cell}", f"## {self.heading}", grade=False)]
        if self.is_written:
            own = [text_cell(self.cell, "So.", points=self.points, solution=True, locked=False)]
        else:
            name = self.cell.removesuffix("_test")
            own = [answer_cell(name, "x = 1"), graded_cell(self.cell, self.points, "assert x")]
            own += [graded_cell(test, 1, "assert x") for test in self.further_tests]
        return (title if self.heading else []) + own


WHY, CODE = Question("why", 4), Question("code_test", 4, is_written=False)
MADE_UP = [f"cell-{digit * 16}" for digit in "123"]  # ids as Jupyter makes them


class Paper:
    """A course with a master, a gradebook, course.db, rubrics and adjustments."""

    def __init__(self, folder, *questions, students="ab"):
        write(folder / "nbgrader_config.py", "")
        self.course, self.students = plain_course(folder, "paper"), students
        self.automatic, self.answers = ({s: {} for s in students} for _ in range(2))
        self.course.state("").mkdir(parents=True)
        self.published, self.handed_in = None, {}
        self.set_master(*questions)

    def set_master(self, *questions):
        text = notebook_of([cell for question in questions for cell in question.cells()])
        write(self.course.root / "source/paper/paper.ipynb", text)
        if text not in GRADEBOOKS:
            with generated(self.course) as (_, gradebook):
                GRADEBOOKS[text] = gradebook.read_bytes()
        self.master, self.text = read_master(self.course), text
        self.register()
        return self.regrade()

    def register(self):
        with TemporaryDirectory() as folder:
            register(self.course, write(Path(folder, "gradebook.db"), GRADEBOOKS[self.text]))

    def regrade(self, due=None, penalty=None, as_the_desk=False):
        """Gives each student's score."""
        course = self.course
        course.warnings.clear()
        receipts = {student: Receipt() for student in self.students}
        roll = Roll(course, receipts, None, read_policy(course, due, penalty, ()))
        for student, result in roll.results.items():
            own = self.automatic[student], self.answers[student]
            result.assessment = assessment_of(self.master, *own)
            if time := self.handed_in.get(student):
                result.handed_in = datetime.fromisoformat(time)
        before = self.published.recorded if as_the_desk else None
        recorded = record(course, self.master, roll, LastRun(), before)
        self.results = roll.results = recorded.results
        self.published = Published(course, self.master, roll, None, recorded)
        return {student: result.score for student, result in self.results.items()}

    def name_of(self, cell):
        return Scheme(self.master).homes[f"paper/{cell}" if cell != "all" else cell]

    def queue(self, cell):
        return Queue(Current(self.published), self.name_of(cell))

    def page(self, student, cell):
        """The form of a page that is opened now."""
        queue = self.queue(cell)
        shown = as_shown(queue, student, queue.current.decisions_on([student])[student])
        return Form([shown], queue.rubric, Mark())

    def at_the_desk(self, student, cell, comment="", takes_back=False, page=None, **mark):
        form = page or self.page(student, cell)
        form.mark, form.comment = None if takes_back else Mark(**mark), comment
        decide(self.queue(cell), form, "sample_marker")

    def in_formgrader(self, student, cell, **values):
        table = "comment" if "manual_comment" in values else "grade"
        with sqlite3.connect(self.course.gradebook) as db:
            for column, value in values.items():
                query = f"UPDATE {table} SET {column} = ? WHERE id = ({ROW.format(table)})"
                assert db.execute(query, [value, student, cell]).rowcount == 1

    def formgrader_shows(self, student, cell, column="manual_score"):
        table = "comment" if column == "manual_comment" else "grade"
        with sqlite3.connect(self.course.gradebook) as db:
            query = f"SELECT {column} FROM {table} WHERE id = ({ROW.format(table)})"
            return db.execute(query, [student, cell]).fetchone()[0]

    def set_rubric(self, rubrics):
        """`rubrics` has, for each cell, the start and then the points of each item by its id."""
        lines = []
        for cell, (start, items) in rubrics.items():
            lines += ["[[question]]", f'cells = ["paper/{cell}"]', f'start = "{start}"']
            for number, points in items.items():
                lines += ["[[question.item]]", f"id = {number}", f'words = "Item {number}"']
                lines.append(f"points = {points}")
        write(self.course.rubric_file, "\n".join(lines))

    def set_rows(self, headings="student,question,score,reason", **files):
        shutil.rmtree(folder := self.course.input("adjustments"), ignore_errors=True)
        write(folder, {f"{name}.csv": f"{headings}\n{rows}" for name, rows in files.items()})

    def waits(self, student, cell):
        return "; ".join(self.results[student].waiting.get(self.name_of(cell), []))

    def anew(self):
        """After an edit of course.toml."""
        self.course = replace(self.course)


def score(paper, cell="why", student="a"):
    """Grades the class again, and gives one cell's score."""
    paper.regrade()
    return paper.results[student].scores[cell]


ROW = """
SELECT m.id FROM {} m JOIN base_cell c ON c.id = cell_id
JOIN submitted_notebook n ON n.id = m.notebook_id
JOIN submitted_assignment a ON a.id = n.assignment_id WHERE student_id = ? AND c.name = ?
"""
