"""Going on with an editor after its page is reloaded.

A reloaded page still reaches the widget, but no longer takes updates of the picture that is saved
with the notebook. Only a new run of the cell connects the two again.
"""

import ast
import contextlib
import html
import uuid
from typing import Any

# The latest editor, by its cell's id and its first board.
EDITORS: dict[tuple[str, tuple[str, ...]], Any] = {}
# Once the clicks pause, in the page that has them, if the cell still holds the code that ran.
RUN_THIS_CELL = """
const cell = this.closest('.jp-Cell'), bare = text => text.replace(/\\s/g, '');
setTimeout(() => {
  const isSame = bare(cell?.querySelector('.cm-content')?.innerText ?? '') == bare(this.alt);
  if (!(isSame && this.isConnected && cell.matches('.jp-mod-active:hover, :focus-within'))) return;
  if (!document.hasFocus()) return;
  const outputs = cell.querySelector('.jp-OutputArea');
  outputs.style.minHeight = outputs.offsetHeight + 'px';
  setTimeout(() => outputs.style.minHeight = '', 5000);
  cell.focus({ preventScroll: true });
  cell.dispatchEvent(new KeyboardEvent(
    'keydown', { key: 'Enter', keyCode: 13, ctrlKey: true, bubbles: true }));
}, 600);
"""
RUN_AGAIN = """<style>
.holy-queens-reloaded { display: none; } .jp-Cell .holy-queens-reloaded { display: inline; }
</style><b class="holy-queens-reloaded">
Before you save, run this cell again. The board stays.</b>"""


def current_message() -> dict[str, Any]:
    from IPython.core.getipython import get_ipython

    kernel = getattr(get_ipython(), "kernel", None)
    return dict(kernel.get_parent()) if kernel else {}


def current_page() -> str:
    return str(current_message().get("header", {}).get("session"))


def current_cell() -> str:
    return str(current_message().get("metadata", {}).get("cellId") or current_code())


def current_code() -> str:
    return str(current_message().get("content", {}).get("code"))


def editor_to_resume(first: tuple[str, ...]) -> Any:
    """A run in the page that made the editor starts afresh, unless the editor asked for it."""
    editor = EDITORS.get((current_cell(), first))
    return editor if editor and (editor.notice.value or editor.page != current_page()) else None


def run_again(code: str) -> str:
    """HTML that asks for it. A cell that does nothing but show the editor is run unasked."""
    with contextlib.suppress(SyntaxError):
        body = [n for n in ast.parse(code).body if not isinstance(n, ast.Import | ast.ImportFrom)]
        if len(body) == 1 and isinstance(body[0], ast.Expr):
            return (
                f'{RUN_AGAIN}<img hidden src="data:,{uuid.uuid4()}" alt="{html.escape(code)}" '
                f'onerror="{html.escape(RUN_THIS_CELL)}">'
            )
    return RUN_AGAIN
