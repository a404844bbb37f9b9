"""The master notebook, which is the one source of checks and points."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.document import Cell, Document, read_cells

from .folder import Course

HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*\n?")


class Check(NamedTuple):
    """A graded cell."""

    name: str
    title: str
    points: float
    by_hand: bool
    question: str
    has_title: bool  # a comment, or for a cell marked by hand, an id that a person chose
    prompt: str = ""  # of a cell that is marked by hand: the text above it


class Master(NamedTuple):
    cells: list[Cell]
    checks: list[Check]
    folder: Path
    assignment: Assignment

    @property
    def max_score(self) -> float:
        return sum(check.points for check in self.checks)

    def check(self, name: str) -> Check:
        return next(check for check in self.checks if check.name == name)

    def points_of(self, question: str) -> float:
        return sum(check.points for check in self.checks if check.question == question)

    def questions(self) -> dict[str, list[Check]]:
        names = dict.fromkeys(
            [*(q.name for q in self.assignment.questions), *(c.question for c in self.checks)]
        )
        return {name: [check for check in self.checks if check.question == name] for name in names}

    def columns(self) -> dict[str, list[str]]:
        """The names of the checks under each question."""
        return {name: [c.name for c in checks] for name, checks in self.questions().items()}

    def answer_cells(self) -> list[Cell]:
        return [c for c in self.cells if c.kind == "code" and c.nbgrader.get("solution")]

    def main_answer(self) -> Cell:
        """The answer cell that holds the assignment's class or function."""
        cells = self.answer_cells()
        return next((cell for cell in cells if self.assignment.opening in cell.source), cells[0])

    def model_answer(self) -> Document:
        """As if it were handed in."""
        return Document(self.answer_cells(), False, [])


def visible_part(source: str) -> str:
    return HIDDEN.sub("", source).strip()


def read_master(course: Course) -> Master:
    try:
        cells = read_cells(course.master)
    except Unreadable as cause:
        raise Refusal(f"The master, {course.master}, cannot be read: {cause}.") from cause
    for name, count in Counter(cell.grade_id for cell in cells).items():
        if name and count > 1:
            raise Refusal(f"{count} cells of the master have the id {name}. Give each its own.")
    checks = [
        as_check(cell, above, course.assignment)
        for above, cell in zip([None, *cells], cells)
        if cell.nbgrader.get("grade") or cell.nbgrader.get("task")
    ]
    master = Master(cells, checks, course.master.parent, course.assignment)
    if not master.answer_cells():
        raise Refusal("The master has no answer cell. Mark the answer as an autograded answer.")
    return master


def as_check(cell: Cell, above: Cell | None, assignment: Assignment) -> Check:
    points = cell.nbgrader.get("points")
    if not cell.grade_id or not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise Refusal(
            f"The master's graded cell {cell.grade_id!r} needs an id, and points from 0 up."
        )
    by_hand = bool(
        cell.nbgrader.get("solution") or cell.nbgrader.get("task") or cell.kind != "code"
    )
    comment = re.match(r"# +(?:Hidden check: )?(.+)", visible_part(cell.source))
    title = comment[1] if comment and not by_hand else cell.grade_id.replace("_", " ")
    starts_with_a_method = title.startswith(tuple(q.name for q in assignment.questions))
    if not starts_with_a_method:
        title = title[:1].upper() + title[1:]
    is_text = above and above.kind == "markdown" and not above.nbgrader.get("solution")
    prompt = visible_part(above.source) if above and is_text and by_hand else ""
    question = assignment.question_of(cell.grade_id)
    has_title = question != "other" if by_hand else bool(comment)
    return Check(cell.grade_id, title, float(points), by_hand, question, has_title, prompt)
