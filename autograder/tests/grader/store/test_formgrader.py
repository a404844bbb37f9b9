"""Scores, comments and extra credit that are typed in formgrader."""

import pytest

from paper import score
from support import exported


def test_items_still_follow_after_a_comment_is_corrected_in_formgrader(paper):
    paper.at_the_desk("a", "why", "Nearly their", items=(1,))
    paper.regrade()
    assert paper.formgrader_shows("a", "why", "manual_comment") == "Item 1 (−1)\nNearly their"
    paper.in_formgrader("a", "why", manual_comment="Item 1 (−1)\r\nNearly there")
    paper.set_rubric({"why": ("full", {1: -3})})
    assert score(paper) == paper.formgrader_shows("a", "why") == 1
    assert paper.formgrader_shows("a", "why", "manual_comment") == "Item 1 (−3)\nNearly there"


def test_an_appeals_reason_outlives_a_corrected_comment(paper):
    paper.in_formgrader("a", "why", manual_score=1)
    paper.regrade()
    paper.set_rows(appeals="a,why,4,Appeal upheld")
    paper.regrade()
    paper.in_formgrader("a", "why", manual_comment="Brief")
    assert (score(paper), paper.results["a"].comments["why"]) == (4, "Brief\n\nAppeal upheld")


def test_clearing_a_score_in_formgrader_takes_the_desks_mark_back(paper):
    paper.at_the_desk("a", "code_test", items=(1,))
    assert score(paper, "code_test") == paper.formgrader_shows("a", "code_test") == 3.5
    paper.in_formgrader("a", "code_test", manual_score=None)
    assert (score(paper, "code_test"), paper.results["a"].comments) == (4, {})


def test_extra_credit_comes_on_top_of_a_mark_that_still_follows(paper):
    paper.at_the_desk("a", "why", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "why", extra_credit=0.5)
    paper.set_rubric({"why": ("full", {1: -2})})
    assert score(paper) == 2.5
    assert exported(paper.course)["a"] == "6.5"


@pytest.mark.parametrize(("typed", "shown"), [("Good", "Good"), ("Item one (−1)", "Item one")])
def test_an_items_line_can_be_reworded_in_formgrader_and_the_item_still_counts(paper, typed, shown):
    paper.at_the_desk("a", "why", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "why", manual_comment=typed)
    paper.set_rubric({"why": ("full", {1: -2})})
    assert (score(paper), paper.results["a"].comments["why"]) == (2, shown)
    assert paper.formgrader_shows("a", "why", "manual_comment") == shown


def test_the_desk_notices_a_score_that_is_typed_in_formgrader_a_second_time(paper):
    paper.in_formgrader("a", "why", manual_score=1)
    paper.at_the_desk("a", "code_test")
    paper.at_the_desk("a", "why", typed=3)
    assert paper.regrade(as_the_desk=True)["a"] == 7
    paper.in_formgrader("a", "why", manual_score=1)
    assert paper.regrade(as_the_desk=True)["a"] == 5


def test_extra_credit_from_a_page_that_was_open_meanwhile_undoes_no_mark(paper):
    paper.at_the_desk("a", "why", items=(2,))
    paper.regrade()
    paper.in_formgrader("a", "why", manual_score=None, extra_credit=1)
    assert score(paper) == 3
    assert paper.formgrader_shows("a", "why") == 2
    assert "with an earlier score" in paper.waits("a", "why")


def test_the_export_has_extra_credit_on_an_answer_that_is_not_marked_yet(paper):
    paper.in_formgrader("a", "why", extra_credit=1)
    assert paper.regrade()["a"] == 5
    assert exported(paper.course)["a"] == "5"
