"""Questions that are marked by hand, in real formgrader."""

import json

from browsing import expect, jupyter_lab
from support import (
    REFERENCE,
    cell_named,
    edit_master,
    grade,
    graded_cell,
    grades,
    handed_in,
    notebook_with,
    regrade,
    scores,
    write,
)

WORDS = "Order is <img src=x onerror=document.title=1> all, says {}."
SHOWN = "Order is all, says {}."


def text_cell(name, source, **metadata):
    return {"cell_type": "markdown", "id": name, "metadata": metadata, "source": source}


def add_questions(notebook):
    cells, by_hand = notebook["cells"], {"solution": True, "locked": False}
    at = cells.index(cell_named(notebook, "answer"))
    code = "### BEGIN SOLUTION\nsize = 1\n### END SOLUTION"
    cells[at:at] = [text_cell("ask-size", "Give a size."), graded_cell("size", 1, code, **by_hand)]
    why = graded_cell("why", 5, "Because.", **by_hand)["metadata"]
    cells[-1:-1] = [
        text_cell("ask-why", "Why does **order** help?"),
        text_cell("why", "Because.", **why),
    ]


def hand_in(course, form):
    notebook = notebook_with(course=course)
    cells, words = notebook["cells"], WORDS.format(form)
    cell_named(notebook, "size")["source"] = f"size = '{form}'"
    at = cells.index(cell_named(notebook, "why"))
    if form == "below":
        cells.insert(at + 1, text_cell("new", words))
    elif form == "replaced":
        cells[at] = text_cell("new", words)
    elif form == "deleted":
        del cells[at]
    elif form != "untouched":
        cells[at]["source"] = words
    for cell in cells if form == "stripped" else []:
        cell["metadata"] = {}
    return json.dumps(notebook)


def test_the_marker_sees_each_answer_under_its_question(course, tmp_path, page):
    grade(course, write(tmp_path / "early.ipynb", handed_in(REFERENCE)))
    edit_master(course, add_questions)
    forms = ["below", "deleted", "inplace", "replaced", "stripped", "untouched"]
    with jupyter_lab(course.root) as address:
        page.goto(address("lab"))  # which logs in
        page.goto(address("formgrader/manage_assignments"))
        page.locator("td.assign a").first.click()
        expect(page.locator("#success-modal")).to_be_visible()
        assert "Why does" in course.students_copy.read_text()
        output = grade(
            course, write(tmp_path / "class", {f"{f}.ipynb": hand_in(course, f) for f in forms})
        )
        assert "11 answers to 2 questions wait to be marked" in output
        assert output.count("to be marked") == 1 and "untouched: the answer" not in output
        assert "early: the answer to why is missing, and scores 0: the handout" in output
        assert "cells missing" not in grades(course)["early"]["note"]

        for form in forms:
            api = "formgrader/api/submitted_notebooks/holy_queens/holy_queens"
            listed = page.request.get(address(api)).json()
            [number] = [entry["id"] for entry in listed if entry["student"] == form]
            page.goto(address(f"formgrader/submissions/{number}/"))
            text = " ".join(page.inner_text("#notebook-container").split())
            blanks = {"deleted": "This answer is missing.", "untouched": "YOUR ANSWER HERE"}
            words = blanks.get(form) or SHOWN.format(form)
            assert words in text.partition("Why does order help?")[2], form
            assert (
                text.index("Give a size.")
                < text.index(f"size = '{form}'")
                < text.index("class HolyQueens")
            )
            page.wait_for_load_state("networkidle")
            assert page.title() != "1"
            for field, value in (("#why", "4"), ("#why-comment", "*Good* <b>point")):
                with page.expect_response(lambda response: response.request.method == "PUT"):
                    page.fill(field, value)
                    page.locator(field).blur()
        assert page.request.post(address(f"formgrader/api/submitted_notebook/{number}/flag")).ok

    assert "untouched: flagged in formgrader" in regrade(course)
    assert scores(course) == {"early": "50", **dict.fromkeys(forms, "54")}
    page.goto(course.feedback("below").as_uri())
    card = page.locator(".written", has_text="Why does order help?")
    expect(card).to_contain_text(SHOWN.format("below"))
    expect(card.locator("blockquote em")).to_have_text("Good")
    expect(card).to_contain_text("<b>point")
    assert "passed every check" not in page.inner_text("main")
