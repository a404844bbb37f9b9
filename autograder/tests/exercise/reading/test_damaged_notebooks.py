"""A right answer gets full marks however its notebook arrives."""

import copy
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import (
    FULL,
    REFERENCE,
    STUB,
    answer,
    cell_named,
    code_cell,
    edited,
    handed_in,
    notebook_with,
    total,
)


def answer_cell(notebook):
    return next(cell for cell in notebook["cells"] if "### BEGIN SOLUTION" in cell["source"])


def duplicate(notebook):
    notebook["cells"] += copy.deepcopy(notebook["cells"][-30:])


def delete(notebook):
    notebook["cells"] = [answer_cell(notebook), *notebook["cells"][-3:]]


def strip(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}


def move_to_a_new_cell(notebook):
    cell = answer_cell(notebook)
    notebook["cells"].append(code_cell(cell["source"]))
    cell.update(source=STUB, cell_type="code")


def scratch(source):
    return lambda notebook: notebook["cells"].insert(1, code_cell(source))


def bloat(notebook):
    answer_cell(notebook)["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "x" * 3_000_000}
    ]


EDITS = {
    "duplicated": duplicate,
    "missing": delete,
    "reordered": lambda notebook: notebook["cells"].reverse(),
    "no nbgrader metadata": strip,
    "text cell": lambda notebook: answer_cell(notebook).update(cell_type="markdown"),
    "new cell": move_to_a_new_cell,
    "ZeroDivisionError": scratch("1 / 0"),
    "does not parse": scratch("for x in\nprint('oops"),
    "magics": scratch("%matplotlib inline\n!pip install numpy\nnp.zeros?\nfiles = !ls"),
    "google": scratch("from google.colab import drive\ndrive.mount('/content/drive')"),
    "os._exit": scratch("import os\nos._exit(3)"),
    "code in new cells": scratch("%%bash\nexit 1"),
    "Colab": lambda notebook: notebook["metadata"].update(colab={}, widgets={"x": {}}),
    "VS Code": lambda notebook: notebook["metadata"].update(vscode={}),
    "kernel": lambda notebook: notebook["metadata"]["kernelspec"].update(name="conda-root-py"),
    "MB": bloat,
}
# In a mix, a quicker command stands in for pip, which takes seconds to start.
IN_A_MIX = EDITS | {"magics": scratch("%matplotlib inline\n!true\nnp.zeros?\nfiles = !ls")}


@pytest.mark.parametrize("note", EDITS)
def test_an_edit_costs_nothing_and_is_noted(assess, note):
    EDITS[note](notebook := notebook_with())
    assessment = assess(json.dumps(notebook).encode())
    assert total(assessment) == FULL
    assert {"magics": "code in new cells"}.get(note, note) in "; ".join(assessment.notes)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(list(EDITS)), unique=True, max_size=7),
    st.randoms(use_true_random=False),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_no_mix_of_harmless_edits_changes_the_score(assess, notes, dice, encoding):
    notebook = notebook_with()
    for note in notes:
        IN_A_MIX[note](notebook)
    if dice.random() < 0.5:
        dice.shuffle(notebook["cells"])
    assert (
        total(
            assess(
                json.dumps(notebook, indent=1, ensure_ascii=False)
                .replace("\n", "\r\n")
                .encode(encoding)
            )
        )
        == FULL
    )


@pytest.mark.parametrize(
    "cell",
    [
        "for _ in range(10**9): pass",
        "import time\ntime.sleep(60)",
        "HolyQueens(np.zeros((12, 12))).search(13)",
        "name = input()",
        "import ipywidgets\ndisplay(ipywidgets.Button())",
    ],
)
def test_a_scratch_cell_that_hangs_stops_nothing(assess_briefly, cell):
    assert total(assess_briefly(handed_in(after=[cell, cell]))) == FULL


def test_a_plot_costs_nothing(assess):
    plot = "import matplotlib.pyplot as plt\nplt.imshow(np.eye(3))\nplt.show()"
    assert total(assess(handed_in(after=[plot]))) == FULL


def test_helpers_and_patches_may_stand_in_other_cells(assess):
    code = edited(
        ("np.argwhere(self.board == EMPTY).tolist()", "free(self)"), ("def search", "def find")
    )
    cells = [
        "%%time\ndef free(q):\n    return np.argwhere(q.board == EMPTY)",
        "HolyQueens.search = HolyQueens.find",
    ]
    assert total(assess(handed_in(code, after=cells))) == FULL


def test_a_later_version_counts_and_cannot_spoil_the_one_at_the_checks(assess):
    assert total(assess(handed_in(answer("a01"), after=[REFERENCE]))) == FULL
    assert total(assess(handed_in(after=[answer("a01")]))) == FULL
    assert total(assess(handed_in(f"{REFERENCE}\n{answer('a01')}"))) < FULL


def test_a_fenced_or_indented_answer_is_found(assess):
    notebook = notebook_with(f"My answer:\n\n```python\n{REFERENCE}\n```")
    cell_named(notebook, "answer")["cell_type"] = "markdown"
    assert total(assess(json.dumps(notebook).encode())) == FULL
    assert total(assess(handed_in(textwrap.indent(REFERENCE, "  ")))) == FULL


def test_an_export_by_nbconvert_gets_full_marks(assess):
    import nbconvert
    import nbformat

    notebook = nbformat.reads(
        handed_in("%%time\n" + REFERENCE, after=["!ls", "%matplotlib inline"]).decode(), 4
    )
    assert (
        total(assess(nbconvert.PythonExporter().from_notebook_node(notebook)[0].encode())) == FULL
    )


def test_an_export_in_colabs_style_gets_full_marks(assess):
    cells = notebook_with(after=["!pip install numpy", "# %cd x"])["cells"]
    parts = [
        "".join(c["source"]) if c["cell_type"] == "code" else f'"""{"".join(c["source"])}\n"""'
        for c in cells
    ]
    assert total(assess("\r\n\r\n".join(["# -*- coding: utf-8 -*-", *parts]).encode())) == FULL


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (handed_in()[:9000], "cut short"),
        (b"my homework\n" + handed_in(), "other text above"),
        (b"%PDF-1.7 class HolyQueens", "PDF"),
        (b"<html>class HolyQueens</html>", "web page"),
        (json.dumps({"cells": [code_cell("print(1)")]}).encode(), "no class HolyQueens"),
        (bytes(range(256)), "neither"),
        (b'{"a":' * 100_000, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_an_answer_is_unreadable(assess, content, cause):
    assert cause in assess(content).unreadable


@pytest.mark.parametrize("old", ["directions:", "== total_num_queens:"])
def test_a_syntax_error_in_the_answer_passes_no_check_and_names_its_line(assess, old):
    assessment = assess(handed_in(edited((old, old[:-1]))))
    line = REFERENCE[: REFERENCE.index(old)].count("\n") + 1
    assert total(assessment) == 0
    assert f"line {line}:" in assessment.mistakes[0].fact


def test_a_class_that_cannot_be_defined_is_not_called_unstarted(assess):
    mistake = assess(handed_in(edited(("class HolyQueens:", "class HolyQueens(Base):")))).mistakes[
        0
    ]
    assert "NameError" in mistake.fact
