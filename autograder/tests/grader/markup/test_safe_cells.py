"""What formgrader is given of a student's text."""

import pytest
from nbconvert.filters import markdown2html

from holy_queens.grader.markup.safe_cells import SafeCells


@pytest.mark.parametrize(
    "text",
    [
        'hi <img title="<" onerror="alert(1)" src="x">',
        "[x](javascript&#58;alert(1))",
        "[x]\n\n[x]: javascript:alert(1)",
        "$<script>alert(1)</script>$",
    ],
)
def test_no_text_runs_a_script(text):
    html = markdown2html(SafeCells({}).markdown(text, {}))
    assert not any(active in html for active in ("onerror", "href", "<script"))
