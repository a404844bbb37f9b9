"""One loop charges what any fault finder has found. These tests give it plain records."""

from pathlib import Path
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from holy_queens.grader.assignment import ordinary
from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.repair.charging import as_the_cells_say, repaired, waiting_for
from holy_queens.grader.results import Assessment, Mistake, Verdict

SLIP = Mistake("a: a slip", "It fails.", cost=2, diff="-x\n+y")


def charged(found, credit_back=True, points=(5, 5, 4), cause="a"):
    """The questions are a, with two cells, and b, with one. Every cell fails."""
    cells = zip(("a1", "a2", "b1"), points)
    checks = [Check(name, name, worth, False, name[0], True) for name, worth in cells]
    master = Master([], checks, Path(), ordinary("n"), None, [], {}, {})
    verdicts = {check.name: Verdict(0, f"{check.name} fails.") for check in checks}
    assessment = Assessment(verdicts=verdicts, mistakes=as_the_cells_say(master, verdicts))
    finder = SimpleNamespace(
        doubts=[], mistakes_in=lambda question, _: found[question], cause_of=lambda _: cause
    )
    return repaired(assessment, finder, master, Marking(credit_back))


def costs_in(assessment):
    return [(mistake.label, mistake.cost) for mistake in assessment.mistakes]


def test_a_slip_is_charged_once_for_all_the_cells_that_it_fails():
    assessment = charged({"a": [SLIP], "b": []})
    assert (assessment.score, costs_in(assessment)) == (12, [("a: a slip", 2)])
    assert assessment.mistakes[0].checks == ("a1", "a2", "b1")
    assert not assessment.suggested  # since that is the score already


def test_without_credit_the_cells_scores_stand_and_the_price_is_only_suggested():
    assessment = charged({"a": [SLIP], "b": []}, credit_back=False)
    assert costs_in(assessment) == [("a: a slip", 10), ("b: waits for a", 4)]
    assert (assessment.score, assessment.suggested) == (0, {"a": 8, "b": 4})


def test_what_no_edit_mends_keeps_the_cells_words_and_gives_nothing_back():
    assessment = charged({"a": None, "b": [waiting_for("a", "b")]})
    assert costs_in(assessment) == [("a1", 5), ("a2", 5), ("b: waits for a", 4)]
    assert assessment.score == 0


def test_a_question_that_passes_with_nothing_changed_is_for_a_person():
    assessment = charged({"a": None, "b": []}, cause="")
    assert [doubt.question for doubt in assessment.doubts] == ["b"]
    assert assessment.score == 0


def test_if_the_finder_breaks_the_verdicts_stand_and_the_fault_is_ours():
    assessment = charged({"a": [SLIP]})
    assert costs_in(assessment) == [("a1", 5), ("a2", 5), ("b1", 4)]
    assert "our fault" in assessment.flags[0] and not assessment.is_certain


CENTS = st.integers(1, 2000).map(lambda cents: cents / 100)


@given(st.lists(CENTS, min_size=1, max_size=4), st.tuples(CENTS, CENTS, CENTS), st.booleans())
def test_the_costs_add_up_to_what_is_lost_and_no_cell_falls(costs, points, credit_back):
    mistakes = [SLIP._replace(cost=cost) for cost in costs]
    assessment = charged({"a": mistakes, "b": []}, credit_back, points)
    lost = sum(mistake.cost for mistake in assessment.mistakes)
    assert round(sum(points) - lost, 2) == round(assessment.score, 2)
    assert all(0 <= score <= most for score, most in zip(assessment.scores.values(), points))
