"""With default settings, no work and no mark is lost."""

import json
import shutil
import sqlite3

import pytest

from holy_queens.grader.files import files_in
from plain import answer_cell, filled_in, lab, notebook_of, plain_course
from support import (
    REFERENCE,
    cell_named,
    command,
    edit_master,
    grade,
    graded_cell,
    grades,
    regrade,
    scores,
    write,
)

pytestmark = pytest.mark.slow
LAB = ("--assignment", "lab")
QUESTIONS = {name: (f"{name} = 1", f"assert {name} == 1") for name in ("one", "two", "three")}


def released(course):
    command("release", "--course", course.root, "--assignment", course.name)
    return course


def attempt(student, day, content, file="work.ipynb"):
    text = content if isinstance(content, str) else json.dumps(content)
    return {f"HW_{student}_attempt_2026-03-0{day}-10-00-00_{file}": text}


@pytest.fixture
def weeks(course):
    """Two assignments beside Holy Queens. The second's master was copied from the first's."""
    config = (course.root / "nbgrader_config.py").read_text()
    first = released(lab(course.root, QUESTIONS, config=config))
    shutil.copytree(first.master.parent, first.master.parent.with_name("lab2"))
    second = plain_course(course.root, "lab2")
    edit_master(
        second, lambda notebook: cell_named(notebook, "two_test").update(source="assert two")
    )
    return first, released(second)


def test_another_assignments_download_is_refused(course, weeks, tmp_path):
    first, second = weeks
    grade(first, write(tmp_path / "1.zip", attempt("a", 1, filled_in(first))), *LAB)
    before = files_in(course.root / "submitted")
    later = write(tmp_path / "2.zip", attempt("a", 8, filled_in(second, one="")))
    for options in (LAB, ()):
        assert "give --assignment lab2" in grade(first, later, *options, exit_code=1)
    foreign = write(tmp_path / "3.zip", attempt("a", 9, notebook_of([answer_cell("z", "zz = 0")])))
    assert "fit no assignment" in grade(first, foreign, *LAB, exit_code=1)
    assert files_in(course.root / "submitted") == before


def test_a_resit_is_told_from_the_exam_that_was_mended_since(tmp_path):
    exam = released(lab(tmp_path / "c", QUESTIONS))
    download = write(tmp_path / "1.zip", attempt("a", 1, work := filled_in(exam), "lab.ipynb"))
    write(exam.root / "source/resit/resit.ipynb", exam.master.read_text())
    released(plain_course(exam.root, "resit"))
    later = write(tmp_path / "2.zip", attempt("a", 8, work, "resit.ipynb"))
    assert "give --assignment resit" in grade(exam, later, *LAB, exit_code=1)
    edit_master(exam, lambda notebook: cell_named(notebook, "two_test").update(source="assert two"))
    grade(released(exam), download, *LAB)
    assert scores(exam) == {"a": "6"}


def test_a_wrong_or_unreadable_file_never_blocks_a_readable_one(weeks, tmp_path):
    first, second = weeks
    right, wrong = filled_in(first), filled_in(second, one="")
    others = attempt("x", 1, right) | attempt("y", 1, right) | attempt("z", 1, right)
    files = attempt("a", 1, right) | attempt("b", 5, wrong) | attempt("c", 1, right)
    grade(first, write(tmp_path / "1.zip", others | files | attempt("c", 2, "%PDF", "c.pdf")), *LAB)
    assert "it is a notebook of lab2" in grades(first)["b"]["note"]
    files = attempt("a", 5, wrong) | attempt("b", 1, right)
    grade(first, write(tmp_path / "2.zip", others | files), *LAB)
    assert set(scores(first).values()) == {"6"}
    for student in "ac":
        assert "a later hand-in is set aside" in grades(first)[student]["note"]


def test_good_work_stays_after_its_notebook_is_renamed(tmp_path):
    course = released(lab(tmp_path / "c", QUESTIONS))
    right, notes = filled_in(course), notebook_of([answer_cell("z", "zz = 0")])
    grade(course, write(tmp_path / "1.zip", attempt("a", 1, right) | attempt("b", 1, right)), *LAB)
    course.master.rename(course.master.with_name("week1.ipynb"))
    later = attempt("a", 2, "%PDF", "a.pdf") | attempt("b", 2, notes, "week1.ipynb")
    grade(
        course := released(plain_course(course.root, "lab")), write(tmp_path / "2.zip", later), *LAB
    )
    assert scores(course) == {"a": "6", "b": "6"}


