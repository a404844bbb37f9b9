"""An answer's fingerprints: winnowed hashes of its syntax, without names, comments or layout."""

import ast
import builtins
import contextlib
import warnings
import zlib
from collections.abc import Iterator
from functools import cache

from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.statements import UNPARSABLE, split_cell

RUN, WINDOW = 12, 2  # in tokens
BUILT_IN = frozenset(dir(builtins))


def tokens(
    node: ast.AST, own: set[str], fixed: frozenset[str], line: int
) -> Iterator[tuple[int, str]]:
    """Gives the node's syntax as tokens, each with its line. Only `fixed` names are kept."""
    line = getattr(node, "lineno", line)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    if isinstance(node, ast.Name):
        yield line, node.id if node.id in fixed and node.id not in own else "name"
    elif isinstance(node, ast.Constant):
        yield line, "text" if isinstance(node.value, str) else repr(node.value)[:20]
    elif isinstance(node, ast.Attribute):
        yield line, ".name" if node.attr in own else f".{node.attr}"
    elif not isinstance(node, ast.expr_context):
        yield line, type(node).__name__
    if not isinstance(node, ast.arg):
        for child in ast.iter_child_nodes(node):
            yield from tokens(child, own, fixed, line)


def names_chosen(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.arg(arg=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
    return names


def sections_of(code: str) -> list[list[ast.stmt]]:
    """Gives each function alone, so that their order does not matter, and all the rest as one."""
    nodes: list[ast.stmt] = []
    for statement in (s for s in split_cell(code) if not s.error):
        for top in ast.increment_lineno(ast.parse(statement.source), statement.line - 1).body:
            nodes += top.body if isinstance(top, ast.ClassDef) else [top]
    functions: list[list[ast.stmt]] = [[n] for n in nodes if isinstance(n, ast.FunctionDef)]
    return [*functions, [n for n in nodes if not isinstance(n, ast.FunctionDef)]]


def passages(code: str, helpers: tuple[str, ...], window: int = WINDOW) -> dict[int, set[int]]:
    """Gives the code's fingerprints, each with the lines that it stands for."""
    found: dict[int, set[int]] = {}
    with contextlib.suppress(*UNPARSABLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sections = sections_of(code)
        own = {name for section in sections for node in section for name in names_chosen(node)}
        fixed = BUILT_IN.union(helpers)
        for section in sections:
            placed = [pair for node in section for pair in tokens(node, own, fixed, node.lineno)]
            # Python hashes a tuple of numbers the same way in every run.
            numbers = tuple(zlib.crc32(token.encode()) for _, token in placed)
            runs = [(hash(numbers[i : i + RUN]), i) for i in range(len(numbers) - RUN + 1)]
            for mark, at in (min(runs[i : i + window]) for i in range(len(runs) - window + 1)):
                found.setdefault(mark, set()).update(line for line, _ in placed[at : at + RUN])
    return found


def fingerprints(code: str, helpers: tuple[str, ...], window: int = WINDOW) -> set[int]:
    return set(passages(code, helpers, window))


@cache
def given_fingerprints(handed_out: HandedOut) -> set[int]:
    return fingerprints(handed_out.code(), handed_out.assignment.helpers, window=1)


def own_fingerprints(code: str, handed_out: HandedOut) -> list[int]:
    """Gives the fingerprints of the code, without those of what was handed out."""
    found = fingerprints(code, handed_out.assignment.helpers)
    return sorted(found - given_fingerprints(handed_out))
