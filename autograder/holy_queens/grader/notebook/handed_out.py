"""What the students were given, so that it can be told from what they wrote."""

from collections.abc import Iterable

from . import CLASS_NAME
from .document import Cell
from .statements import Statement, needed_by, split_cell

TOOLKIT = "_holy_queens_toolkit"  # the function that holds the pictures and checks
BOARD_HELPERS = ("np", "EMPTY", "QUEEN", "FORBIDDEN", "WALL", "read_board", "show_board")


def is_toolkit(statement: Statement) -> bool:
    return TOOLKIT in statement.binds or TOOLKIT in statement.uses


class HandedOut:
    """Today's student's copy, and the sources of the cells of earlier ones."""

    def __init__(self, cells: list[Cell], earlier: Iterable[str] = ()) -> None:
        self.cells = cells
        sources = {*earlier, *(cell.source for cell in cells if cell.kind == "code")}
        self.split = {source: split_cell(source) for source in sources}
        self.keys = {statement.key for found in self.split.values() for statement in found}
        given = [
            statement
            for cell in cells
            if cell.kind == "code" and not cell.nbgrader.get("grade")
            for statement in self.split[cell.source]
        ]
        self.toolkit = sorted({name for s in given if is_toolkit(s) for name in s.binds})
        self.definitions = [
            s for s in given if not is_toolkit(s) and CLASS_NAME not in s.uses - s.binds
        ]

    def code(self) -> str:
        """The board helpers and the stub of the class."""
        return "\n".join(statement.source for statement in self.prelude([CLASS_NAME], True))

    def prelude(self, used: Iterable[str], with_stub: bool) -> list[Statement]:
        """The board helpers, and any other handed-out definition that is used."""
        usable = [s for s in self.definitions if with_stub or CLASS_NAME not in s.binds]
        needed = needed_by([*BOARD_HELPERS, *used], usable)
        return [statement for statement in usable if statement.binds & needed]
