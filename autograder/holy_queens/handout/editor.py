"""A board to click on, which shows at once what `propagate` makes of it."""

import html
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.rules import (
    InputError,
    Rows,
    Square,
    as_rows,
    first_clash,
    name_square,
    squares_of,
    with_symbol,
)
from holy_queens.puzzle.svg import MARGIN, board_svg

from .checks import being_graded
from .deadline import Deadline
from .hints import SECONDS_IF_SMALL
from .reloading import current_page, replacing
from .widgets import (
    GO_ON,
    PIXELS,
    Still,
    as_code,
    draw_without_widgets,
    has_widgets,
    paragraph,
    trouble,
)

LONGEST_SIDE = 16
KEEP = "To keep the board, copy its text into this cell first."
STILL_DRAWN = "This is the board that you drew. Reset shows the one that this cell gives."
UNDER_UNDO = "This cell now gives another board. Undo brings back the one that you drew."
Drawing = tuple[Rows, tuple[int, int]]  # a canvas, and the size of the board on it
LEGEND = (
    "“Given” holds only the pieces that you placed, and “As drawn” all that the picture shows. A "
    "shaded cross is one that you placed."
)
EDITOR_STYLE = """<style>
.holy-queens-square, .holy-queens-square:focus {
  background: transparent !important; min-width: 0; box-shadow: none !important; }
.holy-queens-board svg { width: 100%; height: auto; }
.holy-queens-square:hover, .holy-queens-board:focus-within .holy-queens-cursor {
  outline: 3px solid #1d5fd1 !important; outline-offset: -3px; }
</style>"""
# The board's one tab stop. It moves a cursor over the buttons, and presses the one under it.
ON_KEY = """
const squares = [...this.closest('.holy-queens-board').querySelectorAll('.holy-queens-square')];
const width = +this.dataset.width;
let at = Math.min(+this.dataset.at, squares.length - 1);
const move = { ArrowLeft: at % width ? -1 : 0, ArrowRight: (at + 1) % width ? 1 : 0,
               ArrowUp: -width, ArrowDown: width, Enter: 0, ' ': 0 }[event.key];
if (move !== undefined && !event.shiftKey) {
  event.preventDefault(); event.stopPropagation();
  if (squares[at + move]) at += move;
  if (!event.key.startsWith('Arrow')) squares[at].click();
}
this.dataset.at = at;
this.firstChild.textContent = squares[at].title;
squares.forEach((square, i) => {
  square.tabIndex = -1; square.classList.toggle('holy-queens-cursor', i == at); });
"""


def keyboard_for(width: int) -> str:
    return (
        f'<div tabindex="0" role="application" data-width="{width}" data-at="0" '
        'aria-label="Board. Arrow keys move, and Enter places or removes a piece." '
        f'data-lm-suppress-shortcuts="true" onfocus="{html.escape(ON_KEY)}" '
        f'onkeydown="{html.escape(ON_KEY)}" style="opacity:0;pointer-events:none"><span '
        'aria-live="polite"></span></div>'
    )


def text_box(title: str, rows: Rows) -> str:
    """Shows a board's text in a box that selects itself, so that Ctrl+C copies it."""
    size = f'rows="{len(rows) + 2}" cols="{max(12, len(rows[0]) + 7)}"'
    style = "display:block;font:12px/1.3 monospace;resize:none;background:none;color:inherit"
    return (
        f'<label>{title}<textarea readonly {size} style="{style}" onfocus="this.select()" '
        f'data-lm-suppress-shortcuts="true">{as_code(rows)}</textarea></label>'
    )


def on_canvas(rows: Rows) -> Drawing:
    """The sliders only choose how much of a canvas is the board, so shrinking loses nothing."""
    blank = ("",) * (LONGEST_SIDE - len(rows))
    return tuple(row.ljust(LONGEST_SIDE, ".") for row in rows + blank), (len(rows), len(rows[0]))


