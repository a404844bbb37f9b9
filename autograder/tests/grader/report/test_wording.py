"""The terminal's table, and how numbers and code are worded."""

import numpy as np
import pytest

from holy_queens.grader.kernel.inside.assert_messages import compared
from holy_queens.grader.markup.messages import as_html
from holy_queens.grader.report.account import account
from holy_queens.grader.report.terminal import show_table
from paper import MADE_UP, Paper, Question


def test_long_question_names_leave_room_for_the_student_and_the_score(tmp_path, capsys):
    headings = [f"Why the {word} has to be divided by one less" for word in ("mean", "sum", "rest")]
    questions = [Question(cell, 4, heading) for cell, heading in zip(MADE_UP, headings)]
    paper = Paper(tmp_path, *questions, students=["sample_student"])
    paper.at_the_desk("sample_student", MADE_UP[0], typed=3.5)
    paper.regrade()
    show_table(list(paper.results.values()), paper.master)
    assert capsys.readouterr().out.split()[-2:] == ["sample_student", "3.5"]


def test_points_that_are_given_back_have_their_sign(paper):
    paper.automatic["a"] = {"code_test": 1}
    paper.regrade()
    paper.at_the_desk("a", "code_test", typed=3)
    paper.regrade()
    assert [line.shown for line in account(paper.results["a"], paper.master)] == [
        "8",
        "not yet",
        "+2",
    ]


@pytest.mark.parametrize(
    ("test", "values", "words"),
    [
        ("x == 2", [np.float64(2.5), 2], "It compared 2.5 and 2."),
        ("x == 0.1", [np.float32(0.1), 0.1], "Their types are numpy.float32 and float."),
        ("isinstance(x, int)", [np.int64(3)], "It was given 3. That is a numpy int64."),
    ],
)
def test_numpys_numbers_are_plain_unless_their_type_is_the_point(test, values, words):
    html = as_html(compared(test, values))
    assert html.startswith(f"<code>{test}</code> does not hold.") and html.endswith(words)
