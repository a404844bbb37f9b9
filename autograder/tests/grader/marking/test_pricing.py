"""Prices, from findings alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holy_queens.grader.assignment import RulesKept
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.marking.findings import Account, Finding, Remainder, Slip
from holy_queens.grader.marking.pricing import cheapest, credit_for, may_be_a_slip, price

WEIGHTS = st.sampled_from(["corner", "slip", "misconception", "missed_idea"])
ESTIMATES = st.floats(0, 1).map(lambda share: Remainder(RulesKept(share), "attempt"))


def account(*weights, remainder=None):
    return Account(tuple(map(Finding, weights)), remainder)


def cost(*weights, remainder=None):
    return price(account(*weights, remainder=remainder), 25, Marking()).total


@given(st.lists(WEIGHTS, max_size=5), WEIGHTS, st.none() | ESTIMATES)
def test_a_further_finding_never_raises_a_score(weights, further, remainder):
    assert cost(*weights, further, remainder=remainder) >= cost(*weights, remainder=remainder)


@given(st.lists(WEIGHTS, max_size=5), ESTIMATES)
def test_an_estimate_is_never_above_what_the_explained_part_gets(weights, remainder):
    assert cost(*weights, remainder=remainder) >= max(cost(*weights), cost("misconception"))


@given(st.lists(WEIGHTS, max_size=5))
def test_findings_add_up_until_an_attempt_has_seven_points_left(weights):
    assert cost(*weights) == min(18, sum(map(cost, weights)))


@pytest.mark.parametrize(
    ("remainder", "left", "is_weak"),
    [
        (Remainder(RulesKept(), "none"), 0, False),
        (Remainder(RulesKept(), "begun"), 4, False),
        (Remainder(RulesKept(), "attempt"), 4, True),
        (Remainder(RulesKept(), "attempt", seldom_ends=True), 7, True),
        (Remainder(RulesKept(0.5), "attempt"), 11, True),
    ],
)
def test_what_is_left_unexplained(remainder, left, is_weak):
    found = price(account(remainder=remainder), 25, Marking())
    assert (25 - found.total, found.is_weak) == (left, is_weak)


def test_an_explanation_comes_before_a_cheaper_estimate():
    explained, guessed = (
        account("missed_idea"),
        account(remainder=Remainder(RulesKept(1), "attempt")),
    )
    assert cheapest([guessed, explained], 25, Marking()).account == explained


def test_a_course_may_charge_a_whole_question_for_one_mistake():
    assert price(account("missed_idea"), 25, Marking(missed_idea=100)).total == 25


def test_the_cost_stays_on_the_first_checks():
    assert credit_for({"a": 3, "b": 3, "c": 5}, 5) == {"b": 1, "c": 5}


@pytest.mark.parametrize(
    ("mended", "unmended", "if_cut_short", "otherwise"),
    [
        (1, ["misconception"], True, False),
        (0, ["misconception"], False, False),
        (1, ["slip"], False, False),
        (2, [], False, False),
        (1, ["missed_idea"], False, False),
        (0, ["missed_idea", "misconception"], False, False),  # the floor is reached either way
        (0, ["slip", "slip"], True, True),
        (1, ["misconception", "slip"], True, True),
    ],
)
def test_whether_it_matters_that_patterns_may_be_a_slip(mended, unmended, if_cut_short, otherwise):
    findings = [Finding("slip", (Slip("number"),))] * mended + list(map(Finding, unmended))
    found = price(Account(tuple(findings)), 25, Marking())
    assert may_be_a_slip(found, True, 25, Marking()) == if_cut_short
    assert may_be_a_slip(found, False, 25, Marking()) == otherwise


def test_unmended_patterns_do_not_make_an_estimate_safe():
    remainder = Remainder(RulesKept(0.2), "attempt")
    found = price(account("misconception", "slip", remainder=remainder), 25, Marking())
    assert not found.is_weak and may_be_a_slip(found, False, 25, Marking())