def test_marks_follow_two_renamed_notebooks_that_share_a_cell_id(tmp_path):
    def part(number):
        why = graded_cell("why", 5, f"# Part {number}.", solution=True, locked=False)
        return notebook_of([why, graded_cell("test", 1, f"assert {number}")])

    write(
        tmp_path, {"nbgrader_config.py": "", "source/lab": {"a.ipynb": part(1), "b.ipynb": part(2)}}
    )
    course = released(plain_course(tmp_path, "lab"))
    shutil.copytree(course.students_copy.parent, course.submitted("s").parent)
    regrade(course, *LAB)
    marks = (
        "SELECT notebook.name, manual_score FROM grade JOIN base_cell c ON c.id = cell_id"
        " JOIN notebook ON notebook.id = c.notebook_id WHERE manual_score IS NOT NULL"
    )
    with sqlite3.connect(course.gradebook) as db:
        for name, score in (("a", 1), ("b", 4)):
            db.execute(
                "UPDATE grade SET manual_score = ? WHERE cell_id = (SELECT c.id FROM base_cell c"
                " JOIN notebook n ON n.id = c.notebook_id WHERE n.name = ? AND c.name = 'why'"
                " AND type = 'GradeCell')",
                [score, name],
            )
    folder = course.master.parent
    for old, new in (("a", "z"), ("b", "y")):
        (folder / f"{old}.ipynb").rename(folder / f"{new}.ipynb")
    regrade(course := released(plain_course(tmp_path, "lab")), *LAB)
    with sqlite3.connect(course.gradebook) as db:
        assert dict(db.execute(marks)) == {"z": 1, "y": 4}
    assert scores(course) == {"s": "7"}


def test_what_is_filed_under_no_assignments_name_is_reported(weeks, tmp_path):
    first, _ = weeks
    settings = '\n[assignments.LAB.lateness]\ndue = "2026-03-01"\npercent_a_day = 50\n'
    write(first.settings_file, first.settings_file.read_text() + settings)
    write(first.root / "adjustments/Lab/mine.csv", "student,add\na,1")
    download = write(tmp_path / "1.zip", attempt("a", 2, filled_in(first)))
    assert "No assignment" not in grade(first, download, *LAB)
    assert scores(first) == {"a": "4"}
    first.master.parent.rename(first.master.parent.with_name("week1"))
    output = grade(first, download, "--assignment", "week1")
    for words in (
        "students' work in submitted/",
        "[assignments.LAB]",
        "adjustments/Lab/",
        "name back",
    ):
        assert words in output
    assert "move its files up" not in output


def test_the_advice_on_undoing_names_one_assignments_folder(course, tmp_path):
    assert "delete submitted/a/holy_queens." in grade(course, write(tmp_path / "a.py", REFERENCE))


def test_two_canvas_files_of_one_student_are_two_files(tmp_path):
    names = ["data.csv", "data-2.csv", "task-1.py", "task-2.py"]
    test = f"assert [open(name).read() for name in {names}] == {names}"
    course = lab(tmp_path / "c", {"q": (f"for n in {names}: open(n, 'w').write(n)", test)})
    files = {f"qa_71_50{i}_{name}": name for i, name in enumerate(names)}
    files["qa_71_509_lab-1.ipynb"] = json.dumps(filled_in(released(course), q="pass"))
    grade(course, write(tmp_path / "d.zip", files), *LAB)
    assert scores(course) == {"71": "2"}


def test_a_file_whose_name_ends_like_the_courses_is_the_students_own(tmp_path):
    question = ("open('clean_data.csv', 'w')", "open('clean_data.csv')")
    course = released(lab(tmp_path / "c", {"q": question}, {"data.csv": "given"}))
    files = {"lab.ipynb": json.dumps(filled_in(course, q="pass")), "clean_data.csv": "x" * 2**21}
    grade(course, write(tmp_path / "class/a", files).parent, *LAB)
    assert scores(course) == {"a": "2"}


@pytest.mark.parametrize("in_place", [False, True])
def test_a_hand_in_with_the_courses_large_file_is_graded(tmp_path, in_place):
    course = released(lab(tmp_path / "c", QUESTIONS, {"data/big.bin": "small here"}))
    folder = course.submitted("a").parent if in_place else tmp_path / "class/a"
    write(folder, {"lab.ipynb": json.dumps(filled_in(course)), "data/big.bin": "", "own.bin": ""})
    for name in ("data/big.bin", "own.bin"):
        with (folder / name).open("wb") as file:
            file.truncate(210 * 2**20)
    output = regrade(course, *LAB) if in_place else grade(course, folder.parent, *LAB)
    assert scores(course) == {"a": "6"}
    assert "own.bin is left out" in output and "big.bin" not in output
