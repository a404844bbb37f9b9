"""An editor whose cell is run again, or whose page is reloaded, in JupyterLab."""

import json
import re

from browsing import expect, jupyter_lab, run_as_asked, run_cell, run_notebook
from holy_queens.grader.notebook.document import notebook_text
from holy_queens.handout.editor import BoardEditor
from support import REFERENCE, cell_named, code_cell, notebook_with, starting, write


def command(page, name):
    page.evaluate(f"jupyterapp.commands.execute('{name}')")


def click(page, row, column):
    page.locator(f'button[title="row {row}, column {column}"]').click()


def expect_board(page, title, *rows):
    text = "read_board([\n" + "".join(f'    "{row}",\n' for row in rows) + "])"
    expect(page.get_by_role("textbox", name=title)).to_have_value(text)


def test_a_reload_replaces_no_drawing_and_a_run_takes_the_present_arguments(tmp_path, page):
    sources = [
        'from holy_queens.explore import explore_board\nboard, seconds = ["...", "..."], 5',
        "explore_board(board, time_limit=seconds)",
        'board, seconds = ["####"], 7',
    ]
    work = write(tmp_path / "work.ipynb", notebook_text(list(map(code_cell, sources))))
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        click(page, 0, 0)
        expect_board(page, "Given", "Q..", "...")
        command(page, "docmanager:save")
        page.reload()
        click(page, 1, 2)
        expect(page.get_by_text("run this cell again first")).to_be_visible()
        page.wait_for_timeout(2000)  # in which nothing may run by itself
        expect(page.locator(".jp-InputPrompt").nth(1)).to_have_text("[2]:")
        expect_board(page, "Given", "Q..", "..Q")

        run_as_asked(page)
        expect_board(page, "Given", "####")
        expect(page.get_by_label("Seconds (0")).to_have_value("7")
        expect(page.get_by_text("Undo brings back the one that you drew")).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".holy-queens-still")).to_contain_text('"..Q"')
        command(page, "docmanager:save")
        still = json.loads(work.read_bytes())["cells"][1]["outputs"][0]["data"]["text/html"]
        assert '"Q..",\n    "..Q",' in "".join(still)

        page.get_by_role("button", name="Undo").click()
        page.get_by_role("button", name="Next solution").click()
        expect_board(page, "As drawn", "Q..", "..Q")
        run_cell(page, 1, "explore_board(board, time_limit=30)")
        expect(page.get_by_label("Seconds (0")).to_have_value("30")
        expect_board(page, "Given", "Q..", "...")
        expect_board(page, "As drawn", "Q..", "..Q")


def test_a_run_shows_the_corrected_class_on_the_board_that_was_drawn(tmp_path, page):
    notebook = notebook_with(starting("propagate", "return"), ['edit_board(HolyQueens, ["..."])'])
    kept = ("setup_board", "setup_toolkit", "answer", "new-0")
    notebook["cells"] = [cell_named(notebook, name) for name in kept]
    write(tmp_path / "work.ipynb", json.dumps(notebook))
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        command(page, "docmanager:save")
        page.reload()
        click(page, 0, 0)
        expect_board(page, "As drawn", "Q..")
        run_cell(page, 2, REFERENCE)
        run_as_asked(page)
        expect_board(page, "As drawn", "Q**")

        command(page, "notebook:run-all-cells")  # the set-up too
        expect(page.get_by_text("This is the board that you drew")).to_be_visible()
        expect_board(page, "Given", "Q..")
        page.get_by_role("button", name="Reset").click()
        expect_board(page, "Given", "...")
        page.get_by_role("button", name="Undo").click()
        expect_board(page, "Given", "Q..")


def test_each_editor_of_a_cell_keeps_its_own_drawing(tmp_path, page):
    first, second = (f"display(explore_board([{row!r}]))" for row in ("..", "..."))
    sources = ["from holy_queens.explore import explore_board", f"{first}\n{second}"]
    write(tmp_path / "work.ipynb", notebook_text(list(map(code_cell, sources))))
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        given = page.get_by_role("textbox", name="Given")
        page.locator('button[title="row 0, column 0"]').first.click()
        click(page, 0, 2)
        expect(given.last).to_have_value(re.compile('"..Q"'))
        for code in (f"{first}\n1 / 0\n{second}", first, first, f"{first}\n{second}"):
            run_cell(page, 1, code)
            expect(given.first).to_have_value(re.compile('"Q."'))
        expect(given.last).to_have_value(re.compile('"..Q"'))


def test_a_second_tab_and_a_pasted_cell_lose_no_drawing(tmp_path, page):
    sources = ["from holy_queens.explore import explore_board", 'explore_board(["..#.."])']
    write(tmp_path / "work.ipynb", notebook_text(list(map(code_cell, sources))))
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        click(page, 0, 0)
        expect_board(page, "Given", "Q.#..")
        page.wait_for_timeout(1500)
        expect(page.get_by_text("run this cell again first")).to_be_hidden()
        command(page, "docmanager:save")
        other = page.context.new_page()
        run_notebook(other, address("lab/workspaces/other/tree/work.ipynb"))
        expect_board(other, "Given", "Q.#..")
        click(page, 0, 4)
        expect_board(page, "Given", "Q.#.Q")
        click(other, 0, 0)
        expect_board(other, "Given", "..#..")
        run_cell(page, 1)
        expect_board(page, "Given", "Q.#.Q")

        command(page, "docmanager:save")
        other.reload()
        click(other, 0, 0)  # in the editor that both tabs now show
        expect_board(page, "Given", "..#.Q")
        run_cell(page, 1)
        expect_board(page, "Given", "..#.Q")

        command(page, "notebook:cut-cell")
        command(page, "notebook:paste-cell-below")
        click(page, 0, 0)
        run_as_asked(page)
        expect(page.locator(".holy-queens-still")).to_contain_text('"Q.#.Q"')


def test_a_drawing_outlasts_several_runs_with_other_boards():
    def unmarked(rows):
        return rows, ""

    editor = BoardEditor(("..", ".."), unmarked)
    editor.toggle((0, 0))
    for rows in (("###",), ("*",), ("*",)):
        editor = BoardEditor(rows, unmarked, editor)
        assert editor.rows == rows
    editor.undo()
    assert editor.rows == ("Q.", "..") and [s.value for s in editor.sliders] == [2, 2]
    editor.undo()
    assert editor.rows == ("..", "..") and not editor.history
