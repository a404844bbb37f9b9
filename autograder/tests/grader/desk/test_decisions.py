"""A person's decision, from the desk or a file, to every output."""

import pytest

from browsing import expect
from marking_desk import desk_of, eventually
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


def test_decisions_made_by_keyboard_reach_every_output(graded, page):
    before = grades(graded)
    with desk_of(graded) as desk:
        for question, student, shown, keys in [
            ("propagate", "a", "hard-coding", "c=Looked up, <b>not</b> worked out\t0"),
            ("search", "a", "hard-coding", ""),
            ("search", "b", "No module named 'absent'", ""),
            ("propagate", "c", "def propagate", "s12.5"),
        ]:
            page.goto(desk.address("question", question=question, student=student))
            expect(page.locator("#answer")).to_contain_text(shown)
            page.keyboard.type(keys)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        eventually(lambda: "c,37.5" in (graded.root / "upload.csv").read_text())
    assert not (graded.root / "adjustments").exists()

    assert "Needs a person" not in regrade(graded)
    assert scores(graded) == exported(graded)
    assert scores(graded) == {"a": before["a"]["search"], "b": before["b"]["score"], "c": "37.5"}
    assert (grades(graded)["c"]["propagate"], grades(graded)["c"]["adjustment"]) == ("12.5", "0")
    assert "=Looked up, &lt;b&gt;" in graded.feedback("a").read_text()
    assert "propagate: set to 12.5 by your instructor" in graded.feedback("c").read_text()
    page.goto((graded.root / "report.html").as_uri())
    expect(page.locator("#dealt-with")).to_contain_text("Dealt with: 3 students")


def test_a_file_saved_from_the_review_page_of_release_1_2_counts(graded):
    rows = ["student question score reason", "b search  ok", "c propagate 12.5 '=Fair"]
    lines = (",".join(f'"{cell}"' for cell in row.split(" ")) + "\r\n" for row in rows)
    write(graded.root / "adjustments/review.csv", "\ufeff" + "".join(lines))
    assert "absent" not in regrade(graded)
    assert scores(graded)["c"] == "37.5"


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


def test_a_decision_on_no_question_says_why(graded):
    assert "'essay' is none of propagate, search" in decided(graded, "c,essay,3,")
    assert scores(graded)["c"] == "35"


def test_the_last_of_two_rows_counts(graded):
    decided(graded, "c,search,3,\nc,search,4,")
    assert grades(graded)["c"]["search"] == "4"
