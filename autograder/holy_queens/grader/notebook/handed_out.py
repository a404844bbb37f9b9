"""What the students were given, so that it can be told from what they wrote."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment

from .document import Cell
from .statements import Statement, needed_by, split_cell


def marks_of(cells: list[Cell]) -> set[str]:
    """What tells one notebook from another: its ids and its lines."""
    marks = (mark for cell in cells for mark in (cell.grade_id, *cell.source.split("\n")))
    return {mark for mark in marks if len(mark) > 1}


class Rival(NamedTuple):
    """A notebook of another assignment."""

    assignment: str
    file: str
    marks: set[str]


class HandedOut:
    """Today's student's copy, and the sources and ids of the cells of earlier ones."""

    def __init__(
        self,
        assignment: Assignment,
        cells: list[Cell],
        earlier: Iterable[str] = (),
        earlier_ids: Iterable[list[str]] = (),
    ) -> None:
        self.assignment, self.cells = assignment, cells
        self.further: dict[str, HandedOut] = {}  # the assignment's other notebooks, by name
        self.ungraded: dict[str, HandedOut] = {}  # and those without a graded cell
        self.rivals: list[Rival] = []
        self.earlier_marks: list[set[str]] = []  # of each notebook that was ever handed out
        self.files: dict[str, int] = {}  # the sizes of the course's own
        self.ids = [[cell.grade_id for cell in cells if cell.grade_id], *earlier_ids]
        sources = {*earlier, *(cell.source for cell in cells if cell.kind == "code")}
        self.split = {source: split_cell(source) for source in sources}
        self.keys = {statement.key for found in self.split.values() for statement in found}
        ungraded = [
            statement
            for cell in cells
            if cell.kind == "code" and not cell.nbgrader.get("grade")
            for statement in self.split[cell.source]
        ]
        self.toolkit = sorted({name for s in ungraded if self.is_toolkit(s) for name in s.binds})
        self.definitions = [
            s
            for s in ungraded
            if not self.is_toolkit(s) and assignment.defines not in s.uses - s.binds
        ]

    @cached_property
    def answer_names(self) -> set[str]:
        """All that the answer cells define."""
        answers = [c for c in self.cells if c.kind == "code" and c.nbgrader.get("solution")]
        stubs = [s for cell in answers for s in self.split[cell.source] if not s.is_import]
        return {name for statement in stubs for name in statement.binds}

    def of(self, notebook: str) -> "HandedOut":
        return (self.further | self.ungraded).get(notebook, self)

    def is_toolkit(self, statement: Statement) -> bool:
        return self.assignment.toolkit in statement.binds | statement.uses

    def holds(self, statement: Statement) -> bool:
        return statement.key in self.keys or self.is_toolkit(statement)

    def likeness(self, cells: list[Cell]) -> float:
        """The share of the handed-out ids and texts that these cells have."""
        return len(self.marks & marks_of(cells)) / max(1, len(self.marks))

    @cached_property
    def marks(self) -> set[str]:
        return marks_of(self.cells)

    def better_home(self, cells: list[Cell], file: str) -> str:
        """Another assignment that these cells fit better. Only a tie goes by the file's name."""
        own = marks_of(cells)

        def fit(given: set[str]) -> int:
            return len(given & own) - len(given - own)

        earlier = {line for source in self.split for line in source.split("\n")} & own
        copies = [copy.marks for copy in (self.further | self.ungraded).values()]
        ours = max(map(fit, [self.marks | earlier, *copies, *self.earlier_marks]))
        fits = [(fit(rival.marks), rival.file == file, rival.assignment) for rival in self.rivals]
        best, has_its_name, name = max(fits, default=(0, False, ""))
        return name if best > 0 and (best, has_its_name) > (ours, False) else ""

    def own_code(self, cells: list[Cell]) -> list[tuple[int, str]]:
        """The cells that the student wrote or changed, as a listing."""
        locked = {c.grade_id for c in self.cells if c.grade_id and not c.nbgrader.get("solution")}
        code = [c.source for c in cells if c.kind == "code" and c.grade_id not in locked]
        return [
            (1, source.rstrip()) for source in code if source.strip() and source not in self.split
        ]

    def code(self) -> str:
        """The helpers, and the stub of the answer."""
        if self.assignment.is_plain:
            cells = [cell for copy in (self, *self.further.values()) for cell in copy.cells]
            return "\n".join(cell.source for cell in cells if cell.kind == "code")
        return "\n".join(s.source for s in self.prelude([self.assignment.defines], True))

    def prelude(self, used: Iterable[str], with_stub: bool) -> list[Statement]:
        """The helpers, and any other handed-out definition that is used."""
        name = self.assignment.defines
        usable = [s for s in self.definitions if with_stub or name not in s.binds]
        needed = needed_by([*self.assignment.helpers, *used], usable)
        return [statement for statement in usable if statement.binds & needed]
