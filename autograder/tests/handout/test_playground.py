"""The editor and the replay, in JupyterLab."""

import json

from browsing import expect, jupyter_lab, run_as_asked, run_notebook
from support import answer, cell_named, notebook_with, write


def test_clicks_keys_pasting_and_reopening(tmp_path, page):
    notebook = notebook_with(after=["pass"])
    kept = ("setup_board", "setup_toolkit", "answer", "editor", "replay", "new-0")
    notebook["cells"] = [cell_named(notebook, name) for name in kept]
    write(tmp_path / "work.ipynb", json.dumps(notebook))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        editor = page.locator(".jp-OutputArea", has=page.locator(".holy-queens-square"))
        queens, still = editor.locator("path.queen"), page.get_by_alt_text("The last board").first
        expect(queens).to_have_count(1)
        expect(still).to_be_hidden()
        before = editor.locator("path.marks").get_attribute("d")
        editor.locator('button[title="row 4, column 5"]').click()
        expect(queens).to_have_count(2)
        assert len(editor.locator("path.marks").get_attribute("d")) > len(before)

        columns = editor.locator(".noUi-handle").last
        for key, count in (("ArrowLeft", 1), ("ArrowRight", 2)):
            columns.press(key)
            expect(queens).to_have_count(count)
        page.keyboard.press("Tab")  # to the slider's number
        page.keyboard.press("Tab")
        for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(queens).to_have_count(3)
        editor.get_by_role("button", name="Undo").click()
        expect(queens).to_have_count(2)
        editor.get_by_role("application").press("Tab")
        page.keyboard.press("Control+c")

        last = page.locator(".jp-Cell").last
        last.locator(".cm-content").fill("board = ")
        page.keyboard.press("Control+v")
        page.keyboard.insert_text(
            "\ncheck_search(HolyQueens, board, 2, board); replay_search(HolyQueens, board, 3)"
        )
        page.keyboard.press("Control+Enter")
        expect(last).to_contain_text("search(2) is right on this board")
        last.locator(".noUi-handle").press("ArrowRight")
        expect(last).to_contain_text("Guess: a queen at")

        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.reload()
        editor.locator('button[title="row 4, column 0"]').click()
        run_as_asked(page)
        expect(page.locator(".holy-queens-still").first).to_contain_text('"Q....Q",')
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.reload()
        expect(still).to_be_visible()
        expect(page.locator(".holy-queens-still").first).to_contain_text('"Q....Q",')
        expect(page.get_by_text("model not found").first).to_be_attached()
        expect(page.get_by_text("model not found").first).to_be_hidden()


def test_run_all_reaches_the_summary_past_a_failing_check(tmp_path, page):
    notebook = notebook_with(answer("a07"))
    notebook["cells"] = [cell for cell in notebook["cells"] if not cell.get("outputs")]
    write(tmp_path / "work.ipynb", json.dumps(notebook))
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        expect(page.get_by_text("Fix propagate first: search builds on it.")).to_be_attached()
