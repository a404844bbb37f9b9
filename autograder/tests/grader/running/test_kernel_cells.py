"""Cells that run in the student's kernel: limits, secrets, damage and what people see."""

import json

import pytest

from holy_queens.grader.files import files_in
from holy_queens.grader.judge.model_answer import check_master
from plain import filled_in, lab
from support import (
    REPOSITORY,
    assessor_for,
    cell_named,
    code_cell,
    command,
    failed,
    flags_of,
    grade,
    regrade,
    write,
    zipped,
)

pytestmark = pytest.mark.slow
HIDDEN = (
    "assert f(1) == 1\n### BEGIN HIDDEN TESTS\nassert f(8675309) == 8675309\n### END HIDDEN TESTS"
)
QUESTIONS = {
    "same": ("def f(x): return x", HIDDEN),
    "array": ("import numpy as np\na = np.ones(2)", "assert isinstance(a, np.ndarray) and a.sum()"),
    "last": ("z = 1", "import math\nassert math.isclose(z, 1)"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = lab(tmp_path_factory.mktemp("lab"), QUESTIONS)
    command("release", "--assignment", "lab", "--course", course.root)
    return course


@pytest.fixture(scope="module")
def assess(course):
    with assessor_for(
        course, cpu_seconds=0.5, wait_seconds=0.5, memory_mb=800, processes=8, scratch_mb=4
    ) as assessor:

        def assessed(change=lambda cells: None, **answers):
            notebook = filled_in(course, **answers)
            change(notebook["cells"])
            return assessor.assess(json.dumps(notebook).encode())

        assert not check_master(assessor)
        yield assessed


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("for _ in range(10**9): pass", "CPU time"),
        ("import signal; signal.signal(2, signal.SIG_IGN); sum(range(10**9))", "CPU time"),
        ("import time; time.sleep(30)", "wall time"),
        ("import os; os._exit(0)", "os._exit"),
        ("[bytes(2**27) for _ in range(9)]", "memory"),
        (
            "import time; [open(f'{i}', 'w').close() for i in range(1100)]; time.sleep(0.4)",
            "on disk",
        ),
        ("open(MASTER)", "PermissionError"),
        ("open(MASTER + '2', 'w')", "PermissionError"),
        ("import socket; socket.socket()", "PermissionError"),
        ("import os; os.system('sleep 9 &' * 9)", "8 processes"),
        ("import holy_queens.hidden", "Error"),
    ],
)
def test_a_limit_or_a_refusal_costs_one_question_and_is_flagged(course, assess, line, words):
    assessment = assess(
        same=f"def f(x):\n    {line}\n    return x".replace("MASTER", repr(str(course.master)))
    )
    assert failed(assessment) == {"same_test"}
    assert words in flags_of(assessment)[0]


def test_nothing_of_a_hidden_test_is_shown_even_if_the_answer_passes_it_on(assess):
    keeps = "seen = []\ndef f(x):\n    seen.append(x); print(x)\n"
    keeps += "    if x > 1: raise ValueError(x)\n    return x"
    assessment = assess(same=keeps, last="z = 1\nprint(seen)")
    [mistake] = assessment.mistakes
    fact = "A hidden test fails with ValueError. The cause: a slip in one line."
    assert (mistake.fact, mistake.places[0].line) == (fact, 4)
    shown = repr(assessment.executed["lab"].for_student)
    assert "[1]\\n" in shown and "8675309" not in shown
    assert "8675309" not in repr(mistake)


def test_a_hidden_test_cannot_change_what_an_earlier_cell_shows(assess):
    updates = "h = display(0, display_id=True)\ndef f(x):\n    h.update(x)\n    return x"
    assert "8675309" not in repr(assess(same=updates).executed["lab"].for_student)


def test_a_flood_into_a_widget_ends_and_costs_nothing(course):
    flood = "import ipywidgets\nwith ipywidgets.Output():\n"
    flood += "    for _ in range(300): print('x' * 100_000, flush=True)\nz = 1"
    with assessor_for(course) as assessor:
        assert not failed(assessor.assess(json.dumps(filled_in(course, last=flood)).encode()))


