"""Going on with an editor after its page is reloaded.

A reloaded page still reaches the widget, but no longer takes updates of the picture that is saved
with the notebook. Only a new run of the cell connects the two again.
"""

import ast
import contextlib
import html
from typing import Any

WAITING: dict[str, Any] = {}  # editors that are cut off from their picture, by their cell's code
RUN_THIS_CELL = """
const cell = this.closest('.jp-Cell.jp-mod-active');
cell?.focus();
cell?.dispatchEvent(new KeyboardEvent(
  'keydown', { key: 'Enter', keyCode: 13, ctrlKey: true, bubbles: true }));
"""
RUN_AGAIN = """<style>
.holy-queens-reloaded { display: none; } .jp-Cell .holy-queens-reloaded { display: block; }
</style><b class="holy-queens-reloaded">
The page was reloaded. Run this cell again before you save. The board stays as it is.</b>"""


def current_message() -> dict[str, Any]:
    from IPython.core.getipython import get_ipython

    kernel = getattr(get_ipython(), "kernel", None)
    return dict(kernel.get_parent()) if kernel else {}


def current_page() -> str:
    return str(current_message().get("header", {}).get("session"))


def current_cell() -> str:
    return str(current_message().get("content", {}).get("code"))


def run_again(cell: str) -> str:
    """HTML that asks for it. A cell that does nothing but show the editor is run at once."""
    with contextlib.suppress(SyntaxError):
        if all(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(cell).body[:-1]):
            return f'{RUN_AGAIN}<img hidden src="data:," onerror="{html.escape(RUN_THIS_CELL)}">'
    return RUN_AGAIN
