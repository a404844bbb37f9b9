"""Several markers, hidden names, the rubric's controls and typed work, in a browser."""

import re

import pytest
from nbgrader.api import Gradebook

from browsing import expect, profile
from holy_queens.grader.course.rubric import read_rubrics
from marking_desk import (
    ESSAY,
    add_item,
    desk_of,
    essay_course,
    eventually,
    hand_in,
    press,
    reaches_everything,
)
from support import regrade, write

STUDENTS = [f"sample{number}" for number in range(1, 9)]


@pytest.fixture
def essay(tmp_path):
    course = essay_course(tmp_path / "course")
    for number, student in enumerate(STUDENTS, 1):
        hand_in(course, student, why=f"Reason {number}, by Sample Twin.")
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        for student in STUDENTS:
            book.add_student(student, first_name="Sample", last_name="Twin")
    regrade(course, *ESSAY)
    return course


@pytest.fixture
def desk(essay):
    with desk_of(essay) as desk:
        yield desk


def open_answer(page, desk, student="sample1"):
    page.goto(desk.address("question", question="why", student=student))


def give(page, score):
    page.keyboard.type(f"s{score}")
    press(page, "Enter")


def test_each_marker_gives_a_name_once_and_has_a_count_and_a_mean(essay, desk, page):
    other = profile(page.context.browser)
    open_answer(other, desk)
    other.get_by_role("button", name="Save Enter").click()
    expect(other.locator("#error")).to_contain_text("Give your name")
    other.get_by_label("Marking as").fill("Zoë <b>; 李")
    press(other, "Enter")
    give(other, 1)
    give(other, 2)
    open_answer(page, desk, "sample3")
    give(page, 4)
    rows = page.locator("#markers tbody tr")
    expect(rows).to_have_text([re.compile(r"Sample Marker\s*1\s*4"), re.compile(r"李\s*2\s*1.5")])
    open_answer(page, desk)
    expect(page.locator("#decisions")).to_contain_text("Zoë <b>; 李")
    expect(page.locator("#student")).to_have_text("Sample Twin (sample1)")
    reaches_everything(essay, "sample1", "3")
    assert "Zoë" not in essay.feedback("sample1").read_text()


def test_hidden_names_are_nowhere_on_the_page_and_the_order_is_another(essay, desk, page):
    row = "student,question,score,reason\nsample2,double,1,Appeal"
    write(essay.input("adjustments") / "sample2.csv", row)
    page.goto(desk.address())
    reaches_everything(essay, "sample2", "1")
    open_answer(page, desk)
    page.keyboard.type("cBegun")
    with page.expect_navigation():
        page.get_by_label("Hide students' names").check()
    expect(page.get_by_label("Comment")).to_have_value("Begun")
    order = []
    for _ in STUDENTS:
        assert not re.search(r"Twin|sample\d", page.url + page.content())
        order.append(int(re.search(r"Reason (\d)", page.inner_text("#answer"))[1]))
        give(page, order[-1] / 2)
    assert sorted(order) == [*range(1, 9)] != order
    for student in (1, 8):
        reaches_everything(essay, f"sample{student}", f"{2 + student / 2:g}")
    for address in ("", "assignment", "question"):
        page.goto(desk.address(address, question="double", student="sample2"))
        assert not re.search(r"Twin|sample\d", page.content())


def test_typed_work_outlasts_a_reload_an_arrow_key_and_a_decision(essay, desk, page):
    open_answer(page, desk)
    add_item(page, "Vague", "-1")
    page.keyboard.type("cSee the notes")
    page.keyboard.press("Escape")
    page.keyboard.type("aHalf an item")
    page.keyboard.press("Escape")
    press(page, "ArrowRight")
    expect(page.get_by_label("Comment")).to_have_value("")
    press(page, "ArrowLeft")
    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("See the notes")
    expect(page.locator("#draft")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("You have typed an item")
    expect(page.locator("#item [name=words]")).to_have_value("Half an item")
    page.keyboard.type("\n-0.5\n")
    expect(page.locator("#items li")).to_have_count(2)
    press(page, "Enter")
    reaches_everything(essay, "sample1", "4.5", "See the notes")
    open_answer(page, desk)
    expect(page.locator("#draft")).to_be_hidden()
    expect(page.locator("#item [name=words]")).to_have_value("")


def test_an_old_draft_overrules_nobody_unseen(desk, page):
    other = profile(page.context.browser, "Sample Assistant")
    for tab in (page, other):
        open_answer(tab, desk)
    page.keyboard.type("cLater")
    give(other, 1)
    page.reload()
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("Sample Assistant gave 1")
    with page.expect_navigation():
        page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_role("textbox", name="Score")).to_have_value("1")


def test_bring_back_keeps_a_typed_comment(essay, desk, page):
    for score in (1, 2):
        open_answer(page, desk)
        give(page, score)
    open_answer(page, desk)
    page.keyboard.type("cNot sure")
    with page.expect_navigation():
        page.get_by_role("button", name="Restore").click()
    reaches_everything(essay, "sample1", "3")
    open_answer(page, desk)
    expect(page.get_by_label("Comment")).to_have_value("Not sure")


def test_an_item_is_moved_and_removed_and_a_new_one_overwrites_none(essay, desk, page):
    def words():
        return [item.words for item in read_rubrics(essay)[0].items]

    open_answer(page, desk)
    add_item(page, "First", "-1")
    page.get_by_role("button", name="Change", exact=True).click()
    page.locator("#answer").click()
    add_item(page, "Second", "-2")
    page.get_by_role("button", name="Move up").last.press("Enter")
    expect(page.get_by_role("button", name="Move up").first).to_be_focused()
    assert words() == ["Second", "First"]
    page.keyboard.press("Escape")
    press(page, "Enter")
    reaches_everything(essay, "sample1", "3")

    asked = []
    page.get_by_role("button", name="Change", exact=True).first.click()
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    with page.expect_navigation():
        page.get_by_role("button", name="Remove item").click()
    expect(page.locator("#items li")).to_have_count(1)
    assert "off 1 answer" in asked[0] and words() == ["First"]
    reaches_everything(essay, "sample1", "5")

    page.get_by_role("button", name="Change", exact=True).click()
    write(essay.rubric_file, essay.rubric_file.read_text().replace("First", "Theirs"))
    page.get_by_label("New words of the item").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("changed this item to “Theirs”")
    press(page, "Enter")
    expect(page.locator("#items")).to_contain_text("Mine")
    expect(page.locator("#change")).to_be_hidden()


def test_a_formgrader_comment_shows_in_full(essay, desk, page):
    lines = [f"Line {number} of a long comment, which goes on and on." for number in range(12)]
    with Gradebook(f"sqlite:///{essay.gradebook}") as book:
        book.find_comment("why", "essay", "essay", "sample1").manual_comment = "\n".join(lines)
        book.db.commit()
    eventually(lambda: open_answer(page, desk) or page.locator("#decisions").count())
    assert "\n".join(lines) in page.inner_text("#decisions")
    assert page.get_by_label("Comment").evaluate("e => e.scrollHeight <= e.clientHeight")


def test_the_report_says_when_nobody_matches(desk, page):
    page.goto(desk.address("assignment"))
    expect(page.locator("#no-match")).to_be_hidden()
    page.get_by_label("Look up").fill("nobody")
    press(page, "Enter")
    expect(page.locator("#no-match")).to_have_text("No student matches “nobody”.")