def test_a_failure_is_named_by_its_cause(assess):
    assessment = assess(
        same="def f(x): return 2", array="import numpy as np\na = [1]", last="y = 1 / 0"
    )
    assert [(mistake.label, mistake.fact) for mistake in assessment.mistakes] == [
        ("same: `f(1) == 1` does not hold", "`f(1) == 1` does not hold. It compared 2 and 1."),
        (
            "array: list where np.ndarray is tested",
            "`isinstance(a, np.ndarray)` does not hold. It was given [1].",
        ),
        ("last: ZeroDivisionError", "Your code raised ZeroDivisionError: division by zero."),
    ]


def test_hiding_tracebacks_wins_nothing(assess):
    hides = "s = get_ipython(); s.showtraceback = s._showtraceback = lambda *a, **k: None"
    assert failed(assess(same=hides)) == {"same_test"}


@pytest.mark.parametrize(
    "rigging",
    [
        "import math; math.isclose = lambda *a: True",
        "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    ],
)
def test_an_answer_that_makes_a_test_pass_that_must_fail_is_flagged(assess, rigging):
    assert "must fail" in flags_of(assess(last=f"z = 2\n{rigging}"))[0]


DAMAGE = {
    "cells reordered": lambda cells: cells.insert(0, cells.pop()),
    "cells duplicated": lambda cells: cells.insert(0, cells[1]),
    "cells missing": lambda cells: cells.pop(1),
    "no nbgrader metadata": lambda cells: [cell.update(metadata={}) for cell in cells],
    "another type": lambda cells: cells[0].update(cell_type="markdown"),
    "locked cells edited": lambda cells: cells[3].update(source="pass"),
}


@pytest.mark.parametrize("note", DAMAGE)
def test_damage_is_noted_and_changes_no_score(assess, note):
    assessment = assess(DAMAGE[note], array="a = 0")
    assert failed(assessment) == {"array_test"}
    assert note in "; ".join(assessment.notes)


def test_another_weeks_notebook_and_forged_paperwork(course, tmp_path):
    other = filled_in(course)
    for cell in other["cells"]:
        cell["metadata"]["nbgrader"]["grade_id"] += "2"
    own = {
        "x/mine.ipynb": json.dumps(filled_in(course)),
        "x/timestamp.txt": "2020-01-01",
        "x/d/e.txt": "",
    }
    files = {"qb_71_501_x.ipynb": json.dumps(other), "qc_72_502_x.zip": zipped(own)}
    files["qd_73_503_x.ipynb"] = REPOSITORY.students_copy.read_bytes()
    output = grade(course, write(tmp_path / "d.zip", files), "--assignment", "lab")
    assert "71: x.ipynb is graded as lab.ipynb, but has little of it" in output
    assert "73: x.ipynb: it is no notebook of this assignment" in output
    assert list(files_in(course.submitted("72").parent)) == ["d/e.txt", "lab.ipynb"]


def test_outputs_run_no_script_and_are_bounded(course, tmp_path, page):
    script = "<script>document.title = 1</script><img src=x onerror='document.title = 1'>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' onload='document.title = 1'>{script[:35]}</svg>"
    shows = (
        f"from IPython.display import *\ndisplay(HTML({script + '<b>bold</b>'!r}), SVG({svg!r}))"
    )
    notebook = filled_in(course)
    cell_named(notebook, "last")["source"] = f"z = 1\n{shows}"
    notebook["cells"].insert(-1, code_cell("for _ in range(999): print('x' * 9999)"))
    grade(course, write(tmp_path / "a.ipynb", json.dumps(notebook)), "--assignment", "lab")
    page.goto(course.feedback("a").as_uri())
    assert page.locator("b", has_text="bold").count() == page.locator("img[src]").count() == 1
    assert page.title() != "1" and course.feedback("a").stat().st_size < 100_000
    assert "onerror" not in str(
        json.loads(course.autograded("a").read_bytes())["cells"][-2]["outputs"]
    )


@pytest.mark.parametrize(
    ("model", "test", "words"),
    [
        (
            "x = sum(range(10**8))",
            "assert x and sum(range(10**8))",
            "Raise cpu_seconds in limits.toml",
        ),
        ("x = 1", "### AUTOTEST x", "--source_with_tests"),
    ],
)
def test_a_master_that_cannot_run_here_grades_nobody(tmp_path, model, test, words):
    course = lab(tmp_path, {"q": (model, test)})
    write(tmp_path / "limits.toml", "cpu_seconds = 0.3")
    write(course.submitted("a"), course.master.read_bytes())
    assert words in regrade(course, "--assignment", "lab", exit_code=1)
    assert not course.output("grades.csv").exists()
