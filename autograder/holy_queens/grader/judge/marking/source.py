"""A statement's text, addressed by the nodes of its syntax tree."""

import ast
from typing import Any, NamedTuple


class Change(NamedTuple):
    start: int
    end: int
    text: str


class Edit(NamedTuple):
    """One small edit of one statement."""

    kind: str
    changes: tuple[Change, ...]

    def applied_to(self, source: str) -> str:
        for start, end, text in sorted(self.changes, reverse=True):
            source = source[:start] + text + source[end:]
        return source


class Source:
    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line) + 1)

    def offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def span(self, node: Any) -> tuple[int, int]:
        start = self.offset(node.lineno, node.col_offset)
        return start, self.offset(node.end_lineno, node.end_col_offset)

    def of(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def replace(self, kind: str, node: ast.AST, text: str) -> Edit:
        return Edit(kind, (Change(*self.span(node), text),))

    def between(self, left: ast.AST, right: ast.AST) -> Change:
        start, end = self.span(left)[1], self.span(right)[0]
        return Change(start, end, self.text[start:end])

    def swap(self, kind: str, a: ast.AST, b: ast.AST) -> Edit:
        return Edit(kind, (Change(*self.span(a), self.of(b)), Change(*self.span(b), self.of(a))))

    def insert_before(self, kind: str, statement: ast.stmt, line: str) -> Edit:
        start = self.span(statement)[0]
        return Edit(kind, (Change(start, start, f"{line}\n{' ' * statement.col_offset}"),))

    def insert_after(self, kind: str, statement: ast.stmt, line: str) -> Edit:
        end = self.span(statement)[1]
        return Edit(kind, (Change(end, end, f"\n{' ' * statement.col_offset}{line}"),))

    def shift(self, first: int, last: int, by: int) -> Edit:
        """Indent these lines, or with a negative number, dedent them."""
        changes = [
            Change(self.starts[i], self.starts[i] + max(0, -by), " " * by)
            for i in range(first - 1, last)
            if self.lines[i].strip() and not self.lines[i][: max(0, -by)].strip()
        ]
        return Edit("indentation", tuple(changes))
