"""A result is a function of the assessment, the decisions and the rubric. No file is read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from holy_queens.grader.course.rubric import Item, Rubric, rubric_for
from holy_queens.grader.grades.adjustment import Adjustment
from holy_queens.grader.grades.decisions import Decision, Mark
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.grades.scoring import Scorer, Student
from holy_queens.grader.report.account import account
from holy_queens.grader.results import BLANK, Assessment, Doubt, Result
from paper import assessment_of, scheme_of

TESTS = {"t1": 2, "t2": 2}


def rubric(cell, *points, start=""):
    items = [Item(number, f"Item {number}", own) for number, own in enumerate(points, 1)]
    return Rubric([f"n/{cell}"], start=start, items=items)


class Marking:
    """One student's answer. Any of its attributes can be changed between decisions."""

    def __init__(self, *rubrics, **questions):
        self.scheme, self.rubrics, self.decisions = scheme_of(**questions), list(rubrics), []
        self.automatic, self.answers, self.doubts = {}, {}, []
        self.unreadable, self.adjustment = "", Adjustment()

    @property
    def scored(self):
        assessment = assessment_of(self.scheme.master, self.automatic, self.answers)
        assessment = Assessment(self.unreadable) if self.unreadable else assessment
        flags = [self.unreadable] if self.unreadable else []
        result = Result("a", assessment=assessment, doubts=self.doubts, flags=flags)
        students = {"a": Student(result, self.adjustment)}
        return Scorer(self.scheme, self.rubrics, Policy(), students).score(["a"], self.decisions)[
            "a"
        ]

    @property
    def result(self):
        return self.scored.result

    def decide(self, question, comment="", source="desk", cells=None, clears=False, **mark):
        result, marks, _ = self.scored
        cells = cells or self.scheme.named[question]
        decision = Decision("a", cells, source, source, marks.seen_of(cells), comment=comment)
        shown = {"start": marks.start_of(cells), "flags": tuple(result.waiting.get(question, ()))}
        shown["newest_item"] = rubric_for(self.rubrics, cells).newest_item
        made = {"mark": None if clears else Mark(**mark), "clears": clears}
        self.decisions.append(replace(decision, id=len(self.decisions) + 1, **shown, **made))
        return self


@pytest.mark.parametrize(("items", "score"), [((), 10), ((1,), 9)])
def test_a_mark_of_items_follows_the_questions_points(items, score):
    marking = Marking(rubric("why", -1), why=2).decide("why", items=items)
    marking.scheme = scheme_of(why=10)
    assert (marking.result.score, marking.result.waiting) == (score, {})


def test_a_typed_score_stays_and_waits_when_the_points_change():
    marking = Marking(why=2).decide("why", typed=2)
    marking.scheme = scheme_of(why=10)
    assert marking.result.score == 2
    assert "the question's points have gone from 2 to 10" in marking.result.waiting["why"][0]
    assert marking.decide("why", typed=2).result.waiting == {}


def test_an_item_follows_a_corrected_test():
    marking = Marking(rubric("t1", -0.5), code=TESTS)
    marking.automatic = {"t2": 0}
    assert marking.decide("code", items=(1,)).result.score == 1.5
    marking.automatic = {}
    assert (marking.result.score, marking.result.waiting) == (3.5, {})


def test_a_typed_score_stays_and_waits_when_a_test_is_corrected():
    marking = Marking(code=TESTS)
    marking.automatic = {"t1": 0, "t2": 0}
    marking.decide("code", typed=2).automatic = {}
    assert marking.result.score == 2
    assert "the automatic score has gone from 0 to 4" in marking.result.waiting["code"][0]


def test_a_typed_score_waits_each_time_that_the_automatic_one_changes():
    marking = Marking(code={"t": 4}).decide("code", typed=2)
    for automatic in (3, 4, 3):
        marking.automatic = {"t": automatic}
        assert list(marking.result.waiting) == ["code"]
        assert marking.decide("code", typed=2).result.waiting == {}


def test_a_mark_covers_a_test_that_joins_its_question_and_no_other_questions_mark():
    marking = Marking(rubric("t1", -0.5), code=TESTS, more={"m": 3})
    marking.decide("code", items=(1,)).decide("more", typed=1)
    marking.scheme = scheme_of(code={"t0": 1, **TESTS, "m": 3})
    assert marking.result.score == 4.5 + 1


def test_a_deleted_item_gives_its_points_back_and_the_others_still_follow():
    marking = Marking(rubric("why", -1, -2), why=10).decide("why", items=(1, 2))
    marking.rubrics = [Rubric(["n/why"], items=[Item(2, "Vague", -3)])]
    assert (marking.result.score, marking.result.comments) == (7, {"why": "Vague (−3)"})


def test_an_answer_waits_if_its_whole_rubric_is_gone():
    marking = Marking(rubric("why", 3, start="zero"), why=4).decide("why", items=(1,))
    for marking.rubrics in ([], [Rubric(["n/why"], items=[Item(2, "Typed again", 3)])]):
        assert marking.result.score == 0
        assert "the rubric is gone" in marking.result.waiting["why"][0]


@pytest.mark.parametrize("points", [(0, -1, 1), (1, -1)])
def test_the_start_does_not_depend_on_the_items(points):
    marking = Marking(rubric("why", -2, -1, start="full"), why=4).decide("why", items=(2,))
    marking.rubrics = [rubric("why", *points, start="full")]
    assert marking.result.score == 3


