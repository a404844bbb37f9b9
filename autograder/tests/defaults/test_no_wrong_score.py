"""With default settings, a score is what the test's author meant, and nobody is falsely accused."""

import json

import pytest

from holy_queens.grader.errors import Refusal
from holy_queens.grader.publishing.publish import publish_again
from kernels import graded as graded_once
from plain import filled_in, lab
from support import (
    REFERENCE,
    answer,
    cell_named,
    command,
    edit_master,
    grade,
    grades,
    regrade,
    scores,
    write,
)

pytestmark = pytest.mark.slow
WARNS = "import warnings\ndef f():\n    warnings.warn('old\\nway', FutureWarning)\n"
PRINTS = "import sys\n" + WARNS + "    print('no', file=sys.stderr)"
# The model answer, the test, the student's answer, its score of 2, and words of the note.
CELLS = {
    "false": ("s = True", "s", "s = False", "0", "false_test ends in False, and so fails here"),
    "numpy": (
        "import numpy as np\ns = np.True_",
        "s",
        "import numpy as np\ns = np.False_",
        "0",
        "",
    ),
    "array": ("s = np.ones(2)", "s == 1", "s = np.arange(2)", "0", "array_test ends in False"),
    "nan": ("s = np.int64(2)", "s", "s = np.float64('nan')", "0", "no score within its points"),
    "shown": ("s = False", "s", "s = False", "2", ""),
    "number": ("s = np.int64(2)", "s", "s = np.float64(0.5)", "0.5", "number_test ends in a numpy"),
    "error": ("s = np.float64(1e-9)", "s", "s = np.float64(2e-9)", "2", "not taken for its score"),
    "warns": ("def f(): pass", "f()", WARNS, "2", "warns_test gave a warning, which costs nothing"),
    "partly": ("def f(): pass", "f(); 1", WARNS, "1", ""),
    "prints": ("def f(): pass", "f()", PRINTS, "0", ""),
}


def graded(course, **answers):
    command("release", "--course", course.root, "--assignment", "lab")
    write(course.submitted("a"), json.dumps(filled_in(course, **answers)))
    return regrade(course, "--assignment", "lab")


def test_false_a_numpy_number_and_a_warning(tmp_path):
    course = lab(tmp_path, {name: cell[:2] for name, cell in CELLS.items()})
    graded(course, **{name: cell[2] for name, cell in CELLS.items()})
    row = grades(course)["a"]
    assert {name: row[name] for name in CELLS} == {name: cell[3] for name, cell in CELLS.items()}
    assert [words for *_, words in CELLS.values() if words not in row["note"]] == []
    assert "shown_test" not in row["note"]


def test_a_stale_test_comes_first_and_the_rest_is_graded(tmp_path):
    questions = {"old": ("import numpy as np", "np.float(1)"), "new": ("x = 1", "assert x == 1")}
    output = graded(course := lab(tmp_path, questions))
    assert scores(course) == {"a": "2"}
    assert "Needs a person\n  The model answer fails the test old_test" in output
    assert "sandbox" not in output and "our set-up" not in output
    assert "no fault of yours" in course.feedback("a").read_text()


@pytest.mark.parametrize("source", ["np.float(1)", "check_search(HolyQueens, ['.'], 2, ['Q'])"])
def test_a_stale_test_in_holy_queens_costs_only_its_own_points(course, tmp_path, source):
    edit_master(course, lambda notebook: cell_named(notebook, "search_six").update(source=source))
    output = grade(course, write(tmp_path / "class", {"a.py": REFERENCE, "b.py": answer("a07")}))
    assert scores(course) == {"a": "45", "b": "30"}
    assert "Needs a person\n  The model answer fails the test search_six" in output


def test_a_refusal_of_our_own_stops_the_class_and_is_named(tmp_path):
    secret = write(tmp_path / "elsewhere.txt", "1")
    course = lab(tmp_path / "c", {"q": (f"x = open({str(secret)!r}).read()", "assert x")})
    write(course.submitted("a"), course.master.read_bytes())
    output = regrade(course, "--assignment", "lab", exit_code=1)
    assert "the cell q raised PermissionError" in output and "`read` in limits.toml" in output


def test_hard_coding_earns_nothing(course, tmp_path):
    grade(course, write(tmp_path / "a.py", answer("a39")))
    assert scores(course) == {"a": "0"}


def test_the_desk_gives_no_new_hand_in_the_old_ones_score(tmp_path):
    graded_once(course := lab(tmp_path, {"q": ("x = 1", "assert x")}), q="x = 0")
    write(course.submitted("a"), json.dumps(filled_in(course)))  # as a stopped run leaves it
    with pytest.raises(Refusal, match="not graded yet"):
        publish_again(course, None)


def test_grade_opens_the_desk_again_after_a_notebook_that_nbgrader_ignores_was_added(tmp_path):
    config = "c.CourseDirectory.ignore = ['draft*']"
    graded(course := lab(tmp_path, {"q": ("x = 1", "assert x")}, config=config))
    write(course.submitted("a").with_name("draft.ipynb"), "{}")
    regrade(course, "--assignment", "lab")
    assert publish_again(course, None).roll.results["a"].score == 2
