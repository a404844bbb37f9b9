"""Reading a hand-in of Holy Queens, whose answer is a class in any cell, or in a script."""

import json
from collections.abc import Iterable

from holy_queens.exercise.cases.calls import CLASS_NAME, TOOLKIT
from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.notebook.document import Cell, Document, read_document
from holy_queens.grader.notebook.handed_out import (
    ANSWERED,
    NO_ANSWER,
    UNPARSED,
    UNTOUCHED,
    HandedOut,
    Rating,
)
from holy_queens.grader.notebook.modules import Modules
from holy_queens.grader.package import BUNDLED

from .answer_finding import read_answer
from .given_code import GivenCode


class ExerciseHandedOut(HandedOut):
    def __init__(
        self,
        assignment: Assignment,
        cells: list[Cell],
        earlier: Iterable[str] = (),
        earlier_ids: Iterable[list[str]] = (),
    ) -> None:
        """The handouts of our earlier releases count too, whichever course gave them out."""
        ours = json.loads((BUNDLED / "earlier_handouts.json").read_bytes())
        super().__init__(
            assignment, cells, [*earlier, *ours["sources"]], [*earlier_ids, *ours["ids"]]
        )
        self.given = GivenCode(self)

    def read(self, raw: bytes) -> Document:
        document = read_document(raw)
        if not (document.is_notebook or CLASS_NAME in document.cells[0].source):
            raise Unreadable(f"it is neither a notebook nor a script with the class {CLASS_NAME}")
        return document

    def is_given(self, source: str) -> bool:
        return super().is_given(source) or TOOLKIT in source

    def own_code(self, document: Document, modules: Modules) -> list[tuple[int, str]]:
        return read_answer(document, self.given, modules).whole.listing()

    def rate(self, document: Document, modules: Modules) -> Rating:
        try:
            answer = read_answer(document, self.given, modules).whole
        except Unreadable:
            return Rating(NO_ANSWER)
        if not any(answer.name in s.binds | s.alters for s in answer.statements):
            return Rating(UNTOUCHED)
        code = "".join(s.key for s in answer.statements if answer.is_essential(s))
        return Rating(UNPARSED if answer.syntax_error else ANSWERED, code)

    def code(self) -> str:
        return "\n".join(s.source for s in self.given.prelude([CLASS_NAME], with_stub=True))
