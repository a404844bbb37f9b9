"""A plain assignment's page is the student's own notebook."""

import json

import pytest

from browsing import expect
from marking_desk import ESSAY, essay_course, hand_in
from support import code_cell, command, edit_master, regrade, write

NOISE = "import numpy as np, PIL.Image\nnoise = np.random.randint(0, 255, (900, 900, 3), 'uint8')"
GIVEN = f"""{NOISE}
from IPython.display import Latex, Markdown
display(PIL.Image.fromarray(noise), Markdown('**strong words**'), Latex('$x^2$'))"""


@pytest.fixture
def essay(tmp_path):
    course = essay_course(tmp_path)
    edit_master(
        course, lambda notebook: notebook["cells"].insert(0, code_cell(GIVEN) | {"id": "g"})
    )
    command("release", "--course", course.root, *ESSAY)
    sketch = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
    write(course.submitted("a").with_name("sketch.svg"), sketch)
    why = "As $f'(x)<g'(x)$, see ![my sketch](sketch.svg)"
    hand_in(course, "a", why=why, double="def double(x):\n    return 0")
    return course


def test_outputs_pictures_and_formulas_are_kept(essay, page):
    regrade(essay, *ESSAY)
    page.goto(essay.feedback("a").as_uri())
    expect(page.locator("img[src^='data:']:not(.maths)")).to_have_count(2)
    expect(page.locator("strong", has_text="strong words")).to_be_visible()
    expect(page.locator(".maths")).to_have_count(2)
    assert page.locator(".maths").last.get_attribute("alt") == "f'(x)＜g'(x)"
    text = page.inner_text("main")
    assert text.index("return 0") < text.index("assert double(2) == 4") < text.index("Why is it")
    assert "−4" not in text and "-7" not in text and "Each step halves" not in text
    assert essay.feedback("a").stat().st_size < 1_000_000
    assert json.loads(essay.autograded("a").read_bytes())["cells"][0]["outputs"]


def test_reveal_shows_the_hidden_tests_and_the_model_answer(essay, page):
    write(essay.settings_file, "[assignments.essay]\nreveal = true")
    regrade(essay, *ESSAY)
    page.goto(essay.feedback("a").as_uri())
    for words in ("double(-7)", "return x + x", "Each step halves"):
        assert words in page.inner_text("main")
