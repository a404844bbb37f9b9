"""The score that items give."""

from hypothesis import given
from hypothesis import strategies as st

from holy_queens.grader.course.rubric import Item, score_with, start_with


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=5), st.data())
def test_an_item_moves_a_score_only_its_own_way_and_within_the_range(points, data):
    rubric = [Item(i, "words", value) for i, value in enumerate(points)]
    *others, last = data.draw(st.lists(st.sampled_from(rubric), min_size=1, unique=True))
    start = start_with(rubric, 4, 4)
    before, after = score_with(others, start, 4), score_with([*others, last], start, 4)
    assert 0 <= after <= 4 and (after - before) * last.points >= 0
