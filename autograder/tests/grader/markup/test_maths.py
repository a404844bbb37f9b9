"""Formulas and links in a text cell, beside JupyterLab's own rendering of the same cells."""

import base64
import json
import re
import shutil
import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browsing import expect, jupyter_lab
from holy_queens.grader.markup.cells import cell_html
from holy_queens.grader.markup.safe_cells import SafeCells
from holy_queens.grader.markup.safe_html import cleaned, from_comment
from marking_desk import ESSAY, desk_of, essay_course, hand_in, text_cell
from plain import filled_in, notebook_of
from support import ACTIVATED, command, regrade, write

CELLS = [
    r"$$\begin{aligned} T &= a + b \\ &= c \end{aligned}$$",
    r"\begin{eqnarray} p &<& q \\ q &<& r \end{eqnarray}",
    "Before\n$$\nx = 7\n- 2\n+ 3\n$$\nand after.",
    r"$\boxed{m = 5}$, $\frac{\cancel{3} y}{\cancel{3}}$, $\color{blue}{b}$ and $u \not= v$.",
    r"$$h(k) \ge 1 \quad\text{if } k \tag{7}$$",
    r"$\newcommand{\F}{\mathbb{F}}$ Here $x \in \F$.",
    r"And in the next cell, $\F^n$.",
    r"Both \\(a_1 * b_2 * c\\) and \\[d - e\\], and $$f$$ beside $$g$$.",
    "| $|x|$ | Words |\n|---|---|\n| $P(C|D)$ | two |",
    r"It costs $5 or $6, or \\$7 and \\$8.",
    "`$HOME` and `$PATH`, and\n```\n$a$\n```\nbut $b$.",
    "One $ here.\n\nAnd one $ there.",
    r"$\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \sqrt[3]{z} {n \choose k} {\rm d}t$",
    r"$f(x) = \begin{cases} 0 & \mbox{for } x < 0 \\ 1 & \text{else} \end{cases}$",
    r"$$e = 1 \tag{8}\label{first}$$",
    r"By \eqref{first}, that is all.",
    r"Unknown: $\nosuch x$, and **bold $w_i$ too**.",
]
# Each formula becomes a mark in the words, and a tree of MathML's elements with their letters.
AS_SHOWN = """cell => {
  const isOurs = !!cell.querySelector(".maths"), formulas = [];
  const inLab = (e) => ({
    kind: e.localName,
    text: e.children.length ? "" : e.textContent,
    parts: [...e.children].map(inLab),
  });
  const copy = cell.cloneNode(true);
  for (const shown of copy.querySelectorAll(".maths, mjx-container")) {
    formulas.push(isOurs ? shown.src : inLab(shown.querySelector("math")));
    shown.replaceWith("@");
  }
  return [copy.textContent.replace(/\\s+/g, ""), formulas];
}"""
LAYOUT = {"mfrac", "mroot", "msub", "msup", "msubsup", "mtable", "mtd", "menclose"}


def drawn(address):
    """Gives the layout and the letters of one of our pictures."""
    svg = ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))
    kinds = [element.get("data-mml-node") for element in svg.iter()]
    letters = "".join(chr(int(e.get("data-c"), 16)) for e in svg.iter() if e.get("data-c"))
    return [kind for kind in kinds if kind in LAYOUT], plain(letters)


def in_lab(tree):
    def nodes(node):
        return [node, *(below for part in node["parts"] for below in nodes(part))]

    kinds = [node["kind"] for node in nodes(tree)]
    return [kind for kind in kinds if kind in LAYOUT], plain(
        "".join(n["text"] for n in nodes(tree))
    )


def plain(letters):
    """A picture has letters in italics, its tag last, and a glyph for a root's sign."""
    return sorted(re.sub(r"[\s√\u2061]", "", unicodedata.normalize("NFKD", letters)))


def page_of(*sources):
    safe = SafeCells({})
    cells = (safe.cell({"cell_type": "markdown", "metadata": {}, "source": s}) for s in sources)
    return "".join(map(cell_html, cells))


def test_each_cell_has_the_words_and_formulas_that_jupyterlab_shows(tmp_path, page):
    cells = [text_cell(f"c{i}", source, grade=False) for i, source in enumerate(CELLS)]
    write(tmp_path / "maths.ipynb", notebook_of(cells))
    page.set_content(page_of(*CELLS))
    ours = [cell.evaluate(AS_SHOWN) for cell in page.locator(".text").all()]
    count = sum(len(formulas) for _, formulas in ours)
    with jupyter_lab(tmp_path) as address:
        page.goto(address("lab/tree/maths.ipynb"))
        expect(page.locator("mjx-container math")).to_have_count(count)
        theirs = [cell.evaluate(AS_SHOWN) for cell in page.locator(".jp-RenderedMarkdown").all()]
    assert count > 20 and len(theirs) == len(CELLS)
    for source, (words, pictures), (labs_words, trees) in zip(CELLS, ours, theirs):
        assert words == labs_words, source
        assert list(map(drawn, pictures)) == list(map(in_lab, trees)), source


