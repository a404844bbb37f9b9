"""Small edits of whole statements. Each function gives those of one kind for one node."""

import ast
import itertools
import re
from collections.abc import Iterator

from .expression_edits import Scope
from .source import Change, Edit

JUMPS = ("break", "continue", "return", "pass")


def blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    blocks = [getattr(node, field, None) for field in ("body", "orelse")]
    return [block for block in blocks if block and isinstance(block, list)]


def jumps(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if isinstance(node, ast.stmt) and source.of(node) in (*JUMPS, "return None"):
        yield from (source.replace("jump", node, jump) for jump in JUMPS)
    if isinstance(node, ast.If | ast.While) and not node.orelse:
        old, new = ("if", "while") if isinstance(node, ast.If) else ("while", "if")
        if source.of(node).startswith(old):
            start = source.span(node)[0]
            yield Edit("jump", (Change(start, start + len(old), new),))


def returns(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    match node:
        case ast.Expr(ast.Constant(str())):
            pass  # a docstring
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield source.replace("assignment", node, f"{source.of(left)} = {source.of(right)}")
        case ast.Expr(ast.Call(ast.Name("print"), [value])) | ast.Expr(value):
            yield source.replace("return", node, f"return {source.of(value)}")
        case ast.Return(None | ast.Constant(True | False | None)):
            for name in [*scope.variables, *(f"self.{name}" for name in scope.attributes)]:
                yield source.replace("result", node, f"return {name}")
        case ast.Return(ast.expr() as value):
            yield source.replace("result", node, "return None")
            for name in scope.attributes if isinstance(value, ast.Name) else []:
                yield source.replace("result", value, f"{source.of(value)}.{name}")
            for name in scope.variables:
                yield source.replace("result", value, name)


def every_false(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """False for None throughout a function is one mistake, however often it is written."""
    if isinstance(node, ast.FunctionDef):
        found = [n for n in ast.walk(node) if isinstance(n, ast.Constant) and n.value is False]
        if len(found) > 1:
            yield Edit("value", tuple(Change(*scope.source.span(n), "None") for n in found))


def stray_statements(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    if isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.Return):
        yield scope.source.replace("stray statement", node, "pass")


def missing_statements(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if isinstance(node, ast.FunctionDef):
        first = next((s for s in node.body if not is_docstring(s)), node.body[0])
        for action in (action for action in scope.actions if action != node.name):
            yield source.insert_before("missing call", first, f"self.{action}()")
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
        if source.of(node.value.func)[:1].isupper():  # a new instance
            for action in scope.actions:
                line = f"{source.of(node.targets[0])}.{action}()"
                yield source.insert_after("missing call", node, line)
    elif isinstance(node, ast.AugAssign):  # `r += dr` without its `c += dc`
        words = re.split(r"(\w+)", source.of(node))
        options = [scope.partners.get(word, [word])[:3] for word in words]
        for twin in itertools.islice(itertools.product(*options), 9):
            yield source.insert_after("missing statement", node, "".join(twin))


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def indentation(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """A statement that belongs one level further in or out, or on the other side of the next."""
    source = scope.source
    for block in blocks_of(node):
        end = block[-1].end_lineno or 0
        if isinstance(node, ast.For | ast.While | ast.If):
            for statement in block[1:]:
                yield source.shift(statement.lineno, end, node.col_offset - statement.col_offset)
        for i, (before, statement) in enumerate(itertools.pairwise(block), 1):
            for inner in blocks_of(before)[-1:]:
                by = inner[0].col_offset - statement.col_offset
                for last in block[i : i + 3]:
                    yield source.shift(statement.lineno, last.end_lineno or 0, by)
            if not is_docstring(before):
                yield source.swap("order", before, statement)