class BoardEditor:
    """A board to click on. `mark` gives the board to draw for the edited one, and a message."""

    def __init__(
        self,
        rows: Rows,
        mark: Callable[[Rows], tuple[Rows, str]],
        earlier: "BoardEditor | None" = None,
    ) -> None:
        import ipywidgets as w

        if max(len(rows), len(rows[0])) > LONGEST_SIDE:
            raise InputError(f"The editor takes boards of up to {LONGEST_SIDE} squares a side.")
        self.mark, self.still = mark, Still(f"{GO_ON} {KEEP}")
        self.start = on_canvas(rows)
        self.canvas, self.size = self.start
        self.history: list[Drawing] = []
        self.last_use: tuple[str, float] = ("", 0)  # in which page, and when
        notice = self.go_on_from(earlier) if earlier else ""
        self.buttons: dict[Square, Any] = {}
        # The notice always has its room, so that the board does not move between two clicks.
        self.message, self.notice = w.HTML(), w.HTML(layout={"min_height": "30px"})
        self.view = w.VBox([self.notice, self.message, self.make_controls(), self.make_board()])
        self.lay_out()
        self.notice.value += paragraph(notice) if notice else ""

    def go_on_from(self, earlier: "BoardEditor") -> str:
        """Takes over what was drawn before the cell ran again, and says where it now is."""
        drawing = (earlier.canvas, earlier.size)
        self.history = list(earlier.history)
        earlier.last_use = ("", earlier.last_use[1])  # no page shows it, until one clicks on it
        if earlier.start == self.start:
            self.canvas, self.size = drawing
            return STILL_DRAWN if drawing != self.start else ""
        if drawing not in (earlier.start, self.start):
            self.history.append(drawing)
            return UNDER_UNDO
        return ""

    def make_controls(self) -> Any:
        import ipywidgets as w

        pieces = [("Queen", "Q"), ("Wall", "#"), ("Forbidden", "*")]
        self.piece = w.ToggleButtons(options=pieces, style={"button_width": "85px"})
        self.undo_button = w.Button(description="Undo", layout={"width": "70px"})
        self.undo_button.on_click(lambda _: self.undo())
        reset_button = w.Button(description="Reset", layout={"width": "70px"})
        reset_button.on_click(lambda _: self.reset())
        self.sliders = [
            w.IntSlider(size, 1, LONGEST_SIDE, description=name, continuous_update=False)
            for name, size in zip(("Rows", "Columns"), self.size)
        ]
        rows, columns = self.sliders
        rows.observe(lambda _: self.resize((rows.value, self.size[1])), "value")
        columns.observe(lambda _: self.resize((self.size[0], columns.value)), "value")
        return w.VBox([w.HBox([self.piece, self.undo_button, reset_button]), w.HBox(self.sliders)])

    def make_board(self) -> Any:
        """See-through buttons lie over one picture, so a click sends one picture back."""
        import ipywidgets as w

        self.square = w.Layout(width="100%", height="100%", margin="0", padding="0")
        self.plain = w.ButtonStyle()
        self.picture = w.HTML(layout={"grid_area": "1 / 1", "margin": "0"})
        self.keyboard = w.HTML(layout={"grid_area": "1 / 1", "width": "0", "height": "0"})
        self.grid = w.GridBox(layout={"grid_area": "1 / 1"})
        self.text = w.HTML(layout={"margin": "16px"})
        board = w.GridBox([self.picture, self.keyboard, self.grid], layout={"flex": "none"})
        board.add_class("holy-queens-board")
        style = w.HTML(EDITOR_STYLE + self.still.hider)
        return w.HBox([board, self.text, style], layout={"flex_flow": "row wrap"})

    @property
    def rows(self) -> Rows:
        return tuple(row[: self.size[1]] for row in self.canvas[: self.size[0]])

    def button(self, square: Square) -> Any:
        import ipywidgets as w

        if square not in self.buttons:
            button = w.Button(tooltip=name_square(square), layout=self.square, style=self.plain)
            button.tabbable = False
            button.add_class("holy-queens-square")
            button.on_click(lambda _: self.toggle(square))
            self.buttons[square] = button
        return self.buttons[square]

    def lay_out(self) -> None:
        height, width = self.size
        side = f"clamp({PIXELS}px, min(30vw / {width}, 45vh / {height}), {3 * PIXELS}px)"
        inset = f"calc({MARGIN} * {side})"
        self.picture.layout.width = f"calc({width + MARGIN + 0.1} * {side})"
        self.grid.layout.padding = f"{inset} 0 0 {inset}"
        self.grid.layout.grid_template_columns = f"repeat({width}, {side})"
        self.grid.layout.grid_template_rows = f"repeat({height}, {side})"
        self.grid.children = [self.button((r, c)) for r in range(height) for c in range(width)]
        self.keyboard.value = keyboard_for(width)
        self.refresh()

    def resize(self, size: tuple[int, int]) -> None:
        if size != self.size:
            self.history.append((self.canvas, self.size))
            self.size = size
            self.lay_out()

    def toggle(self, square: Square) -> None:
        self.history.append((self.canvas, self.size))
        taken = self.canvas[square[0]][square[1]] == self.piece.value
        self.canvas = with_symbol(self.canvas, [square], "." if taken else self.piece.value)
        self.refresh()

    def undo(self) -> None:
        if self.history:
            self.go_to(self.history.pop())

    def reset(self) -> None:
        if (self.canvas, self.size) != self.start:
            self.history.append((self.canvas, self.size))
            self.go_to(self.start)

    def go_to(self, drawing: Drawing) -> None:
        self.canvas, self.size = drawing
        for slider, length in zip(self.sliders, self.size):
            slider.value = length
        self.lay_out()

    def refresh(self) -> None:
        self.undo_button.disabled = not self.history
        marked, message = self.mark(self.rows)
        if clash := first_clash(self.rows):
            a, b = map(name_square, clash)
            self.show(Panel("", self.rows, clash, clash), f"The queens at {a} and {b} clash.")
        else:
            self.show(Panel("", marked), message)

    def show(self, panel: Panel, message: str) -> None:
        panel = panel._replace(shaded=tuple(squares_of(self.rows, "*")))
        self.picture.value = board_svg(panel, PIXELS)
        self.still.show(panel, self.rows)
        boxes = text_box("Given", self.rows) + text_box("As drawn", panel.rows)
        self.text.value = (
            f'<div style="display:flex;gap:1em">{boxes}</div>'
            f'<p style="max-width:22em;line-height:1.3">{LEGEND}</p>{self.still.warning_style}'
        )
        self.notice.value = self.still.warning
        self.say(message)
        self.shown, self.last_use = (panel, message), (current_page(), time.monotonic())

    def say(self, message: str) -> None:
        self.message.value = paragraph(
            message or "Click a square, or press Tab and use the arrow keys and Enter."
        )


def edit_board(cls: Any, given: Any) -> Any:
    """An editor that runs the class's `propagate` after every click."""

    def mark(rows: Rows) -> tuple[Rows, str]:
        if first_clash(rows):  # which no answer has to cope with
            return rows, ""
        call = Call("propagate", rows)
        outcome = InProcess(cls).attempt(call, Deadline(SECONDS_IF_SMALL))
        return outcome.value or rows, trouble(call, outcome)

    if being_graded():
        return None
    rows = as_rows(given)
    if has_widgets():
        return replacing("editor", partial(BoardEditor, rows, mark)).view
    marked, message = mark(rows)
    draw_without_widgets((Panel("Given", rows), Panel("After propagate", marked)), message)
    return None
