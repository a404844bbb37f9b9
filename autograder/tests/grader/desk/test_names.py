"""What is hidden in a student's own work, and what is left."""

import re

import pytest

from holy_queens.grader.desk.names import Names
from holy_queens.grader.markup.safe_html import from_markdown
from holy_queens.grader.results import Result

NAMES = Names({"s12345": Result("s12345", "Li Sämple")}, "salt", are_hidden=True)


@pytest.mark.parametrize(
    "typed", ["Li Sämple", "Sämple, Li", "**Li** Sample", "LiSämple", "li J. sämple", "S12345"]
)
def test_a_name_is_hidden_however_it_is_typed(typed):
    html = NAMES.out_of_work(["s12345"], from_markdown(f"By {typed}."))
    assert re.sub("<[^>]*>", "", html).strip() == "By [name hidden]."


def test_the_answer_itself_is_left():
    html = from_markdown("- The sample mean\n- of Li is 0.12345")
    assert NAMES.out_of_work(["s12345"], html) == html
