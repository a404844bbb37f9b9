"""Finding the editor that a cell showed before, so that a new run can keep its drawing."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Editor = TypeVar("Editor")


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

    editor: Any  # whose `last_use` gives a page and a time
    run: str
    position: int  # among the editors of that run
    cell: str  # its id, if the notebook's program sends one
    code: str


def replacing(kind: str, make: "Callable[[Editor | None], Editor]") -> Editor:
    """Makes an editor. `make` gets the one that was last used in its place, if any."""
    if not (message := current_message()):
        return make(None)
    run, code = message["header"]["msg_id"], str(message["content"].get("code"))
    cell = message.get("metadata", {}).get("cellId") or code
    # The shell keeps them, because each run of a handout's set-up cell makes this module anew.
    shown: list[Shown] = current_shell().meta.setdefault(f"holy_queens_{kind}s", [])
    position = sum(s.run == run for s in shown)
    rivals = [s for s in shown if s.position == position]
    # A cell gets a new id when it is pasted, and in an older notebook whenever that is opened.
    earlier = [s for s in rivals if s.cell == cell] or [s for s in rivals if s.code == code]

    def nearness(editor: Any) -> tuple[bool, float]:
        page, time = editor.last_use
        return page == current_page(), time  # another tab may show another drawing

    editor = make(max((s.editor for s in earlier), key=nearness, default=None))
    shown.append(Shown(editor, run, position, cell, code))
    return editor
