"""A person's decision, from the review page to every output."""

import csv

import pytest

from browsing import expect
from support import REFERENCE, answer, exported, grade, grades, regrade, scores, starting, write

FLAGGED = {
    "a.py": answer("a39"),
    "b.py": starting("search", "import absent"),
    "c.py": answer("a07"),
}


@pytest.fixture
def graded(course, tmp_path):
    roster = write(tmp_path / "r.csv", "Username,HW [Total Pts: 50] |1\na,\nb,\nc,\n")
    grade(course, write(tmp_path / "class", FLAGGED), "--roster", roster, "--column", "HW")
    return course


def decided(course, text):
    write(course.root / "adjustments/mine.csv", f"student,question,score,reason\n{text}\n")
    return regrade(course)


def fill_in(page, score, reason):
    page.keyboard.type(score)
    page.keyboard.press("Tab")
    page.keyboard.type(reason)


def test_decisions_made_by_keyboard_reach_every_output(graded, page):
    before = grades(graded)
    page.goto((graded.root / "report.html").as_uri())
    page.get_by_role("link", name="Open the review page").click()
    expect(page.locator("article:visible")).to_contain_text("hard-coding")
    fill_in(page, "0", "=Looked up, <b>not</b> worked out")
    page.reload()
    expect(page.locator("article:visible").get_by_label("Score for propagate")).to_have_value("0")
    page.keyboard.press("Enter")
    expect(page.locator("article:visible")).to_contain_text("No module named 'absent'")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("0 of 2 still to decide")
    page.get_by_label("Look up").fill("c")
    page.keyboard.press("Enter")
    fill_in(page, "12.5", "A fair try\n")
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(saved := graded.root / "adjustments/review.csv")
    cells = [cell for row in csv.reader(saved.read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith("=")]

    assert "Needs a person" not in regrade(graded)
    assert scores(graded) == exported(graded)
    assert scores(graded) == {"a": before["a"]["search"], "b": before["b"]["score"], "c": "37.5"}
    assert (grades(graded)["c"]["propagate"], grades(graded)["c"]["adjustment"]) == ("12.5", "0")
    assert "c,37.5" in (graded.root / "upload.csv").read_text()
    assert "<p>=Looked up, &lt;b&gt;" in graded.feedback("a").read_text()
    assert "propagate: set to 12.5 by your instructor" in graded.feedback("c").read_text()
    page.goto((graded.root / "report.html").as_uri())
    expect(page.locator("#dealt-with")).to_contain_text("Dealt with: 3 students")


def test_a_decision_counts_for_a_changed_answer_and_the_flag_returns(graded, tmp_path):
    assert "absent" not in decided(graded, "b,Search,20,Only the import")
    output = grade(
        graded, write(tmp_path / "again/b.py", FLAGGED["b.py"].replace("absent", "gone"))
    )
    assert scores(graded)["b"] == "45"
    assert "No module named 'gone'" in output
    assert "changed since the manual decision on search in adjustments/mine.csv" in output
    assert "gone" not in decided(graded, "b,search,20,Still only the import")


def test_a_decision_comes_before_lateness(course, tmp_path):
    download = write(tmp_path / "d.zip", {"HW_a_attempt_2026-03-02-10-00-00_x.py": REFERENCE})
    grade(course, download, "--due", "2026-03-01 23:59", "--late-penalty", "10")
    decided(course, "a,search,15,")
    assert scores(course) == exported(course) == {"a": "36"}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("c,essay,3,", "'essay' is none of propagate, search"),
        ("c,search,3,\nc,search,4,", "conflict on the score for search"),
    ],
)
def test_a_decision_that_cannot_count_says_why(graded, rows, words):
    assert words in decided(graded, rows)
    assert scores(graded)["c"] == "35"
