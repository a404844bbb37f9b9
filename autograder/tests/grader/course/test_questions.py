"""What a question is called."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holy_queens.grader.course.questions import questions_of
from holy_queens.grader.notebook.document import Cell

MARK = "### BEGIN SOLUTION"


def text(source):
    return [Cell("markdown", source, {})]


def written(cell_id=""):
    return [Cell("markdown", f"{MARK}\n# Secret", {"solution": True, "grade": True, "id": cell_id})]


def task(source):
    return [Cell("markdown", source, {"task": True})]


def code(source, test="assert x"):
    return [Cell("code", source, {"solution": True}), Cell("code", test, {"grade": True})]


def function(name):
    return code(f"def helper():\n    pass\n\ndef {name}(x):\n    {MARK}\n    return x")


def names(*groups, taken=()):
    cells = [
        cell._replace(nbgrader=cell.nbgrader | {"grade_id": cell.nbgrader.get("id") or f"cell-{i}"})
        for i, cell in enumerate(cell for group in groups for cell in group)
    ]
    return list(questions_of(cells, "", set(taken), MARK).values())


TITLE, LONG = text("# Homework 3"), "Why the sample variance divides by one less than the number"


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ([text("## Part D"), written("why"), task("---\n## Part E (4 points)")], "why|Part E"),
        ([text("## Part D"), written("why"), task("Draw it.")], "why|Part D: question 2"),
        ([TITLE, function("mean"), function("median")], "mean|median"),
        ([TITLE, function("mean")], "mean"),
        ([TITLE, code(f"{MARK}\ndef aid(): 1\ndef top(): 2", "assert top()")], "top"),
        ([TITLE, written(), written()], "Homework 3: question 1|Homework 3: question 2"),
        ([TITLE, text("**Q1.** Why?"), written(), text("__Q2 (3 pts)__"), written()], "Q1|Q2"),
        ([text("## Sorting\n### Hints"), written(), text("## Trees"), written()], "Sorting|Trees"),
        ([text("## Sums\n```\n# no heading\n```"), written()], "Sums"),
        ([text("Sums\n---"), written(), text("<h2>Means</h2>"), written()], "Sums|Means"),
        ([text("## Exercise"), function("f"), text("## Exercise"), function("g")], "f|g"),
        ([text(f"## {LONG}"), written()], "Why the sample variance divides by one less than…"),
        ([text(f"## Exercise 2.1: {LONG}"), written()], "Exercise 2.1"),
        (
            [
                text(heading) + written()
                for heading in ("## P\n### Part A", "### Part B", "## R\n### Part A", "### Part B")
            ],
            "P: Part A|P: Part B|R: Part A|R: Part B",
        ),
        ([text("## Plot (x, y) for 9 points (2 pts)"), written()], "Plot (x, y) for 9 points"),
        (
            [text("## Problem 2: Sums\n**(a)** Why?"), written(), text("b) How?"), written()],
            "Problem 2 (a)|Problem 2 (b)",
        ),
        (
            [text("## Part B: Plots\n(a) Why?\n(b) How?"), written(), written()],
            "Part B: question 1|Part B: question 2",
        ),
        ([text("## It is $O(n)$"), text("#### Your answer:"), written()], "It is O(n)"),
        ([TITLE, function("f"), task("**Style** (2 pts)")], "f|Style"),
        ([TITLE, text("**Question 1.** So.\n(a) A\n(b) B\n#### Hint"), written()], "Question 1"),
        (
            [
                text("## Sorting"),
                text("Question 1."),
                text("(a)"),
                written(),
                text("(b)"),
                written(),
            ],
            "Question 1 (a)|Question 1 (b)",
        ),
        ([written(), function("all")], "question 1|all (2)"),
    ],
)
def test_a_question_is_named_as_its_instructor_would(groups, expected):
    assert names(*groups) == expected.split("|")


GROUPS = [TITLE, text("## A"), text("Q1"), written(), written("f"), task("## A"), function("f")]


@given(st.lists(st.sampled_from(GROUPS[:4] + GROUPS[5:]), max_size=9))
def test_no_two_questions_share_a_name(groups):
    found = names(*groups, GROUPS[4], taken={"A"})
    assert len({*found, "A"}) == len(found) + 1