def test_a_blank_answers_mark_stays_at_0_when_a_real_one_comes():
    marking = Marking(why=4)
    marking.answers = {"why": BLANK}
    marking.decide("why").answers = {"why": "words"}
    assert marking.result.score == 0
    assert "the answer has changed" in marking.result.waiting["why"][0]


def test_another_questions_answer_does_not_make_a_mark_wait():
    marking = Marking(why=4, how=4).decide("why", typed=3)
    marking.answers = {"how": "second"}
    assert list(marking.result.waiting) == ["how"]


def test_an_item_that_is_given_after_a_typed_score_changes_it():
    marking = Marking(rubric("why", 5, -1), why=25)
    assert marking.decide("why", typed=18, items=(1, 2), included=(2,)).result.score == 23
    assert marking.result.comments == {"why": "Item 1 (+5)\nItem 2"}


def test_a_change_is_added_and_follows_the_automatic_score():
    marking = Marking(code={"t": 25})
    marking.automatic = {"t": 10}
    assert marking.decide("code", change=5).result.score == 15
    marking.automatic = {"t": 22}
    assert marking.result.score == 25


def test_a_cleared_score_is_the_automatic_one_and_is_not_called_the_instructors():
    marking = Marking(code=TESTS)
    marking.automatic = {"t2": 0}
    marking.decide("code", typed=3).decide("code").automatic = {}
    assert (marking.result.score, marking.result.by_hand) == (4, [])
    assert [line.text for line in account(marking.result, marking.scheme.master)] == ["Full marks"]


def test_a_written_answers_mark_can_be_taken_back_to_unmarked():
    marking = Marking(why=4).decide("why", "Good", typed=3).decide("why", clears=True)
    assert (marking.result.unmarked, marking.result.comments) == (["why"], {})
    assert "waits to be marked" in marking.result.waiting["why"][0]


def test_a_comment_on_tests_goes_when_its_score_is_overruled():
    marking = Marking(code=TESTS).decide("code", "Copied", typed=0)
    assert marking.result.comments == {"t2": "Copied"}
    assert marking.decide("code", None, source="row", typed=4).result.comments == {}


def test_settling_one_questions_flag_leaves_the_same_flag_on_another():
    marking = Marking(one={"t1": 2}, two={"t2": 2})
    marking.doubts = [Doubt("one", "a package is absent"), Doubt("two", "a package is absent")]
    assert marking.decide("one").result.waiting == {"two": ["a package is absent"]}
    assert list(marking.decide("one", clears=True).result.waiting) == ["one", "two"]


def test_an_unreadable_hand_in_waits_until_it_has_a_score():
    marking = Marking(why=4)
    marking.unreadable = "it is a PDF"
    assert marking.decide("all", "Send it again").result.waiting == {"all": ["it is a PDF"]}
    assert (marking.decide("all", typed=2).result.score, marking.result.waiting) == (2, {})


def test_a_final_score_comes_before_add():
    marking = Marking(code={"t": 50})
    marking.adjustment = Adjustment(add=-2)
    assert marking.decide("all", typed=50).result.score == 48
    assert marking.decide("all", change=-5).result.score == 43


def test_a_mark_counts_again_when_its_cell_returns_and_a_later_one_stays_later():
    marking = Marking(why=4, how=4).decide("why", typed=1).decide("why", typed=3)
    marking.scheme = scheme_of(how=4)
    assert "n/why (3) no longer counts" in marking.result.waiting["all"][0]
    marking.scheme = scheme_of(why=4, how=4)
    assert (marking.result.score, list(marking.result.waiting)) == (3, ["how"])


def test_a_score_on_one_test_leaves_the_others_to_follow():
    marking = Marking(code=TESTS)
    marking.automatic = {"t1": 0, "t2": 0}
    marking.decide("code", source="formgrader", cells=("n/t1",), typed=1).automatic = {"t1": 0}
    assert (marking.result.score, marking.result.waiting) == (3, {})


def test_an_answer_waits_if_a_score_on_one_test_hides_an_items_points():
    marking = Marking(rubric("t1", 0), code=TESTS).decide("code", items=(1,))
    marking.decide("code", None, source="formgrader", cells=("n/t1",), typed=1)
    assert (marking.result.score, marking.result.waiting) == (3, {})
    marking.rubrics = [rubric("t1", -1)]
    assert "hides a part of the manual decision on code" in marking.result.waiting["code"][0]


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=5), st.integers(0, 4), st.data())
def test_an_item_moves_a_score_only_its_own_way_and_within_the_range(points, start, data):
    own, ids = rubric("why", *points), st.sampled_from(range(1, len(points) + 1))
    *others, last = data.draw(st.lists(ids, min_size=1, unique=True))
    before, after = (Mark(items).score(own, start, 4) for items in (others, [*others, last]))
    assert 0 <= after <= 4 and (after - before) * points[last - 1] >= 0


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1), st.integers(0, 30))
def test_a_questions_tests_add_up_to_its_typed_score(tests, typed):
    marking = Marking(code={f"t{i}": points for i, (points, _) in enumerate(tests)})
    marking.automatic = {f"t{i}": score for i, (_, score) in enumerate(tests)}
    assert marking.decide("code", typed=typed).result.score == typed
