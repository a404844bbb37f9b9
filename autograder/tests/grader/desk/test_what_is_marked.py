"""Which answers count as the same or as blank, and what stands beside them, in a browser."""

import json

import pytest

from browsing import expect
from marking_desk import desk_of, eventually, press, reaches_everything, text_cell
from plain import answer_cell, filled_in, hand_out, notebook_of, plain_course
from support import code_cell, graded_cell, grades, regrade, write

LAB = ("--assignment", "lab")
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
TESTS = """import numpy as np
assert np.float64(half(4)) == 2
### BEGIN HIDDEN TESTS
assert half(3) == 1.5
assert half(-2) == -1
### END HIDDEN TESTS"""


def model(source):
    return f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"


def hand_in(course, student, files=(), added=(), **answers):
    notebook = filled_in(course, **answers)
    notebook["cells"] += added
    write(course.submitted(student).parent, {"lab.ipynb": json.dumps(notebook), **dict(files)})


@pytest.fixture
def lab(tmp_path):
    cells = [
        answer_cell("half", model("def half(x): return x / 2")),
        graded_cell("half_test", 2, TESTS),
        graded_cell("plot", 3, model(PLOT), solution=True, locked=False),
        text_cell("cell-0123456789", "## Part E\nProve it.", points=4, grade=False, task=True),
    ]
    write(tmp_path, {"nbgrader_config.py": "", "source/lab/lab.ipynb": notebook_of(cells)})
    hand_out(course := plain_course(tmp_path, "lab"))
    return course


def test_answers_are_the_same_only_with_the_same_comments_and_files(lab, page):
    right, wrong = "x = 1  # since it halves", "x = 1  # since it doubles"
    for student, plot in {"a": right, "b": f"{right}  \n", "c": wrong, "d": "x = 1"}.items():
        hand_in(lab, student, {"tools.py": "y = 1"}, plot=plot)
    hand_in(lab, "e", {"tools.py": "y = 2"}, plot=right)
    hand_in(lab, "f", {"tools.py": "y = 1", "extra.ipynb": notebook_of([])}, plot=right)
    regrade(lab, *LAB)
    with desk_of(lab) as desk:
        page.goto(desk.address("question", question="plot", student="a"))
        expect(page.locator(".others")).to_have_text("b")
        expect(page.locator(".file")).to_contain_text("y = 1")
        expect(page.locator("#model img")).to_be_visible()
        press(page, "Enter")
        reaches_everything(lab, "b", "5")
    write(lab.master.with_name("tools.py"), "y = 1")  # which is no change of the students'
    assert "has changed" not in regrade(lab, *LAB)
    hand_in(lab, "a", plot=wrong)
    hand_in(lab, "b", {"tools.py": "y = 3"}, plot=f"{right}  \n")
    regrade(lab, *LAB)
    rows = grades(lab)
    assert [rows[student]["plot"] for student in "abcde"] == ["3", "3", "0", "0", "0"]
    assert all("the answer has changed" in rows[student]["note"] for student in "ab")
    assert "the course's tools.py ran in place of the one handed in" in rows["b"]["note"]
    with desk_of(lab) as desk:
        page.goto(desk.address("question", question="plot", student="e"))
        expect(page.locator(".file")).to_contain_text("y = 2")


def test_a_blank_task_starts_from_0_and_a_blank_answer_waits_for_nobody(lab, page):
    write(lab.submitted("blank"), lab.students_copy.read_bytes())
    hand_in(lab, "done", added=[code_cell("print(1 + 2)") | {"id": "new"}], plot="1")
    said = regrade(lab, *LAB)
    assert said.count("to be marked") == 1 and "3 answers to 2 questions wait" in said
    assert "is missing" not in said and "no answer to plot" in grades(lab)["blank"]["note"]
    with desk_of(lab) as desk:
        page.goto(desk.address("question", question="Part E", student="done"))
        expect(page.get_by_label("Score")).to_have_attribute("placeholder", "4")
        page.goto(desk.address("question", question="Part E", student="blank"))
        press(page, "Enter")
        eventually(lambda: "to be marked" not in grades(lab)["blank"]["note"])
        assert grades(lab)["blank"]["score"] == "0"
        page.goto(desk.address("question", question="Part E", student="blank"))
        with page.expect_navigation():
            page.locator("#start").select_option("always")
        expect(page.get_by_label("Score")).to_have_attribute("placeholder", "4")
        reaches_everything(lab, "blank", "4")
        with page.expect_navigation():
            page.locator("#start").select_option("full")
        reaches_everything(lab, "blank", "0")


def test_the_report_names_each_hidden_test_and_a_page_links_to_its_failure(lab, page):
    answers = {"a": "x // 2", "b": "int(x / 2)", "c": "abs(x) / 2", "d": "x"}
    for student, value in answers.items():
        hand_in(lab, student, half=f"def half(x): return {value}", plot="1")
    regrade(lab, *LAB)
    page.goto(lab.output("report.html").as_uri())
    rows = [" ".join(row.split()) for row in page.locator("#hidden tbody tr").all_inner_texts()]
    assert rows == [
        "half half_test assert half(3) == 1.5 2 students",
        "half half_test assert half(-2) == -1 1 student",
    ]
    assert "`" not in page.inner_text("main")
    assert "1.5" not in lab.feedback("a").read_text().partition("<main")[2]
    page.goto(lab.feedback("d").as_uri())
    page.locator("#questions").get_by_role("link", name="the test fails").click()
    expect(page.locator(":target .fact")).to_contain_text("It compared 4.0 and 2.")
    assert "`" not in page.inner_text("main")
