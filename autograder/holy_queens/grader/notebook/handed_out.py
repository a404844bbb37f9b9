"""What the students were given, so that it can be told from what they wrote."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Unreadable

from .document import Cell, Document, read_document
from .modules import Modules
from .statements import split_cell

NO_ANSWER, UNTOUCHED, UNPARSED, ANSWERED = range(4)


class Rating(NamedTuple):
    quality: int  # from NO_ANSWER to ANSWERED
    answer: str = ""  # the same for files with the same answer


def features_of(cells: list[Cell]) -> set[str]:
    """Gives what tells one notebook from another: its ids and its lines."""
    features = (feature for cell in cells for feature in (cell.grade_id, *cell.source.split("\n")))
    return {feature for feature in features if len(feature) > 1}


class Rival(NamedTuple):
    """A notebook of another assignment."""

    assignment: str
    file: str
    features: set[str]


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
        self.earlier_features: list[set[str]] = []  # of each notebook that was ever handed out
        self.files: dict[str, int] = {}  # the sizes of the course's own
        self.ids = [[cell.grade_id for cell in cells if cell.grade_id], *earlier_ids]
        sources = {*earlier, *(cell.source for cell in cells if cell.kind == "code")}
        self.split = {source: split_cell(source) for source in sources}

    def of(self, notebook: str) -> "HandedOut":
        return (self.further | self.ungraded).get(notebook, self)

    def read(self, raw: bytes) -> Document:
        """Reads a file that a student has handed in."""
        if not (document := read_document(raw)).is_notebook:
            raise Unreadable("it is not a notebook")
        return document

    def is_given(self, source: str) -> bool:
        """True if a code cell with this source was handed out."""
        return source in self.split

    def likeness(self, cells: list[Cell]) -> float:
        """Gives the share of the handed-out ids and texts that these cells have."""
        return len(self.features & features_of(cells)) / max(1, len(self.features))

    @cached_property
    def features(self) -> set[str]:
        return features_of(self.cells)

    def better_home(self, cells: list[Cell], file: str) -> str:
        """Names any assignment that these cells fit better. Only a tie goes by the file's name."""
        own = features_of(cells)

        def fit(given: set[str]) -> int:
            return len(given & own) - len(given - own)

        earlier = {line for source in self.split for line in source.split("\n")} & own
        copies = [copy.features for copy in (self.further | self.ungraded).values()]
        ours = max(map(fit, [self.features | earlier, *copies, *self.earlier_features]))
        fits = [
            (fit(rival.features), rival.file == file, rival.assignment) for rival in self.rivals
        ]
        best, has_its_name, name = max(fits, default=(0, False, ""))
        return name if best > 0 and (best, has_its_name) > (ours, False) else ""

    def own_code(self, document: Document, modules: Modules) -> list[tuple[int, str]]:
        """Lists the code that the student wrote or changed, each part with its first line."""
        locked = {c.grade_id for c in self.cells if c.grade_id and not c.nbgrader.get("solution")}
        code = [c.source for c in document.cells if c.kind == "code" and c.grade_id not in locked]
        return [(1, s.rstrip()) for s in code if s.strip() and not self.is_given(s)]

    def rate(self, document: Document, modules: Modules) -> Rating:
        """Tells how much of an answer a file holds, to choose among several."""
        given = {cell.source for cell in self.cells}
        code = "".join(c.source.strip() for c in document.cells if c.source not in given)
        return Rating(ANSWERED if code else UNTOUCHED, code)

    def code(self) -> str:
        """Gives the handed-out code that a student's own may repeat."""
        cells = [cell for copy in (self, *self.further.values()) for cell in copy.cells]
        return "\n".join(cell.source for cell in cells if cell.kind == "code")
