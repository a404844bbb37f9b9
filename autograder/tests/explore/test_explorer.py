"""The explorer's editor and plots."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

from browsing import expect, jupyter_lab, run_as_asked, run_notebook
from holy_queens import TimeLimitError
from holy_queens.explore import draw_boards, draw_heat_map, plot_search_effort
from holy_queens.explore.explorer import Explorer
from holy_queens.explore.plots import queen_counts, search_effort
from holy_queens.grader.notebook.document import notebook_text
from holy_queens.puzzle.look import PLACED
from support import DATA, REPOSITORY, code_cell, write


def hard_board():
    """It takes 28 queens, and outlasts the bitset search's head start."""
    bench = json.loads((DATA / "boards/bench.json").read_text())
    return next(case["board"] for case in bench if case["name"] == "walls10_16x16")


def press(explorer, button):
    explorer.buttons[button].click()
    return explorer.editor.message.value


def test_the_explorer_counts_steps_and_follows_edits():
    explorer = Explorer(("....",) * 4, time_limit=10)
    assert "4 queens: 2." in press(explorer, "Count")
    assert "It is the last" in [press(explorer, "Next solution") for _ in range(3)][-1]
    assert "Solution 1" in press(explorer, "Previous solution")
    explorer.editor.toggle((0, 0))
    assert "The most that fit: 3 queens" in press(explorer, "Most queens")
    assert explorer.editor.picture.value.count(PLACED) == 2
    explorer.editor.toggle((0, 1))
    assert "attack each other" in press(explorer, "Count")


def test_a_count_that_runs_out_of_time_leaves_the_board():
    explorer = Explorer(("." * 16,) * 16, time_limit=0.05)
    press(explorer, "Most queens")
    assert "No exact answer within 0.05 s" in press(explorer, "Count")
    assert explorer.editor.picture.value.count('class="queen"') == 16


def test_the_plots_show_true_counts():
    assert queen_counts(np.zeros((8, 8)), 8)[0].tolist() == [4, 8, 16, 18, 18, 16, 8, 4]
    assert search_effort(3) == (1 + 9 + 2 * 8, 1 + 9 + 8)
    with pytest.raises(TimeLimitError, match="No heat map"):
        queen_counts(np.zeros((16, 16)), 16, time_limit=0.05)


def test_a_new_limit_counts_and_no_solution_shows_none():
    explorer = Explorer(("....",) * 4, time_limit=10)
    press(explorer, "Next solution")
    explorer.seconds.value = 20
    assert explorer.solutions is None
    assert "Solution 2" in press(explorer, "Next solution")
    explorer.target.value = 5
    for button, words in (("Next solution", "no solution"), ("Count", "5 queens: 0")):
        press(explorer, "Most queens")
        assert words in press(explorer, button)
        assert 'class="queen"' not in explorer.editor.picture.value


def test_a_click_made_while_the_solver_works_is_dropped(monkeypatch):
    explorer, clicks = Explorer(("....",) * 4, time_limit=10), iter([0, 0, 1000])
    monkeypatch.setattr("holy_queens.explore.explorer.time_of_click", lambda: next(clicks))
    shown = [press(explorer, "Next solution") for _ in range(3)]
    assert ["Solution 1" in message for message in shown] == [True, True, False]


def test_pictures_for_slides(tmp_path):
    draw_heat_map(np.zeros((4, 4)), 4, file=tmp_path / "a.svg")
    draw_boards({"Two": ["Q#Q"]}, file=tmp_path / "b.pdf")
    plot_search_effort([2, 3], file=tmp_path / "c.png")
    assert "Solutions with 4 queens: 2" in (tmp_path / "a.svg").read_text()
    assert [(tmp_path / name).read_bytes()[1:4] for name in ("b.pdf", "c.png")] == [b"PDF", b"PNG"]


