"""A student's answer: the statements that they wrote, in order."""

from collections.abc import Iterable
from typing import NamedTuple

from holy_queens.grader.results import Place

from .document import Cell
from .modules import Modules, used_by
from .statements import Statement, needed_by


class Answer(NamedTuple):
    name: str  # that it has to define
    prelude: list[Statement]  # handed-out definitions, which run first
    statements: list[Statement]
    essential: frozenset[str]  # the names on which the class draws
    syntax_error: str
    modules: Modules
    as_handed_in: "Answer | None" = None  # if this is a version of that, made to find faults

    def with_statements(self, statements: list[Statement]) -> "Answer":
        """Gives a version with these statements, but without the student's own tests."""
        kept = [s for s in statements if self.is_essential(s) or self.name not in s.uses]
        own = self.as_handed_in or self
        return self._replace(statements=kept, syntax_error="", as_handed_in=own)

    def with_source(self, index: int, source: str) -> "Answer":
        """Gives a version in which one statement has other text."""
        statements = list(self.statements)
        statements[index] = statements[index]._replace(source=source, error="")
        own = self.as_handed_in or self
        return self._replace(statements=statements, syntax_error="", as_handed_in=own)

    @property
    def has_substitute(self) -> bool:
        return any(statement.is_substitute for statement in self.statements)

    def without_substitutes(self) -> "Answer":
        return self.with_statements([s for s in self.statements if not s.is_substitute])

    def put_into(self, cells: list[Cell]) -> list[Cell]:
        """Gives the student's cells with this version's edits, and its substitutes after them."""
        own = [s for s in (self.as_handed_in or self).statements if s.origin == "own"]
        mine = [s for s in self.statements if s.origin == "own" and not s.error]
        home = max((s.cell for s in mine if self.name in s.binds), default=-1)
        cells = list(cells)
        for index in {s.cell for s in mine if s not in own}:
            source = "\n".join(s.source for s in mine if s.cell == index)
            cells[index] = cells[index]._replace(source=source)
        added = "\n".join(s.source for s in self.statements if s.is_substitute)
        if added and home >= 0:
            cells.insert(home + 1, Cell("code", added, {}))
        return cells

    def lines_of(self, cell: int) -> dict[int, str]:
        own = (statement for statement in self.statements if statement.cell == cell)
        return {n: text for s in own for n, text in enumerate(s.source.split("\n"), s.line)}

    def place_at(self, cell: int, line: int) -> Place:
        return Place(line, self.lines_of(cell).get(line, "").strip()[:200])

    def place_of(self, near: int, code: str) -> Place | None:
        """Finds the student's own line with this code that is nearest to that number."""
        if not code:
            return None
        own = [(s.line, s.source) for s in (self.as_handed_in or self).statements]
        own += [(1, source) for source in self.modules.values()]
        places = [
            Place(number, line.strip()[:200])
            for first, source in own
            for number, line in enumerate(source.split("\n"), first)
            if line.strip()[:200] == code
        ]
        return min(places, key=lambda place: abs(place.line - near), default=None)

    def is_essential(self, statement: Statement) -> bool:
        touched = statement.binds | (statement.alters - {"np"})
        return statement.is_substitute or bool(touched & self.essential)

    def listing(self, others: Iterable[str] = ()) -> list[tuple[int, str]]:
        """Lists the code of the answer and of those other names, each piece with its first line."""
        wider = self._replace(essential=self.essential | needed_by(others, self.statements))
        parts: list[tuple[int, str]] = []
        cell = None
        for s in (s for s in self.statements if wider.is_essential(s) and s.origin == "own"):
            gap = s.line - parts[-1][0] - parts[-1][1].count("\n") if s.cell == cell else 0
            if 0 < gap < 5:
                parts[-1] = (parts[-1][0], parts[-1][1] + "\n" * gap + s.source)
            else:
                parts.append((s.line, s.source))
            cell = s.cell
        return parts + [(1, source.rstrip()) for source in self.imported().values()]

    def imported(self) -> Modules:
        """Gives the student's own modules on which the answer draws."""
        imports = [
            s.source
            for s in self.statements
            if s.is_import and (self.is_essential(s) or not s.binds)
        ]
        return used_by("\n".join(imports), self.modules)
