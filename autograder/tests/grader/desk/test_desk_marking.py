"""Marking at the desk, in a browser, as far as the page, the sheets and nbgrader's export."""

import pytest
from nbgrader.api import Gradebook

from browsing import expect, profile
from holy_queens.grader.course.locks import locked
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
from support import exported, grades, regrade, scores, write

SCRIPT = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
ANSWERS = {"a": "It halves.", "b": "It is magic.", "c": f"Logs. {SCRIPT}", "d": " It  halves. "}


@pytest.fixture
def essay(tmp_path):
    course = essay_course(tmp_path / "course")
    for student, why in ANSWERS.items():
        hand_in(course, student, why=why)
    regrade(course, *ESSAY)
    return course


@pytest.fixture
def desk(essay):
    with desk_of(essay, "/user/marker/") as desk:
        yield desk


def test_a_rubric_grows_and_a_changed_item_changes_every_answer(essay, desk, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(desk.address())
    page.get_by_role("link", name="essay").last.click()
    page.locator("#queues").get_by_role("link", name="why").click()
    expect(page.locator("#answer")).to_contain_text("Why is it fast?")
    expect(page.locator("#model")).to_contain_text("Each step halves")
    expect(page.locator("#decision")).to_contain_text("Also for 1 other")
    add_item(page, "No count of steps", "-1")
    press(page, "Enter")
    expect(page.locator("#answer")).to_contain_text("It is magic.")
    press(page, "1", "Enter")
    expect(page.locator("#answer")).to_contain_text("Logs.")
    assert page.title() != "ran"
    reaches_everything(essay, "d", "5", "No count of steps")

    page.get_by_role("button", name="Change").click()
    page.get_by_label("New words of the item").fill("How many steps?")
    page.get_by_label("New points of the item").fill("-2,5")
    page.keyboard.press("Enter")
    for student in "abd":
        reaches_everything(essay, student, "3.5", "How many steps?")
    assert "How many steps?" in essay.rubric_file.read_text()
    assert all(f":{desk.port}/user/marker/" in url or url.startswith("data:") for url in requests)


def test_two_markers_lose_nothing_while_grade_runs(essay, desk, page):
    other = profile(page.context.browser, "Sample Assistant")
    for tab, student in ((page, "a"), (other, "b")):
        tab.goto(desk.address("question", question="why"))
        expect(tab.locator("#student")).to_have_text(student)
    with locked(essay):  # as `grade` holds it
        for tab, keys in ((page, "s1"), (other, "s2")):
            tab.keyboard.type(keys)
            press(tab, "Enter")
    for tab in (page, other):
        tab.goto(desk.address("question", question="why", student="c"))
    page.keyboard.type("s3")
    press(page, "Enter")
    other.keyboard.type("s4\n")
    expect(other.locator("#error")).to_contain_text("gave 3")
    press(other, "Enter")
    regrade(essay, *ESSAY)
    for student, score in {"a": "3", "b": "4", "c": "6", "d": "3"}.items():
        reaches_everything(essay, student, score)


def test_only_enter_decides_and_a_decision_survives_a_kill(essay, desk, page):
    page.goto(desk.address("question", question="why", student="b"))
    page.keyboard.type("s9")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("from 0 to 4")
    page.get_by_label("Score").fill("1")
    press(page, "Enter")
    desk.kill()
    page.keyboard.type("cSee the notes\n")
    expect(page.locator("#error")).to_contain_text("Not saved")
    expect(page.get_by_label("Comment")).to_have_value("See the notes")
    regrade(essay, *ESSAY)
    assert scores(essay) == exported(essay) == {"a": "2", "b": "3", "c": "2", "d": "2"}
    desk.start()
    press(page, "Enter")
    reaches_everything(essay, "c", "6", "See the notes")


@pytest.mark.parametrize(
    ("question", "cell", "rest"), [("why", "why", 2), ("double", "double_test", 0)]
)
def test_an_appeal_follows_a_change_in_formgrader(essay, desk, page, question, cell, rest):
    page.goto(desk.address("question", question=question, student="b"))
    page.keyboard.type("s1")
    press(page, "Enter")
    reaches_everything(essay, "b", f"{rest + 1}")
    with Gradebook(f"sqlite:///{essay.gradebook}") as book:
        book.find_grade(cell, "essay", "essay", "b").manual_score = 0.5
        book.db.commit()
    reaches_everything(essay, "b", f"{rest + 0.5}")
    page.get_by_label("Look up").fill("b")
    press(page, "Enter")
    page.locator("#parts").get_by_role("link", name=question).click()
    expect(page.locator("#decisions li").first).to_contain_text("formgrader")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#parts")).to_be_visible()
    reaches_everything(essay, "b", f"{rest + 1}")


def test_all_that_needs_a_person_waits_in_the_queue(essay, desk, page):
    page.goto(desk.address("question", question="why", student="b"))
    press(page, "Enter")
    reaches_everything(essay, "b", "6")
    hand_in(essay, "b", why="Another go.")
    write(essay.submitted("e"), "%PDF")
    regrade(essay, *ESSAY)

    def shows(words, **query):
        page.goto(desk.address("question", **query))
        return words in page.locator("main").inner_text()

    eventually(lambda: shows("changed since", question="why", student="b"))
    page.goto(desk.address("assignment"))
    page.locator("#queues").get_by_role("link", name="The whole submission").click()
    expect(page.locator("#student")).to_have_text("e")
    page.keyboard.type("s2.5")
    press(page, "Enter")
    eventually(lambda: grades(essay)["e"]["score"] == "2.5")


def test_nobody_gets_in_without_the_token(desk, page):
    assert desk.address().partition("?")[0] in desk.said
    for address in ("", "scores.csv", "assignment", "feedback"):
        page.goto(desk.address(address, token="wrong", student="a"))
        assert "/login" in page.url
    form = {"words": "x", "points": "1"}
    assert (
        page.request.post(desk.address("rubric", token="", question="why"), data=form).status == 403
    )
    page.goto(desk.address())  # now it has the cookie, which a forged request would send too
    assert (
        page.request.post(desk.address("rubric", token="", question="why"), data=form).status == 403
    )
    assert "a,,2" in page.request.get(desk.address("scores.csv")).text()


def in_formgrader(course, student, score=None, comment=None):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        if comment:
            book.find_comment("why", "essay", "essay", student).manual_comment = comment
        else:
            book.find_grade("why", "essay", "essay", student).manual_score = score
        book.db.commit()


@pytest.mark.slow
def test_neither_anothers_mark_nor_a_comment_undoes_an_appeal(essay):
    in_formgrader(essay, "b", 1)
    write(essay.input("adjustments") / "appeals.csv", "student,question,score\nb,why,4")
    in_formgrader(essay, "c", 2)
    assert "one in formgrader may be later" in regrade(essay, *ESSAY)
    in_formgrader(essay, "b", comment="Nice")
    regrade(essay, *ESSAY)
    assert scores(essay)["b"] == "6"
    in_formgrader(essay, "b", 3)
    assert "one in formgrader may be later" not in regrade(essay, *ESSAY)
    assert scores(essay)["b"] == "5"


def test_a_second_sitting_changes_no_mark_and_clears_no_flag(essay, desk, page):
    page.goto(desk.address("question", question="why", student="a"))
    add_item(page, "No count of steps", "-1")
    press(page, "Enter")
    reaches_everything(essay, "d", "5")
    hand_in(essay, "a", why="Another go.")
    hand_in(essay, "d", why=ANSWERS["d"], double="def double(x): return 2 * x")
    regrade(essay, *ESSAY)
    write(essay.rubric_file, essay.rubric_file.read_text().replace("-1", "-2"))
    reaches_everything(essay, "d", "4")
    assert ["changed since" in grades(essay)[student]["note"] for student in "ad"] == [True, False]

    essay.rubric_file.unlink()
    page.goto(desk.address("question", question="why", student="b"))
    add_item(page, "Off the point", "-3")
    press(page, "Enter")
    reaches_everything(essay, "b", "3")
    assert scores(essay)["d"] == "6"  # which has its points back, and not the new item


def test_the_page_shows_the_sum_that_is_saved(essay, desk, page):
    field = page.get_by_role("textbox", name="Score")
    answer = desk.address("question", question="why", student="b")
    page.goto(answer)
    add_item(page, "No count of steps", "-1")
    page.keyboard.type("s1,5")
    expect(page.locator("#items")).to_contain_text("in the typed score")
    page.keyboard.press("Escape")
    add_item(page, "Appeal upheld", "+1")
    expect(field).to_have_value("2.5")
    page.keyboard.type("s+0.5")
    expect(page.locator("#sum")).to_have_text("1.5 typed +1 +0.5 = 3.")
    press(page, "Enter")
    reaches_everything(essay, "b", "5", "Appeal upheld (+1)")

    page.goto(answer)
    field.fill("3x")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("Type a score like")
    field.fill("")
    with page.expect_navigation():
        page.locator("#start").select_option("zero")
    expect(field).to_have_attribute("placeholder", "0")
    press(page, "Enter")
    reaches_everything(essay, "b", "2", "No count of steps (−1)")
    page.goto(answer)
    with page.expect_navigation():
        page.get_by_role("button", name="Clear mark").click()
    expect(page.locator("#decisions li").first).to_contain_text("Taken back")
    reaches_everything(essay, "b", "2", "not marked yet")


def test_a_marker_sees_anothers_change_to_an_item_before_it_counts(essay, desk, page):
    page.goto(desk.address("question", question="why", student="b"))
    add_item(page, "Off the point", "-2.5")
    write(essay.rubric_file, essay.rubric_file.read_text().replace("-2.5", "0"))
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("the rubric has changed")
    expect(page.get_by_label("Score")).to_have_attribute("placeholder", "4")
    press(page, "Enter")
    reaches_everything(essay, "b", "6")


def test_a_final_score_names_the_group_and_what_each_will_get(essay, page):
    write(essay.input("adjustments") / "mine.csv", "student,group,add\na,Red,-2\nd,Red,")
    assert "a: 2 → 0" in regrade(essay, *ESSAY)
    with desk_of(essay) as desk:
        page.goto(desk.address("question", question="all", student="d"))
        expect(page.locator("#members")).to_contain_text("reads the comment: a, d.")
        page.keyboard.type("s5")
        expect(page.locator("#sum")).to_contain_text("With −2 from adjustments/, a gets 3.")
        assert "a: 2 → 0" in essay.output("report.html").read_text()
        press(page, "Enter")
        reaches_everything(essay, "a", "3")
        reaches_everything(essay, "d", "5")