def test_reopening_editing_and_saving_again(tmp_path, page):
    notebook = json.loads((REPOSITORY.root / "explore/explore.ipynb").read_bytes())
    at = next(
        i for i, c in enumerate(notebook["cells"]) if "explore_board(" in "".join(c["source"])
    )
    del notebook["cells"][at + 1 :]
    work = write(tmp_path / "work.ipynb", json.dumps(notebook))
    with jupyter_lab(tmp_path) as address:
        for column, row in enumerate(['"*.', '".*', '".**']):
            if column < 2:
                run_notebook(page, address("lab/tree/work.ipynb"))
                page.get_by_role("button", name="Forbidden").click()
            page.locator(f'button[title="row 0, column {column}"]').click()
            if column == 2:
                run_as_asked(page)
            expect(page.locator(".holy-queens-still")).to_contain_text(row)
            page.evaluate("jupyterapp.commands.execute('docmanager:save')")
            still = json.loads(work.read_bytes())["cells"][at]["outputs"][0]
            assert f"read_board([\n    {row}" in "".join(still["data"]["text/html"])
            if column == 1:  # the kernel lives on
                page.reload()
                continue
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
            page.reload()
            expect(page.get_by_text("model not found")).to_be_attached()
            expect(page.get_by_text("model not found")).to_be_hidden()
            expect(page.get_by_alt_text("The last board")).to_be_visible()


def test_stopping_the_kernel_on_a_small_screen(tmp_path, page):
    rows = hard_board()
    code = f"from holy_queens.explore import explore_board\nexplore_board({rows}, time_limit=90)"
    write(tmp_path / "work.ipynb", notebook_text([code_cell(code)]))
    page.set_viewport_size({"width": 1024, "height": 768})
    with jupyter_lab(tmp_path) as address:
        run_notebook(page, address("lab/tree/work.ipynb"))
        answer, following = (
            page.locator("p[role=status]"),
            page.get_by_role("button", name="Next solution"),
        )
        page.get_by_label("Queens (0").fill("29")
        page.get_by_role("button", name="Most queens").dblclick()  # which CP-SAT takes over
        page.wait_for_timeout(3000)
        page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
        expect(answer).to_contain_text(re.compile("Stopped|The most that fit"))
        for _ in range(2):
            following.click()
            expect(answer).to_contain_text("Working")
            expect(following).to_be_disabled()
            page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
            expect(answer).to_have_text("Stopped, with no answer yet.")
        page.get_by_label("Queens (0").fill("12")
        following.click()
        expect(answer).to_have_text("Solution 1 with 12 queens.")
        expect(answer).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("board", "queens", "words"),
    [
        (["QQ", ".."], 2, "attack each other"),
        (["..", "."], 1, "equally long"),
        ([[0, 0], [0]], 1, "equally long"),
        (["..", None], 1, "two-dimensional"),
        ([".."], -1, "0 or"),
    ],
)
def test_a_bad_board_gets_one_line_in_place_of_a_traceback(board, queens, words):
    with pytest.raises(ValueError) as caught:
        draw_heat_map(board, queens)
    [line] = caught.value._render_traceback_()
    assert words in line


STOPPED_WHILE_LOADING = """
import os, signal, sys
from holy_queens.explore.explorer import Explorer

class Interrupter:
    def find_spec(self, name, *_):
        if name == "ortools.sat.python.cp_model_helper":
            sys.meta_path.remove(self)
            try:
                os.kill(os.getpid(), signal.SIGINT)
            except KeyboardInterrupt as stop:  # as in the start-up of a compiled module
                raise ImportError("initialization failed") from stop

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
explorer = Explorer(tuple(sys.argv[1:]), time_limit=60)
for _ in range(2):
    explorer.buttons["Most queens"].click()
    print(explorer.editor.message.value)
"""


@pytest.mark.slow
def test_a_stop_while_or_tools_loads_is_told_and_the_next_click_works():
    line = [sys.executable, "-c", STOPPED_WHILE_LOADING, *hard_board()]
    stopped, solved = subprocess.check_output(line, text=True, timeout=150).splitlines()
    assert "Stopped, with no answer yet." in stopped and "The most that fit: 28" in solved


def test_a_failure_of_the_solver_takes_the_place_of_working(monkeypatch):
    monkeypatch.setattr("holy_queens.explore.explorer.solve_max", lambda *_, **__: 1 / 0)
    assert "The solver failed" in press(Explorer(("..",), time_limit=10), "Most queens")
