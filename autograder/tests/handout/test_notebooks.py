"""The notebooks, in a real kernel, and the widgets that they show."""

import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from holy_queens import draw_board
from holy_queens.explore.explorer import Explorer
from holy_queens.explore.plots import queen_counts, search_effort
from holy_queens.handout.replay import MOST_MOVES, record_search
from support import REFERENCE, REPOSITORY, STUB, answer, handed_in, starting, students_kernel

TINY = ("...", ".#.", ".#.")


def run(content, folder, without=(), allow_errors=False):
    notebook = nbformat.reads(content.decode(), 4)
    block = f"import sys; sys.modules.update(dict.fromkeys({without!r}))"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(block))
    NotebookClient(
        notebook, allow_errors=allow_errors, resources={"metadata": {"path": folder}}
    ).execute()
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def has(outputs, kind):
    return any(kind in key for output in outputs for key in output.get("data", {}))


def printed(outputs):
    return "".join(output.get("text", "") for output in outputs)


def test_the_students_copy_runs_with_only_numpy_and_matplotlib(tmp_path):
    outputs = run(handed_in(), tmp_path, without=("holy_queens", "nbgrader", "ipywidgets"))
    assert "6 of 6 visible checks pass" in printed(outputs["summary"])
    assert all(has(outputs[cell], "image/png") for cell in ("propagate_1", "editor", "replay"))
    assert not [o for found in outputs.values() for o in found if o.get("name") == "stderr"]


def test_a_failed_check_raises_with_a_picture_and_no_traceback(tmp_path):
    outputs = run(handed_in(answer("a07")), tmp_path, without=("holy_queens",), allow_errors=True)
    message = "\n".join(outputs["propagate_1"][-1].traceback)
    assert message.startswith("propagate(): not yet.")
    assert "when it meets a wall" in message
    assert has(outputs["propagate_1"], "image/png")
    assert has(outputs["editor"], "widget-view")
    assert "Fix propagate first" in printed(outputs["summary"])


def test_the_explorers_notebook_runs(tmp_path):
    outputs = run((REPOSITORY.root / "explore/explore.ipynb").read_bytes(), tmp_path)
    assert "Without a wall: None" in printed(outputs["nine"])
    assert all(
        has(outputs[cell], "image/png") for cell in ("gallery", "heat-open", "order", "nine")
    )


@pytest.mark.parametrize("side", [1, 30])
def test_a_picture_can_be_saved_at_any_size(tmp_path, side):
    draw_board(np.eye(side), file=tmp_path / "board.svg")
    assert "<!-- Q" in (tmp_path / "board.svg").read_text()


@pytest.mark.parametrize(
    "code", [REFERENCE, answer("a12"), answer("a05")], ids=["copies", "undoes", "helpers"]
)
def test_a_replay_marks_guesses_and_backtracks(code):
    moves, summary = record_search(students_kernel(code)["HolyQueens"], TINY, 3)
    assert moves[1].title == "Guess: a queen at row 0, column 0."
    assert any(move.title.startswith("Backtrack") for move in moves)
    assert summary.endswith("It returned a board with 3 queens.")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (REFERENCE, "too many steps"),
        (starting("search", "for _ in range(10**8): pass"), "too many steps"),
        (starting("search", "1 / 0"), "ZeroDivisionError"),
        (STUB, "not started"),
    ],
    ids=["long", "loop", "error", "stub"],
)
def test_a_replay_ends_whatever_the_search_does(code, message):
    tracer = sys.gettrace()
    moves, summary = record_search(students_kernel(code)["HolyQueens"], ("." * 9,) * 9, 10)
    assert message in summary
    assert len(moves) < MOST_MOVES + 20
    assert sys.gettrace() is tracer


def test_the_explorer_counts_steps_and_follows_edits():
    explorer = Explorer(("....",) * 4, time_limit=10)

    def press(button):
        explorer.buttons[button].click()
        return explorer.editor.message.value

    assert "4 queens: 2." in press("Count")
    assert "It is the last" in [press("Next solution") for _ in range(3)][-1]
    assert "Solution 1" in press("Previous solution")
    explorer.editor.toggle((0, 0))
    assert "The most that fit: 3 queens" in press("Most queens")
    explorer.editor.toggle((0, 1))
    assert "attack each other" in press("Count")


def test_the_plots_show_true_counts():
    assert queen_counts(np.zeros((8, 8)), 8)[0].tolist() == [4, 8, 16, 18, 18, 16, 8, 4]
    assert search_effort(3) == (1 + 9 + 2 * 8, 1 + 9 + 8)
