"""A board to click on, which shows at once what `propagate` makes of it."""

import html
import importlib.util
import os
from collections.abc import Callable
from typing import Any

from holy_queens.assignment.calls import Call
from holy_queens.assignment.faults import Case, find_fault
from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.runner import InProcess
from holy_queens.grader.sandbox.steps import StepBudget
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.picture import draw_panels
from holy_queens.puzzle.rules import Rows, Square, first_clash, name_square, rows_of, with_symbol
from holy_queens.puzzle.svg import MARGIN, board_svg

PIXELS, LONGEST_SIDE = 32, 16
EDITOR_STYLE = """<style>
.holy-queens-square, .holy-queens-square:focus {
  background: transparent !important; min-width: 0; box-shadow: none !important; }
.holy-queens-square:hover, .holy-queens-square:focus-visible {
  outline: 2px solid #1d5fd1 !important; outline-offset: -2px; }
</style>"""


def being_graded() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def has_widgets() -> bool:
    return importlib.util.find_spec("ipywidgets") is not None


def draw_still(panels: tuple[Panel, ...], message: str) -> None:
    draw_panels(panels)
    print(f"{message}\nInstall ipywidgets to make this picture interactive.".strip())


def paragraph(message: str) -> str:
    return f'<p role="status" style="line-height:1.4;max-width:46em">{html.escape(message)}</p>'


def trouble(call: Call, outcome: Outcome) -> str:
    """What kept a call from ending in a board, if anything did."""
    if outcome.kind == "unfinished":
        return f"Stopped: {call.method} took too many steps to show here."
    fault = None if outcome.value else find_fault(Case(call, None), outcome)
    return fault.fact if fault else ""


class BoardEditor:
    """`mark` gives the board to draw for the one being edited, and a message."""

    def __init__(self, rows: Rows, mark: Callable[[Rows], tuple[Rows, str]]) -> None:
        import ipywidgets as w

        if max(len(rows), len(rows[0])) > LONGEST_SIDE:
            raise ValueError(f"The editor takes boards of up to {LONGEST_SIDE} squares a side.")
        self.rows, self.mark = rows, mark
        pieces = [("Queen", "Q"), ("Wall", "#"), ("Forbidden", "*")]
        self.piece = w.ToggleButtons(options=pieces, style={"button_width": "90px"})
        self.sizes = [
            w.IntSlider(size, 1, LONGEST_SIDE, description=name, continuous_update=False)
            for name, size in (("Rows", len(rows)), ("Columns", len(rows[0])))
        ]
        for slider in self.sizes:
            slider.observe(lambda _: self.resize(), "value")
        # See-through buttons lie over one picture, so a click sends one picture back.
        self.buttons: dict[Square, Any] = {}
        self.square = w.Layout(width=f"{PIXELS}px", height=f"{PIXELS}px", margin="0", padding="0")
        self.plain = w.ButtonStyle()
        self.picture = w.HTML(layout={"grid_area": "1 / 1", "margin": "0"})
        inset = f"{MARGIN * PIXELS}px 0 0 {MARGIN * PIXELS}px"
        self.grid = w.GridBox(layout={"grid_area": "1 / 1", "padding": inset})
        self.text, self.message = w.HTML(layout={"margin": "16px"}), w.HTML()
        board = w.GridBox([self.picture, self.grid], layout={"flex": "none"})
        beside = w.HBox([board, self.text], layout={"flex_flow": "row wrap"})
        self.view = w.VBox(
            [self.piece, w.HBox(self.sizes), beside, self.message, w.HTML(EDITOR_STYLE)]
        )
        self.resize()

    def button(self, square: Square) -> Any:
        import ipywidgets as w

        if square not in self.buttons:
            button = w.Button(tooltip=name_square(square), layout=self.square, style=self.plain)
            button.add_class("holy-queens-square")
            button.on_click(lambda _: self.toggle(square))
            self.buttons[square] = button
        return self.buttons[square]

    def resize(self) -> None:
        height, width = (slider.value for slider in self.sizes)
        self.rows = tuple(
            row.ljust(width, ".")[:width] for row in (self.rows + ("",) * height)[:height]
        )
        self.grid.layout.grid_template_columns = f"repeat({width}, {PIXELS}px)"
        self.grid.layout.grid_template_rows = f"repeat({height}, {PIXELS}px)"
        self.grid.children = [self.button((r, c)) for r in range(height) for c in range(width)]
        self.refresh()

    def toggle(self, square: Square) -> None:
        taken = self.rows[square[0]][square[1]] == self.piece.value
        self.rows = with_symbol(self.rows, [square], "." if taken else self.piece.value)
        self.refresh()

    def refresh(self) -> None:
        if clash := first_clash(self.rows):
            a, b = map(name_square, clash)
            self.show(Panel("", self.rows, clash, clash), f"The queens at {a} and {b} clash.")
        else:
            marked, message = self.mark(self.rows)
            self.show(Panel("", marked), message)

    def show(self, panel: Panel, message: str) -> None:
        def listing(rows: Rows) -> str:
            lines = "".join(f'    "{row}",\n' for row in rows)
            return f'<pre style="line-height:1.3;user-select:all">read_board([\n{lines}])</pre>'

        self.picture.value = board_svg(panel, PIXELS)
        self.text.value = (
            f'<div style="display:flex;gap:2em"><div>Given{listing(self.rows)}</div>'
            f"<div>As drawn{listing(panel.rows)}</div></div>"
        )
        self.message.value = paragraph(message)


def edit_board(cls: Any, given: list[str]) -> Any:
    """An editor that runs the class's `propagate` after every click."""

    def mark(rows: Rows) -> tuple[Rows, str]:
        call = Call("propagate", rows, steps=1_000_000)
        outcome = InProcess(cls).attempt(call, StepBudget(call.steps))
        return outcome.value or rows, trouble(call, outcome)

    if being_graded():
        return None
    rows = rows_of(read_board(given))
    if has_widgets():
        return BoardEditor(rows, mark).view
    marked, message = mark(rows)
    draw_still((Panel("Given", rows), Panel("After propagate", marked)), message)
    return None
