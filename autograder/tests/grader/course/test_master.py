"""The master is the one source of checks, for our grader and for nbgrader."""

import base64
import json
import shutil
import sys
import zlib

import pytest

from support import (
    REFERENCE,
    REPOSITORY,
    STUB,
    answer,
    assessor_for,
    bare,
    cell_named,
    code_cell,
    command,
    course_in,
    edit_master,
    exported,
    grade,
    graded_cell,
    grades,
    handed_in,
    nbgrader,
    scores,
    students_kernel,
    total,
    without_lesson,
    write,
)

NEW_METHOD = "\n\n    def walls(self):\n        return int(np.sum(self.board == WALL))\n"


def test_the_committed_students_copy_is_fresh(new_course):
    committed, made = (
        json.loads(course.students_copy.read_bytes()) for course in (REPOSITORY, new_course)
    )
    for notebook in (committed, made):  # other builds of zlib pack the same text in other ways
        cell = cell_named(notebook, "setup_toolkit")
        cell["source"] = zlib.decompress(base64.b64decode(cell["source"][-1].split('"')[1]))
        del cell["metadata"]["nbgrader"]["checksum"]
    assert committed["cells"] == made["cells"], "Run `holy-queens release`."


def test_the_students_copy_gives_nothing_away():
    students_kernel(STUB)  # which unpacks the toolkit
    text = REPOSITORY.students_copy.read_text() + sys.modules["holy_queens_toolkit"].source
    assert "def check_search" in text
    for secret in (
        "HIDDEN TESTS",
        "import hidden",
        "queen_row",
        "def propagated",
        "def placements",
        "from holy_queens.",
    ):
        assert secret not in text


def test_both_graders_agree_on_an_edited_master(course, tmp_path):
    def change(notebook):
        without_lesson(notebook)
        cell = cell_named(notebook, "answer")
        solution = NEW_METHOD.replace(
            "        return", "        ### BEGIN SOLUTION\n        return"
        )
        cell["source"] = "".join(cell["source"]) + solution + "        ### END SOLUTION"
        cell_named(notebook, "search_six")["metadata"]["nbgrader"]["points"] = 8
        notebook["cells"].append(
            graded_cell("walls", 4, 'assert HolyQueens(read_board(["#.#"])).walls() == 2')
        )

    nbgrader(course, "generate_assignment", "holy_queens", "--force")
    edit_master(course, change)
    command("release", "--course", course.root)
    assert "passes all the tests" in nbgrader(course, "validate", course.master)
    codes = {
        "new": REFERENCE + NEW_METHOD,
        **{name: answer(name) for name in ("a36", "a07", "a27")},
    }
    for student, code in codes.items():
        write(course.submitted(student), handed_in(code, course=course))
    theirs = course_in(shutil.copytree(course.root, tmp_path / "theirs"))
    grade(course, course.root / "submitted")
    nbgrader(theirs, "autograde", "holy_queens")
    assert scores(course) == exported(course)
    strict = {
        s: float(row["score"]) - float(row["credit_back"]) for s, row in grades(course).items()
    }
    assert strict == {student: float(score) for student, score in exported(theirs).items()}
    assert (scores(course)["new"], scores(course)["a36"]) == ("57", "53")


def test_nbgraders_own_feedback_leaks_no_hidden_test(course, tmp_path):
    grade(course, write(tmp_path / "sample.ipynb", handed_in(answer("a07"))))
    nbgrader(course, "generate_feedback", "holy_queens", "--force")
    page = course.feedback("sample").read_text()
    assert "A wall stops an attack" in page
    assert "HIDDEN TESTS" not in page


# Each cell, with what the model answer and the stub earn of its 2 points.
MAY_DO = {
    "in_place": (
        "hq = HolyQueens(read_board(['Q.']))\nhq.propagate()\nassert (hq.board == [[1, 2]]).all()",
        2,
        0,
    ),
    "function": (
        "def count(k):\n    return HolyQueens(tiny).search(k) is None\nassert count(9)",
        2,
        0,
    ),
    "isinstance": (
        "assert isinstance(HolyQueens(tiny), HolyQueens) and not hasattr(HolyQueens, 'nothing')",
        2,
        2,
    ),
    "raises": ("import pytest\nwith pytest.raises(AttributeError):\n    HolyQueens(None)", 2, 2),
    "partial_credit": (
        "try:\n"
        "    HolyQueens(tiny).propagate()\n"
        "    earned = 2\n"
        "except Exception:\n"
        "    earned = 0.5\n"
        "earned",
        2,
        0.5,
    ),
    "output": (
        "import io, contextlib\n"
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n"
        "    HolyQueens(tiny).show()\n"
        "assert out.getvalue() == '..\\n'",
        2,
        2,
    ),
    "subclass": ("class Mine(HolyQueens): pass\nassert Mine(tiny).search(1) is not None", 2, 0),
    "loop": (
        "for n in (1, 2):\n    check_propagate(HolyQueens, ['Q' + '.' * n], ['Q' + '*' * n])",
        2,
        0,
    ),
    "both": ("from holy_queens import hidden\nhidden.search_walls(HolyQueens)\n1.5", 1.5, 0),
}


def test_what_a_graded_cell_may_do(course):
    def change(notebook):
        without_lesson(notebook)
        for name, (source, *_) in MAY_DO.items():
            notebook["cells"] += [
                code_cell("tiny = read_board(['..'])"),
                graded_cell(name, 2, source),
            ]

    edit_master(course, change)
    with assessor_for(course) as assessor:
        right, stub = (assessor.assess(bare(code)) for code in (REFERENCE, STUB))
    earned = {name: [total(right, name), total(stub, name)] for name in MAY_DO}
    assert earned == {name: points for name, (_, *points) in MAY_DO.items()}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("assert HolyQueens(np.zeros((1, 1))).search(2) is not None", "extra"),
        ("check_search(HolyQueens, given=['.'], target=2, example=['Q'])", "extra"),
        ("assert (", "SyntaxError"),
    ],
)
def test_a_fault_in_the_master_stops_its_release(course, source, cause):
    edit_master(course, lambda notebook: cell_named(notebook, "search_six").update(source=source))
    output = command("release", "--course", course.root, exit_code=1)
    assert cause.replace("extra", "search_six") in output


def test_a_cell_to_be_marked_by_hand_waits_for_a_person(course, tmp_path):
    cell = graded_cell("essay", 5, "# why?", solution=True, locked=False)
    edit_master(course, lambda notebook: notebook["cells"].append(cell))
    grade(course, write(tmp_path / "sample.py", REFERENCE))
    assert "essay waits to be marked" in grades(course)["sample"]["note"]


def test_init_never_overwrites(course):
    write(course.master, "mine")
    assert "never overwrites" in command("init", course.root, exit_code=1)
    assert "your own" in command("demo", course.root, exit_code=1)
    assert course.master.read_text() == "mine"


@pytest.mark.parametrize("arguments", [["release"], ["gradescope"], ["grade", "."]])
def test_a_folder_that_is_no_course_is_pointed_to_init(tmp_path, arguments):
    assert "holy-queens init" in command(*arguments, "--course", tmp_path, exit_code=1)
