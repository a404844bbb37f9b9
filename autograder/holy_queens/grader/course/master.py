"""The master notebooks, which are the one source of checks and points."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment, is_made_up
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.files import decode
from holy_queens.grader.notebook.document import Cell, Document, read_notebook
from holy_queens.grader.notebook.statements import split_cell

from .config import header_and_footer
from .folder import Course
from .questions import questions_of
from .rules import Rules

AUTOTEST = re.compile(r"(?m)^\s*#+ *(HASHED )?AUTOTEST\b")


class Check(NamedTuple):
    """A graded cell."""

    name: str
    title: str
    points: float
    by_hand: bool
    question: str
    has_title: bool  # a comment, or for a cell marked by hand, an id that a person chose
    prompt: str = ""  # of a cell that is marked by hand: its task, or the text above it
    notebook: str = ""
    is_beside: bool = False  # whether it runs in a shell with the student's cells, or apart


class Notebook(NamedTuple):
    name: str
    cells: list[Cell]
    taken: frozenset[str] = frozenset()  # the ids in the notebooks before it

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    def name_of(self, cell_id: str) -> str:
        """One that no other cell of the assignment has."""
        return f"{self.name}/{cell_id}" if cell_id in self.taken else cell_id

    def answers(self) -> list[Cell]:
        """The cells in or below which a student writes."""
        return [c for c in self.cells if c.nbgrader.get("solution") or c.nbgrader.get("task")]


class Master(NamedTuple):
    notebooks: list[Notebook]
    checks: list[Check]
    folder: Path
    assignment: Assignment
    rules: Rules

    @property
    def cells(self) -> list[Cell]:
        """Of the first notebook, which holds any class or function that `Assignment` names."""
        return self.notebooks[0].cells

    @property
    def max_score(self) -> float:
        return sum(check.points for check in self.checks)

    def check(self, name: str) -> Check:
        return next(check for check in self.checks if check.name == name)

    def checks_in(self, notebook: Notebook) -> list[Check]:
        return [check for check in self.checks if check.notebook == notebook.name]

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

    def main_answer(self) -> Cell | None:
        """The answer cell that holds the assignment's class or function."""
        if self.assignment.is_plain:
            return None
        cells = self.answer_cells()
        return next((cell for cell in cells if self.assignment.opening in cell.source), cells[0])

    def model_answer(self) -> Document:
        """As if it were handed in."""
        return Document(self.answer_cells(), False, [])


def read_master(course: Course) -> Master:
    notebooks, checks, taken = list[Notebook](), list[Check](), set[str]()
    for name in course.notebooks:
        notebooks.append(notebook := Notebook(name, cells_of(course, name), frozenset(taken)))
        taken |= {cell.grade_id for cell in notebook.cells if cell.grade_id}
        checks += checks_of(notebook, course, checks)
    master = Master(notebooks, checks, course.master.parent, course.assignment, course.rules)
    if not (course.assignment.is_plain or master.answer_cells()):
        raise Refusal("The master has no answer cell. Mark the answer as an autograded answer.")
    return master


def read_own(path: Path) -> Document:
    try:
        return read_notebook(decode(path.read_bytes()).text)
    except Unreadable as cause:
        raise Refusal(f"The master, {path}, cannot be read: {cause}.") from cause


def cells_of(course: Course, notebook: str) -> list[Cell]:
    document = read_own(path := course.master.with_name(f"{notebook}.ipynb"))
    if document.language.lower() not in ("", "python", "python3", "ipython"):
        raise Refusal(f"{path} is in {document.language}, and only Python is graded. Use nbgrader.")
    cells = document.cells
    if any(AUTOTEST.search(cell.source) for cell in cells if cell.kind == "code"):
        made = course.folder("source_with_tests") / course.name / path.name
        if not made.exists() or made.stat().st_mtime < path.stat().st_mtime:
            raise Refusal(
                f"{path} has AUTOTEST cells. Have nbgrader write their tests first: `nbgrader "
                f"generate_assignment {course.name} --source_with_tests --force`."
            )
        cells = read_own(made).cells
    for end, frame in header_and_footer(course.root, course.config).items():
        added = read_own(frame).cells if frame.exists() else []
        ids = {cell.grade_id for cell in cells}
        if any(cell.nbgrader.get("grade") and cell.grade_id not in ids for cell in added):
            cells = added + cells if end == "header" else cells + added
    for name, count in Counter(cell.grade_id for cell in cells).items():
        if name and count > 1:
            raise Refusal(f"{count} cells of the master have the id {name}. Give each its own.")
    return cells


def checks_of(notebook: Notebook, course: Course, before: list[Check]) -> list[Check]:
    assignment, cells, visible = course.assignment, notebook.cells, course.rules.visible_part
    is_plain = assignment.is_plain or notebook.name != course.name
    lead = f"{notebook.name} " if course.notebooks[1:] else ""
    taken = {check.question for check in before}
    questions = questions_of(cells, lead, taken) if is_plain else {}
    checks: list[Check] = []
    for above, cell in zip([None, *cells], cells):
        if not (cell.nbgrader.get("grade") or cell.nbgrader.get("task")):
            continue
        is_task, is_solution = cell.nbgrader.get("task"), cell.nbgrader.get("solution")
        by_hand = bool(is_solution or is_task or cell.kind != "code")
        question = questions.get(cell.grade_id) or assignment.question_of(cell.grade_id)
        comment = re.match(r"# +(?:Hidden check: )?(.+)", visible(cell.source))
        title = comment[1] if comment and not by_hand else cell.grade_id.replace("_", " ")
        has_title = not is_made_up(cell.grade_id) if by_hand else bool(comment)
        if is_plain and not has_title and is_made_up(cell.grade_id):
            number = 1 + sum(check.question == question for check in checks)
            title = question if by_hand else f"{question}, test {number}"
        if not title.startswith(tuple(q.name for q in assignment.questions)):
            title = title[:1].upper() + title[1:]
        asking = cell if is_task else above
        is_text = asking and asking.kind == "markdown" and not asking.nbgrader.get("solution")
        prompt = visible(asking.source) if asking and is_text and by_hand else ""
        may_be_beside = course.settings.marking.own_cells == "beside"
        is_beside = is_plain or (may_be_beside and not calls_our_checks(cell, assignment))
        name, points = notebook.name_of(cell.grade_id), points_of(cell)
        checks.append(
            Check(
                name, title, points, by_hand, question, has_title, prompt, notebook.name, is_beside
            )
        )
    return checks


def calls_our_checks(cell: Cell, assignment: Assignment) -> bool:
    for statement in split_cell(cell.source) if cell.kind == "code" else []:
        names = (
            {*statement.source.replace(".", " ").split()} if statement.is_import else statement.uses
        )
        if names & {*assignment.checks}:
            return True
    return False


def points_of(cell: Cell) -> float:
    points = cell.nbgrader.get("points")
    if isinstance(points, str) and re.fullmatch(r"\d+(\.\d*)?", points):  # as older masters have it
        points = float(points)
    if not cell.grade_id or not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise Refusal(
            f"The master's graded cell {cell.grade_id!r} needs an id, and points from 0 up."
        )
    return float(points)
