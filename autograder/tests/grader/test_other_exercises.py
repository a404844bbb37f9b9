"""The grader knows only the `Assignment` that it is given."""

import dataclasses
import re
import sqlite3

import nbformat
import pytest

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.assignment import Assignment, Question
from holy_queens.grader.commands.grade import Options, grade
from holy_queens.grader.commands.init import create_course
from holy_queens.grader.package import PACKAGE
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

DOUBLE = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
WALLS = "\n\n    def walls(self):\n        return int(np.sum(self.board == {}))\n"


@pytest.mark.slow
def test_a_toy_exercise_of_one_function(tmp_path):
    master = nbformat.v4.new_notebook()
    master.cells = nbformat.from_dict(
        [
            graded_cell("answer", 0, DOUBLE, grade=False, solution=True, locked=False),
            graded_cell("double_two", 1, "assert double(2) == 4"),
            graded_cell("double_three", 2, "assert double(3) == 6"),
        ]
    )
    write(tmp_path / "files", {"source/toy/toy.ipynb": nbformat.writes(master)})
    write(tmp_path / "files/nbgrader_config.py", "c.CourseDirectory.release_directory='assignment'")
    question = Question("double", hint="Is twice the same as squared?")
    toy = Assignment("toy", "Toy", "double", "function", (question,), tmp_path / "files")
    course = create_course(tmp_path / "course", toy)
    answers = {"adds.py": "def double(x): return x + x", "squares.py": "double = lambda x: x * x"}
    grade(course, write(tmp_path / "class", answers), Options(jobs=1))
    assert scores(course) == {"adds": "3", "squares": "1"}
    assert grades(course)["squares"]["double"] == "1"
    assert question.hint in course.feedback("squares").read_text()
    nbformat.validate(nbformat.read(course.autograded("squares"), 4))


@pytest.mark.afresh
def test_a_third_question_is_one_question_and_cells_in_the_master(course, tmp_path):
    def change(notebook):
        cell = cell_named(notebook, "answer")
        cell["source"] = "".join(cell["source"]) + WALLS.format("WALL")
        check = 'assert HolyQueens(read_board(["#.#"])).walls() == 2'
        notebook["cells"].append(graded_cell("walls_counted", 4, check))

    edit_master(course, change)
    third = Question("walls", hint="Which constant stands for a wall?")
    extended = dataclasses.replace(HOLY_QUEENS, questions=(*HOLY_QUEENS.questions, third))
    course = dataclasses.replace(course, assignment=extended)
    answers = {f"{name}.py": REFERENCE + WALLS.format(name) for name in ("WALL", "EMPTY")}
    grade(course, write(tmp_path / "class", answers), Options(jobs=1))
    assert {name: row["walls"] for name, row in grades(course).items()} == {
        "EMPTY": "0",
        "WALL": "4",
    }
    assert third.hint in course.feedback("EMPTY").read_text()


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
