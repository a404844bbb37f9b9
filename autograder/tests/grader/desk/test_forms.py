"""What a marker's form holds, and what the desk does with it."""

import pytest

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import read_rubrics, save_item, save_start
from holy_queens.grader.desk.deciding import Overtaken
from holy_queens.grader.desk.earlier import form_of, listed
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.decisions import Mark
from holy_queens.grader.results import BLANK
from paper import CODE, score
from support import write


@pytest.mark.parametrize("change", ["item", "formgrader", "row", "test"])
def test_a_marker_is_told_what_changed_under_their_page(paper, change):
    page = paper.page("a", "code_test")
    if change == "item":
        paper.set_rubric({"code_test": ("", {1: -2})})
    elif change == "formgrader":
        paper.in_formgrader("a", "code_test", manual_score=1)
    elif change == "row":
        paper.set_rows(mine="a,code,1,")
    else:
        paper.automatic["a"] = {"code_test": 3}
        paper.regrade()
    with pytest.raises(Overtaken) as told:
        paper.at_the_desk("a", "code_test", page=page, items=(1,))
    page.students, page.rubric = [told.value.now], told.value.rubric
    paper.at_the_desk("a", "code_test", page=page, items=(1,))
    assert score(paper, "code_test") == {"item": 2, "test": 2.5}.get(change, 3.5)


def test_bring_back_gives_the_score_beside_it(paper):
    paper.at_the_desk("a", "code_test", items=(1,))
    paper.at_the_desk("a", "code_test", typed=1)
    paper.set_rubric({"code_test": ("", {1: 0})})
    queue = paper.queue("code_test")
    _, earlier = listed(queue, "a", queue.current.decisions_on("a")["a"])
    assert (earlier.score, earlier.words) == ("3.5", "Item 1 (−0.5)")
    mark = earlier.form["mark"]
    paper.at_the_desk("a", "code_test", items=mark.items, typed=mark.typed, included=mark.included)
    assert score(paper, "code_test") == 3.5


def test_a_word_on_one_members_hand_in_reaches_only_those_who_were_named(paper):
    paper.at_the_desk("a", "all", "Your medical note is in order")
    paper.set_rows("student,group", groups="a,Red\nb,Red")
    page = paper.page("a", "all")
    paper.regrade()
    assert [len(result.reasons) for result in paper.results.values()] == [1, 0]
    with pytest.raises(Refusal, match="group has changed"):
        paper.at_the_desk("a", "all", "Well done", page=page)
    paper.at_the_desk("a", "all", "Well done")
    paper.regrade()
    assert paper.results["b"].reasons == paper.results["b"].group_reasons == ["Well done"]


def test_the_desk_keeps_a_rubrics_comments_and_reuses_no_id(paper):
    course, part = paper.course, Scheme(paper.master).parts["why"]
    write(course.rubric_file, "# Ours.\n")
    assert save_item(course, part, None, 'Says "so"', -1.0, given={1, 2}) == 3
    save_item(course, Scheme(paper.master).parts["code"], None, "Untidy", -1.0, given=set())
    save_start(course, part, "zero")
    save_item(course, part, None, "Right", 2.5, given=set())
    why, code = read_rubrics(course)
    assert (why.start, [item.points for item in why.items]) == ("zero", [-1, 2.5])
    assert (code.cells, len(code.items)) == (["paper/code_test"], 1)
    assert course.rubric_file.read_text().startswith("# Ours.")


def form_on(paper, cell):
    queue = paper.queue(cell)
    return form_of(queue, queue.current.score("a", queue.current.decisions_on("a")["a"]).marks)


def test_the_form_has_an_item_that_still_counts_beside_a_score_from_formgrader(paper):
    paper.set_master(CODE._replace(further_tests=("second",)))
    paper.at_the_desk("a", "code_test", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "second", manual_score=0)
    assert paper.regrade()["a"] == 3.5
    assert form_on(paper, "code_test")["mark"] == Mark((1,), 3.5, included=(1,))


def test_an_answer_that_was_marked_when_it_was_blank_starts_afresh(paper):
    for paper.answers["a"]["why"] in (BLANK, "words"):
        paper.regrade()
        assert form_on(paper, "why")["mark"] == Mark()
        paper.at_the_desk("a", "why")
