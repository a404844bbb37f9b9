"""The grader knows only the `Assignment` that it is given."""

import json
import re
import sqlite3

import nbformat
import pytest

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.grader.assignment import Assignment, Places
from holy_queens.grader.commands.grade import Options, grade
from holy_queens.grader.course.folder import Course
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.releasing.handout import release
from holy_queens.grader.report.student import Feedback
from plain import filled_in, lab
from support import (
    REFERENCE,
    cell_named,
    edit_master,
    graded_cell,
    grades,
    scores,
    students_kernel,
    write,
)
from support import grade as grade_command

DOUBLE = "def double(x):\n    return 2 * x"
WALLS = "\n\n    def walls(self):\n        return int(np.sum(self.board == {}))\n"


class Cheering(Feedback):
    def page(self):
        return super().page() + "Well done."


@pytest.mark.slow
def test_another_exercise_has_its_own_places_and_stages(tmp_path):
    stages = {"Feedback": f"{__name__}:Cheering"}
    toy = Assignment("lab", "Toy", Places("toy", "toy", "toy", ()), ("lab",), stages=stages)
    root = lab(tmp_path / "course", {"double": (DOUBLE, "assert double(3) == 6")}).root
    course = Course.at(root, toy)
    release(course)
    squares = filled_in(course, double="def double(x): return x * x")
    answers = {"adds.ipynb": json.dumps(filled_in(course)), "squares.ipynb": json.dumps(squares)}
    grade(course, write(tmp_path / "class", answers), Options(jobs=1))
    assert scores(course) == {"adds": "2", "squares": "0"}
    assert (root / "toy/grades.csv").exists()
    assert course.feedback("adds").read_text().endswith("Well done.")
    nbformat.validate(nbformat.read(course.autograded("squares"), 4))


def test_a_third_question_takes_only_cells_in_the_master(course, tmp_path):
    def change(notebook):
        cell = cell_named(notebook, "answer")
        cell["source"] = "".join(cell["source"]) + WALLS.format("WALL")
        check = 'assert HolyQueens(read_board(["#.#"])).walls() == 2'
        notebook["cells"].append(graded_cell("walls_counted", 4, check))

    edit_master(course, change)
    answers = {f"{name}.py": REFERENCE + WALLS.format(name) for name in ("WALL", "EMPTY")}
    grade(course, write(tmp_path / "class", answers), Options(jobs=1))
    assert {name: row["walls"] for name, row in grades(course).items()} == {
        "EMPTY": "0",
        "WALL": "4",
    }


def test_a_call_runs_the_method_that_it_names():
    outcome = InProcess(students_kernel(REFERENCE)["HolyQueens"]).attempt(Call("count", ("Q.",)))
    assert "no attribute 'count'" in outcome.detail


def test_the_grader_never_names_the_exercise():
    words = re.compile(r"\b(HolyQueens|[Bb]oards?|[Qq]ueens?|propagate)\b|['\"]search['\"]")
    for path in (PACKAGE / "grader").rglob("*.py"):
        assert not words.search(path.read_text().replace("holy-queens", "")), path


def test_a_gradebook_of_another_version_is_not_written_to(course, tmp_path):
    with sqlite3.connect(course.gradebook) as db:
        db.execute("UPDATE alembic_version SET version_num = 'later'")
    before = course.gradebook.read_bytes()
    assert "version later" in grade_command(
        course, write(tmp_path / "a.py", REFERENCE), exit_code=1
    )
    assert course.gradebook.read_bytes() == before
