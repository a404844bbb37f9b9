"""What is hidden in a student's own work, and what is left."""

import re

import pytest

from holy_queens.grader.desk.names import Names
from holy_queens.grader.markup.safe_html import from_markdown
from holy_queens.grader.results import Result


def shown(name, typed):
    names = Names({"s12345": Result("s12345", name)}, "salt", are_hidden=True)
    return re.sub("<[^>]*>", "", names.out_of_work(["s12345"], from_markdown(typed))).strip()


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *(("Li Sämple", t) for t in ("Sämple, Li", "**Li** Sample", "li J. sämple", "S12345")),
        *((name, name) for name in ("An O'Sample", "Max F Sample", "Sample X", "样本", "नमूना एक")),
    ],
)
def test_a_name_is_hidden_however_it_is_typed(name, typed):
    assert shown(name, f"By {typed}.") == "By [name hidden]."


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Li Sample", "The sample mean of Li is 0.12345"),
        ("Max Sample", "max, max"),
        ("Jan van der Sample", "np.vander and van der Waals"),
        ("Le An", "lean"),
    ],
)
def test_the_answer_itself_is_left(name, typed):
    assert shown(name, typed) == typed
