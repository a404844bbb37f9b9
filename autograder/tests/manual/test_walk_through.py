"""The walk-through's commands print what it shows, and do what it says."""

import zipfile

import pytest

from browsing import expect
from marking_desk import eventually
from plain import plain_course
from support import scores
from walk_through import STEPS, Reader, assert_shows


@pytest.mark.slow
def test_a_term_from_the_first_check_to_the_next_term(tmp_path, page):
    lab = plain_course(tmp_path / "stats", "lab1")
    with Reader(tmp_path) as reader:
        for step in (1, 2, 3):
            reader.follow(step)
        handout = lab.students_copy.read_text()
        assert "median([1, 2, 6])" in handout
        assert "[2, 8, 6]" not in handout and "sorted(" not in handout

        reader.follow(4)
        assert scores(lab)["4003"] == "6"
        reader.follow(5)
        reader.mark(page, "plot")
        reader.mark(page, "typical")
        eventually(lambda: "One storm distorts" in lab.feedback("4012").read_text())
        eventually(lambda: "No reason is given" in lab.feedback("4005").read_text())
        eventually(lambda: [scores(lab)[s] for s in ("4003", "4005")] == ["9", "6"])

        reader.follow(6)
        eventually(lambda: "chatty,1,9" in lab.output("upload.csv").read_text())
        assert len(zipfile.ZipFile(lab.output("feedback.zip")).namelist()) == 11
        page.goto(lab.feedback("4005").as_uri())
        expect(page.locator("body")).to_contain_text("Look at line 6")
        expect(page.locator("body")).to_contain_text("No reason is given")
        assert "[1, 3, 5, 11]" not in page.content()

        reader.follow(7)
        assert scores(lab)["4003"] == "6"  # three points less, and the marks are kept
        page.goto(reader.desk)
        page.get_by_role("link", name="lab1").first.click()
        page.wait_for_load_state()
        page.keyboard.type("/4003\n")  # an appeal
        expect(page.get_by_role("heading", level=1)).to_contain_text("C Sample")
        page.goto(reader.desk)
        expect(page.get_by_role("link", name="CSV file")).to_be_visible()
        reader.follow(len(STEPS))
    spring = plain_course(tmp_path / "stats-spring", "lab1")
    assert spring.master.read_bytes() == lab.master.read_bytes()
    assert "Not a bar chart" in spring.rubric_file.read_text() and not spring.students()


def test_output_that_differs_from_the_page_is_noticed():
    assert_shows("one\ntwo of three\nfour", "…\ntwo … three\nfour")
    with pytest.raises(AssertionError):
        assert_shows("one\ntwo", "two\none")