def test_long_formulas_and_lines_scroll_at_the_desk_and_on_a_phone(tmp_path, page):
    course, terms = essay_course(tmp_path), " + ".join(f"x_{{{i}}}" for i in range(60))
    code = f"def double(x):\n    if x:\n        return x + x  # {'long ' * 60}\n    return 0"
    hand_in(course, "a", why=f"$${terms}$$ and ${terms}$", double=code)
    regrade(course, *ESSAY)

    def scrolls(selector):
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page.locator(selector).first.evaluate("e => e.scrollWidth > e.clientWidth")

    with desk_of(course) as desk:
        page.goto(desk.address("question", question="why", student="a"))
        assert scrolls("#answer span:has(> .maths)") and scrolls("#answer .text:has(.maths)")
        page.goto(desk.address("question", question="double", student="a"))
        assert scrolls("#answer .code")
        assert "        return x + x" in page.locator("#answer .code").first.inner_text()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(course.feedback("a").as_uri())
    assert scrolls("span:has(> .maths)") and scrolls(".code")
    assert page.locator(".maths").first.evaluate("e => e.width == e.naturalWidth && e.width > 999")


@pytest.mark.parametrize(
    "tex", [r"\frac{a}", r"\def\a{\a}\a", "{" * 3000 + "}" * 3000, r"\rule{9999em}{9999em}"]
)
def test_what_cannot_be_drawn_shows_as_its_source(tex):
    html = page_of(f"${tex}$ and $x$")
    assert f"<code>${tex}$</code>" in html and html.count("<img") == 1


def test_a_macro_passes_to_no_other_student():
    before = page_of(r"$\alpha$ once")
    changed = page_of(r"$\renewcommand{\alpha}{\beta}$", r"$\alpha$ once")
    assert before not in changed
    assert page_of(r"$\alpha$ twice") == before.replace("once", "twice")


def test_no_macro_comes_from_an_output_which_a_hidden_test_may_have_made():
    safe, data = SafeCells({}), {"text/latex": r"$\newcommand{\x}{7}$"}
    safe.output({"output_type": "display_data", "data": data})
    assert safe.markdown(r"$\x$", {}) == SafeCells({}).markdown(r"$\x$", {})


def test_prices_in_a_comment_are_no_maths():
    html = from_comment("It is $5 or $6, and takes $n^2$ steps:\n$$ n^2 $$")
    assert "$5 or $6" in html and html.count('alt="n^2"') == 2


def test_a_comment_can_have_a_link_and_code_is_not_taken_for_one():
    html = from_comment("See [the notes](https://example.org/n) on fs[i](x).")
    assert 'href="https://example.org/n"' in html and "fs[i](x)" in html


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("[my sketch](https://example.org/a)", "my sketch (https://example.org/a)"),
        ("<https://example.org/a>", "https://example.org/a"),
        ("[the code](src/a.py)", "the code (src/a.py)"),
        ("![plot](https://example.org/a.png)", "A picture (https://example.org/a.png)"),
        ("[above](#top) [run](javascript:run)", "above run"),
    ],
)
def test_a_link_shows_where_it_leads_and_nothing_is_loaded(source, shown):
    html = page_of(source)
    assert re.sub("<[^>]*>", "", html).strip() == shown and "src=" not in html


BITS = ["<a ", "<img ", 'href="', 'src="', 'alt="', "https://x", '"', ">", "</a>", "<table><td>"]


@given(st.lists(st.sampled_from([*BITS, " onerror=f ", "data:text/html,", "$"]), max_size=20))
def test_only_a_link_that_reads_as_its_address_is_left(bits):
    html = cleaned("".join(bits))
    for tag in re.findall("<[^>]*>", html):
        assert "onerror" not in re.sub('"[^"]*"', "", tag) and ' src="http' not in tag
    links = re.findall(r'<a href="(https://[^"]*)" [^>]*><code>\1</code></a>', html)
    assert len(links) == html.count("<a")


def test_only_a_macro_that_is_drawn_holds_and_the_latest_wins():
    def last_picture(*sources):
        return re.findall('src="[^"]*"', page_of(*sources, r"$\Q$"))[-1]

    first, second = r"$\def\Q{a}$", r"$\def\Q{b}$"
    assert last_picture(first, second, first) == last_picture(first) != last_picture(second)
    assert last_picture(first, f"    {second}", f"<!-- {second} -->") == last_picture(first)


def test_maths_past_a_notebooks_allowance_shows_as_source_and_costs_no_output():
    for allowance in ("maths_seconds", "maths_room"):
        safe = SafeCells({})
        setattr(safe, allowance, 1e-9)
        assert "<img" in safe.markdown(f"$x$ within {allowance}", {})
        assert "<pre>$y$</pre>" in safe.markdown("$y$", {})
        [printed] = safe.outputs([{"output_type": "stream", "name": "stdout", "text": "42"}])
        assert printed["text"] == "42"


@pytest.mark.slow
def test_a_text_whose_formulas_cannot_be_found_in_time_is_still_shown():
    assert "The end" in page_of(r"\begin{a} " * 9000 + "The end")


@pytest.mark.slow
def test_the_package_in_gradescopes_zip_can_read_an_answer_with_maths(tmp_path):
    course, host = essay_course(tmp_path / "course"), tmp_path / "host"
    command("gradescope", "--course", course.root, *ESSAY)
    shutil.unpack_archive(course.output("gradescope.zip"), host / "source")
    write(host / "submission/essay.ipynb", json.dumps(filled_in(course, why="It is $x/2$.")))
    line = [sys.executable, "-m", "holy_queens", "run-on-gradescope", host]
    subprocess.run(line, cwd=host / "source", env=ACTIVATED, check=True)
    assert json.loads((host / "results/results.json").read_text())["score"] == 2
