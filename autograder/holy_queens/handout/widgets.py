"""What the editor and the replay share."""

import base64
import html
import importlib.util
import uuid
from typing import Any

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import Case, find_fault
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.picture import draw_panels
from holy_queens.puzzle.svg import board_svg

PIXELS = 32
GO_ON = "This is the last board, as a picture. To go on, run the cells above and then this one."
# Without a kernel, JupyterLab shows an error in place of a widget, or a dead one.
STILL_STYLE = """<style>
.jp-OutputArea:has(.holy-queens-still):not(:has(.holy-queens-live)) .jp-OutputArea-executeResult,
.jp-OutputArea:has(.holy-queens-still) .jupyter-widgets-disconnected { display: none; }
.jp-OutputArea:has(.jupyter-widgets-disconnected) .holy-queens-still { display: block !important; }
</style>"""
# After a reload or a paste, the widget lives on, but the saved picture takes no more updates. Only
# the page can tell. The warning comes late, so that it does not flash while an update is under way.
RUN_AGAIN = """<style>@keyframes holy-queens-late {{ from {{ visibility: hidden; }} }}
.{name}-stale {{ display: none; }}</style>
<b class="{name}-stale">To save this board with the notebook, run this cell again first.</b>"""
IF_STALE = """<style>.jp-Notebook:not(:has(.{name}-{revision})) .{name}-stale {{
  display: block; animation: holy-queens-late 1s step-end; }}</style>"""


def has_widgets() -> bool:
    return importlib.util.find_spec("ipywidgets") is not None


def draw_without_widgets(panels: tuple[Panel, ...], message: str) -> None:
    draw_panels(panels)
    print(f"{message}\nInstall ipywidgets to make this picture interactive.".strip())


def paragraph(message: str) -> str:
    style = "line-height:1.4;max-width:46em;margin:.3em 0"
    return f'<p role="status" style="{style}">{html.escape(message)}</p>'


def as_code(rows: tuple[str, ...]) -> str:
    return "read_board([\n" + "".join(f'    "{row}",\n' for row in rows) + "])"


def trouble(call: Call, outcome: Outcome) -> str:
    """What kept a call from ending in a board, if anything did."""
    if outcome.kind == "unfinished":
        where = outcome.where if call.method == "propagate" else ""
        return f"Stopped: {call.method} took too many steps to show here{where}."
    if outcome.kind == "other" and call.method == "search":
        return f"It returned {outcome.detail}, which is neither a board nor None."
    fault = None if outcome.kind == "value" else find_fault(Case(call, None), outcome)
    return fault.fact if fault else ""


class Still:
    """A picture that is saved with the notebook. The widget hides it for as long as it lives."""

    def __init__(self, advice: str) -> None:
        self.advice = advice
        self.name = f"holy-queens-{uuid.uuid4().hex}"
        self.hider = f'<style class="holy-queens-live">.{self.name} {{ display: none; }}</style>'
        self.handle: Any = None
        self.revision = 0
        self.warning = RUN_AGAIN.format(name=self.name)

    @property
    def warning_style(self) -> str:
        """Reveals the warning in a page that lacks the latest picture."""
        return IF_STALE.format(name=self.name, revision=self.revision)

    def show(self, panel: Panel, rows: tuple[str, ...]) -> None:
        from IPython.core.getipython import get_ipython
        from IPython.display import display

        picture = base64.b64encode(board_svg(panel, PIXELS).encode()).decode()
        self.revision += 1
        content = (
            f'<div class="holy-queens-still {self.name} {self.name}-{self.revision}">{STILL_STYLE}'
            '<div style="display:flex;gap:1.5em;align-items:center">'
            f'<img alt="The last board" src="data:image/svg+xml;base64,{picture}">'
            f"<pre>{as_code(rows)}</pre></div><p>{self.advice}</p></div>"
        )
        if self.handle:
            self.handle.update({"text/html": content}, raw=True)
        elif get_ipython():
            self.handle = display({"text/html": content}, raw=True, display_id=self.name)
