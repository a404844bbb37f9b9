"""Splitting a cell into top-level statements, going on past those that do not parse."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .magics import (
    as_python,
    exported_cell,
    is_magic,
    open_cell_magics,
    without_indent,
    words_in_magic,
)

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
NAMES_ITSELF = re.compile(r"(?m)\A\s*(?:def|class)\s+(\w+)|\A(\w+)\s*=|^[ \t]*class[ \t]+(\w+)")
UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF|expected an indented")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MOST_REPARSED = 5_000_000  # characters, in looking for the ends of broken statements


class Statement(NamedTuple):
    source: str
    line: int
    key: str  # the same for statements that differ only in layout and comments
    binds: frozenset[str]
    uses: frozenset[str] = frozenset()
    alters: frozenset[str] = frozenset()  # as `table[0] = 1` and `table.append(1)` alter `table`
    is_import: bool = False
    error: str = ""  # why it does not parse
    cell: int = 0
    origin: str = "own"  # or "handed out", or "substitute" for right code that we put in

    @property
    def is_substitute(self) -> bool:
        return self.origin == "substitute"

    @property
    def is_definition(self) -> bool:
        return self.source.startswith(("def ", "class ", "@"))


def split_cell(source: str, cell: int = 0) -> list[Statement]:
    return [statement._replace(cell=cell) for statement in statements_in(source)]


@lru_cache(maxsize=32)  # a class may share the long set-up cell of another handout
def statements_in(source: str) -> list[Statement]:
    source = without_indent(open_cell_magics(source))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return parse(source, 1)
        except UNPARSABLE:
            return list(parse_in_pieces(source))


def parse(source: str, first_line: int) -> list[Statement]:
    groups: list[list[ast.stmt]] = []  # statements that share a line stay together
    for node in ast.parse(source).body:
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    lines, statements = source.split("\n"), []
    for nodes in groups:
        start = min(node.lineno for node in [nodes[0], *getattr(nodes[0], "decorator_list", [])])
        if (body := exported_cell(nodes[0])) is not None:
            statements += split_cell(body)
        else:
            text = "\n".join(lines[start - 1 : nodes[-1].end_lineno])
            statements.append(describe(nodes, text, first_line + start - 1))
    return statements


def describe(nodes: list[ast.stmt], source: str, line: int) -> Statement:
    try:
        compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        top = symtable.symtable(source, "<cell>", "exec")
    except SyntaxError as error:  # such as a `break` outside a loop, which parses
        return broken(source, line, error)
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    scopes = list(top.get_children())
    for scope in scopes:
        scopes += scope.get_children()
        uses |= {s.get_name() for s in scope.get_symbols() if not s.is_local() and not s.is_free()}
    uses |= {word for node in nodes for part in ast.walk(node) for word in words_in_magic(part)}
    alters = {
        part.value.id
        for node in nodes
        if not isinstance(node, DEFINITIONS)
        for part in ast.walk(node)
        if isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.value, ast.Name)
    }
    is_import = all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes)
    key = " ".join(" ".join(map(ast.dump, nodes)).split())
    return Statement(
        source, line, key, frozenset(binds), frozenset(uses), frozenset(alters), is_import
    )


def broken(source: str, line: int, error: BaseException) -> Statement:
    lines = source.split("\n")
    offset = min(max(getattr(error, "lineno", 1) or 1, 1), len(lines)) - 1
    why = re.sub(r" (\(detected at|on) line \d+\)?", "", getattr(error, "msg", str(error)))
    message = f"line {line + offset}: {why or 'too deeply nested'}: {lines[offset].strip():.120}"
    names = frozenset(name for found in NAMES_ITSELF.findall(source) for name in found if name)
    return Statement(source, line, source, names, error=message)


def parse_in_pieces(source: str) -> Iterator[Statement]:
    """A piece runs from one unindented line to the next, or further if it is left open."""
    lines = source.split("\n")
    openers = [i for i, line in enumerate(lines) if STARTS_STATEMENT.match(line)]
    starts = [
        i for before, i in zip([-1, *openers], openers) if before < 0 or lines[before][0] != "@"
    ]
    bounds = sorted({0, *starts, len(lines)})
    at, reparsed = 0, 0
    while at < len(bounds) - 1:
        start, found, taken = bounds[at], [], at + 1
        for end in range(at + 1, len(bounds)):
            piece = "\n".join(lines[start : bounds[end]]).rstrip()
            result = parse_piece(piece, start + 1)
            if isinstance(result, list):
                found, taken = result, end
                break
            found = found or [broken(piece, start + 1, result)]
            reparsed += len(piece) + 50 * piece.count("\n") + 500
            if reparsed > MOST_REPARSED or not UNFINISHED.search(str(result)):
                break
        yield from found
        at = taken


def parse_piece(piece: str, line: int) -> list[Statement] | BaseException:
    try:
        return parse(piece, line)
    except UNPARSABLE as error:
        if not is_magic(getattr(error, "text", "") or "") or (python := as_python(piece)) == piece:
            return error
    try:
        return parse(python, line)
    except UNPARSABLE as error:
        return error


def needed_by(names: Iterable[str], statements: list[Statement]) -> set[str]:
    """Gives the names, and every name on which their definitions draw."""
    draws_on: dict[str, set[str]] = {}
    for statement in statements:
        for name in statement.binds:
            draws_on.setdefault(name, set()).update(statement.uses)
    needed, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += draws_on.get(name, ())
    return needed
