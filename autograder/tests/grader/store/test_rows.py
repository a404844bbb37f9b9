"""Decisions that are rows of a file in adjustments/."""

import pytest

from paper import MADE_UP, Paper, Question, score


def test_a_row_that_is_edited_keeps_its_cells_though_its_name_has_passed_to_others(tmp_path):
    first, second, third = (Question(cell, 4) for cell in MADE_UP)
    paper = Paper(tmp_path, first._replace(heading="Essay"), second, third)
    paper.set_rows(mine="a,Essay: question 2,2,")
    paper.regrade()
    paper.set_master(second._replace(heading="Essay"), third)
    paper.set_rows(mine="a,Essay: question 2,3,")
    assert (score(paper, second.cell), paper.results["a"].unmarked) == (3, [third.cell])
    assert "which is now Essay: question 1. Correct 'Essay: question 2'" in paper.course.warnings[0]
    paper.set_rows(mine="a,Essay: question 1,3,")
    assert (score(paper, second.cell), paper.course.warnings) == (3, [])


def test_questions_with_alike_names_have_their_own_marks(tmp_path):
    paper = Paper(tmp_path, Question("q1_1", 4), Question("q11", 4))
    paper.set_rows(mine="a,q1_1,1,\na,Q11,2,\nb,q 1 1,3,")
    paper.regrade()
    assert paper.results["a"].scores == {"q1_1": 1, "q11": 2}
    assert "'q 1 1' could be any of q1_1, q11" in paper.course.warnings[0]


@pytest.mark.parametrize(
    "files",
    [
        {"renamed": "a,why,1,Weak"},
        {"mine": "b,why,2,\na,why,1,Weak"},
        {"mine": "a,why,1,Weak", "mine (1)": "a,why,1,Weak"},
        {"mine": 'A,WHY,"1,0",Rather weak'},
        {"mine": "a,why,one,Weak"},
    ],
)
def test_an_overruled_row_does_not_come_back(paper, files):
    paper.set_rows(mine="a,why,1,Weak")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=3)
    for now in (files, {"mine": "a,why,1,Weak"}):
        paper.set_rows(**now)
        assert score(paper) == 3
    assert "1 for why in adjustments/paper/mine.csv gave way" in paper.results["a"].note


def test_deleting_a_row_takes_its_decision_back(paper):
    paper.at_the_desk("a", "why", items=(1,))
    paper.set_rows(mine="a,why,1,")
    assert score(paper) == 1
    paper.set_rows()
    assert score(paper) == 3


@pytest.mark.parametrize("other", ["formgrader", "row"])
def test_two_new_marks_on_one_answer_make_it_wait_until_one_is_left(paper, other):
    if other == "formgrader":
        paper.in_formgrader("a", "why", manual_score=1)
    paper.set_rows(second="a,why,4,", first="a,why,1," * (other == "row"))
    assert score(paper) == 4
    assert "may be later" in paper.waits("a", "why")
    paper.set_rows(first="a,why,1," * (other == "row"))
    assert (score(paper), paper.waits("a", "why")) == (1, "")


def test_a_row_that_is_edited_back_to_an_overruled_score_is_a_new_decision(paper):
    paper.set_rows(mine="a,why,3,")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=1)
    for typed in (4, 3):
        paper.set_rows(mine=f"a,why,{typed},")
        assert (score(paper), paper.waits("a", "why")) == (typed, "")
    paper.set_rows()
    assert score(paper) == 1


def test_an_overruled_row_that_is_deleted_and_typed_again_makes_the_answer_wait(paper):
    paper.set_rows(mine="a,why,3,")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=1)
    for rows in ("", "a,why,3,"):
        paper.set_rows(mine=rows)
        assert score(paper) == 1
    assert "3 is back in adjustments/paper/mine.csv" in paper.waits("a", "why")
    paper.at_the_desk("a", "why", typed=1)
    assert (score(paper), paper.waits("a", "why")) == (1, "")


def test_the_reason_of_a_row_without_a_score_stays_for_as_long_as_the_row(paper):
    paper.set_rows(mine="a,why,,Read twice")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=3)
    assert (score(paper), paper.results["a"].comments) == (3, {"why": "Read twice"})
