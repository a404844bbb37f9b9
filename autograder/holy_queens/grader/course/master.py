"""The master notebook, which is the one source of checks and points."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.document import Cell, Document, read_document

from .folder import Course

QUESTIONS = ("propagate", "search")
HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*\n?")


class Check(NamedTuple):
    """A graded cell."""

    name: str
    title: str
    points: float
    by_hand: bool

    @property
    def question(self) -> str:
        return next((q for q in QUESTIONS if self.name.lower().startswith(q)), "other")


class Master(NamedTuple):
    cells: list[Cell]
    checks: list[Check]
    folder: Path

    @property
    def max_score(self) -> float:
        return sum(check.points for check in self.checks)

    def questions(self) -> dict[str, list[Check]]:
        names = dict.fromkeys([*QUESTIONS, *(check.question for check in self.checks)])
        return {name: [check for check in self.checks if check.question == name] for name in names}

    def columns(self) -> list[list[str]]:
        """The names of the checks under each of QUESTIONS."""
        return [[check.name for check in self.questions()[name]] for name in QUESTIONS]

    def answer_cells(self) -> list[Cell]:
        return [c for c in self.cells if c.kind == "code" and c.nbgrader.get("solution")]

    def reference(self) -> Document:
        """The reference answer, as if handed in."""
        return Document(self.answer_cells(), False, [])


def visible_part(source: str) -> str:
    return HIDDEN.sub("", source).strip()


def read_master(course: Course) -> Master:
    try:
        cells = read_document(course.master.read_bytes()).cells
    except Unreadable as cause:
        raise Refusal(f"The master, {course.master}, cannot be read: {cause}.") from cause
    for name, count in Counter(cell.grade_id for cell in cells).items():
        if name and count > 1:
            raise Refusal(f"{count} cells of the master have the id {name}. Give each its own.")
    checks = [as_check(c) for c in cells if c.nbgrader.get("grade") or c.nbgrader.get("task")]
    master = Master(cells, checks, course.master.parent)
    if not master.answer_cells():
        raise Refusal("The master has no answer cell. Mark the class as an autograded answer.")
    return master


def as_check(cell: Cell) -> Check:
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
    if not title.startswith(QUESTIONS):  # a method's name keeps its case
        title = title[:1].upper() + title[1:]
    return Check(cell.grade_id, title, float(points), by_hand)
