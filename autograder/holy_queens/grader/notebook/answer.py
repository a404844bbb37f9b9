"""A student's answer: the statements that they wrote, in order."""

import re
from typing import NamedTuple

from holy_queens.grader.errors import Unreadable
from holy_queens.grader.results import Place

from .document import Cell, Document
from .handed_out import HandedOut
from .oddities import cell_notes
from .statements import Statement, needed_by, split_cell

MOST_CODE = 500_000  # characters, not counting cells as they were handed out
MOST_STATEMENTS = 5000
REST_OF_CLASS = re.compile(r"\bself\b|\A(?!def |class )(?s:.*)\n[ \t]+return\b")


class Answer(NamedTuple):
    name: str  # that it has to define
    prelude: list[Statement]  # handed-out definitions, which run first
    statements: list[Statement]
    essential: frozenset[str]  # the names on which the class draws
    syntax_error: str
    notes: list[str]
    flags: list[str]  # notes that ask a person to look
    written: dict[str, str]  # the cells to be marked by hand, by grade_id
    as_handed_in: "Answer | None" = None  # if this is a mended or lent version of that

    def with_statements(self, statements: list[Statement]) -> "Answer":
        """A version for marking. It leaves out the student's own tests."""
        kept = [s for s in statements if self.is_essential(s) or self.name not in s.uses]
        own = self.as_handed_in or self
        return self._replace(statements=kept, syntax_error="", as_handed_in=own)

    def with_source(self, index: int, source: str) -> "Answer":
        """A version in which one statement has other text."""
        statements = list(self.statements)
        statements[index] = statements[index]._replace(source=source, error="")
        own = self.as_handed_in or self
        return self._replace(statements=statements, syntax_error="", as_handed_in=own)

    def place_at(self, cell: int, line: int) -> Place:
        for statement in (s for s in self.statements if s.cell == cell):
            for number, text in enumerate(statement.source.split("\n"), statement.line):
                if number == line:
                    return Place(line, text.strip()[:200])
        return Place(line, "")

    def place_of(self, named: str) -> Place | None:
        """The student's own line that is nearest to one named like `line 3: x = 1`."""
        if not (found := re.fullmatch(r"line (\d{1,9}): (.+)", named)):
            return None
        places = [
            Place(number, line.strip()[:200])
            for statement in (self.as_handed_in or self).statements
            for number, line in enumerate(statement.source.split("\n"), statement.line)
            if line.strip()[:200] == found[2]
        ]
        return min(places, key=lambda place: abs(place.line - int(found[1])), default=None)

    def is_essential(self, statement: Statement) -> bool:
        touched = statement.binds | (statement.alters - {"np"})
        return statement.is_lent or bool(touched & self.essential)

    def listing(self) -> list[tuple[int, str]]:
        """The code that makes up the class, cell by cell, each part with its first line."""
        parts: list[tuple[int, str]] = []
        cell = None
        for s in filter(self.is_essential, self.statements):
            gap = s.line - parts[-1][0] - parts[-1][1].count("\n") if s.cell == cell else 0
            if 0 < gap < 5:
                parts[-1] = (parts[-1][0], parts[-1][1] + "\n" * gap + s.source)
            else:
                parts.append((s.line, s.source))
            cell = s.cell
        return parts


def read_answer(document: Document, handed_out: HandedOut) -> Answer:
    name, kind = handed_out.assignment.defines, handed_out.assignment.kind
    notes = list(document.notes)
    if document.is_notebook:
        notes += cell_notes(document.cells, handed_out)
    found = code_statements(document.cells, handed_out)
    own = [s for s in found if not handed_out.holds(s)]
    is_in_code = any(name in s.binds for s in own)
    if not is_in_code and (prose := from_prose(document.cells, handed_out)):
        own = sorted(own + prose, key=lambda statement: statement.cell)
        notes.append("the answer was in a text cell")
    own = rejoin_broken_class(own, name)
    has_stub = any(name in s.binds and s.key in handed_out.keys for s in found)
    classes = [s for s in own if name in s.binds]
    if not classes and not has_stub:
        raise Unreadable(f"it has no {kind} {name}")
    if len(own) > MOST_STATEMENTS:
        raise Unreadable(f"it has more than {MOST_STATEMENTS:,} statements")

    patches = [s for s in own if name in s.alters]
    essential = needed_by({name}.union(*(s.uses for s in patches)), own)
    prelude = handed_out.prelude({name}.union(*(s.uses for s in own)), has_stub)
    defined = {bound for s in own if not s.error for bound in s.binds}
    fatal = [s for s in own if s.error and s.binds & essential - defined]
    flags = [f"syntax error in the answer, {s.error}" for s in fatal[:1]]
    if skipped := [s for s in own if s.error and s not in fatal]:
        why = f"that does not parse ({skipped[0].error})"
        if any(name in s.binds for s in skipped):
            flags.append(f"skipped a version of the {kind} {why}")
        else:
            notes.append(f"skipped scratch code {why}")
    if len({s.key for s in classes}) > 1:
        notes.append(f"{name} is defined {len(classes)} times, and the last one counts")
    if any("get_ipython" in s.uses for s in own):
        notes.append("magics and shell lines were skipped")
    if not classes and not patches:
        notes.append("the answer cell is untouched")
    written = {c.grade_id: c.source for c in document.cells if c.nbgrader.get("solution")}
    syntax_error = fatal[0].error if fatal else ""
    return Answer(name, prelude, own, frozenset(essential), syntax_error, notes, flags, written)


def code_statements(cells: list[Cell], handed_out: HandedOut) -> list[Statement]:
    own = [c.source for c in cells if c.kind == "code" and c.source not in handed_out.split]
    if sum(map(len, own)) > MOST_CODE:
        raise Unreadable(f"it has more than {MOST_CODE:,} characters of code")
    return [
        statement
        for number, cell in enumerate(cells)
        if cell.kind == "code"
        for statement in handed_out.split.get(cell.source) or split_cell(cell.source, number)
    ]


def from_prose(cells: list[Cell], handed_out: HandedOut) -> list[Statement]:
    """The answer from a markdown or raw cell, with or without code fences."""
    name = handed_out.assignment.defines
    opening = re.compile(rf"(?m)^[ \t]*(class|def)[ \t]+{name}\b")
    for number, cell in reversed(list(enumerate(cells))):
        if cell.kind != "code" and len(cell.source) < MOST_CODE and opening.search(cell.source):
            statements = split_cell(re.sub(r"(?m)^(```|~~~).*", "", cell.source), number)
            if any(name in s.binds and s.key not in handed_out.keys for s in statements):
                return statements
    return []


def rejoin_broken_class(statements: list[Statement], name: str) -> list[Statement]:
    """A stray unindented line cuts a class in two, and its first half may parse."""
    joined: list[Statement] = []
    for s in statements:
        after_class = joined and joined[-1].cell == s.cell and name in joined[-1].binds
        if after_class and s.error and name not in s.binds and REST_OF_CLASS.search(s.source):
            last = joined[-1]
            gap = "\n" * max(1, s.line - last.line - last.source.count("\n"))
            joined[-1] = last._replace(
                source=last.source + gap + s.source, error=last.error or s.error
            )
        else:
            joined.append(s)
    return joined
