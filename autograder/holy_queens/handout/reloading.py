"""Keeping an editor's drawing when its cell runs again, and knowing when it has to.

A reloaded page still reaches the widget, but no longer takes updates of the picture that is saved
with the notebook. Only a new run of the cell connects the two again.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Editor = TypeVar("Editor")
RUN_AGAIN = """<style>
.holy-queens-reloaded { display: none; } .jp-Cell .holy-queens-reloaded { display: block; }
</style><b class="holy-queens-reloaded" style="line-height:1.4">
The page was reloaded. To save this board with the notebook, run this cell again first.</b>"""


def current_shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()


def current_message() -> dict[str, Any]:
    kernel = getattr(current_shell(), "kernel", None)
    return dict(kernel.get_parent()) if kernel else {}


def current_page() -> str:
    return str(current_message().get("header", {}).get("session"))


class Shown(NamedTuple):
    """An editor, with the run of a cell that made it."""

    editor: Any
    run: str
    page: str
    cell: str  # its id, or its code where the notebook's program sends no id
    code: str


def replacing(kind: str, make: "Callable[[Editor | None], Editor]") -> Editor:
    """Makes an editor. `make` gets the one that the cell's last run had in its place, if any."""
    if not (message := current_message()):
        return make(None)
    run, page = message["header"]["msg_id"], current_page()
    code = str(message["content"].get("code"))
    cell = message.get("metadata", {}).get("cellId") or code
    # The shell keeps them, because each run of a handout's set-up cell makes this module anew.
    shown: list[Shown] = current_shell().meta.setdefault(f"holy_queens_{kind}s", [])
    earlier = [s for s in shown if s.cell == cell and s.run != run]
    # The cells of an older notebook get new ids whenever the page is loaded.
    earlier = earlier or [s for s in shown if s.code == code and s.page != page]
    editor = make(earlier[0].editor if earlier else None)
    if earlier:
        shown.remove(earlier[0])
    shown.append(Shown(editor, run, page, cell, code))
    return editor
