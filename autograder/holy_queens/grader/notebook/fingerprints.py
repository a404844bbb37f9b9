"""An answer's fingerprints: winnowed hashes of its syntax, without names, comments or layout."""

import ast
import builtins
import warnings
import zlib
from collections.abc import Iterator

from .statements import UNPARSABLE

RUN, WINDOW = 12, 2  # in tokens
BUILT_IN = frozenset(dir(builtins))


def tokens(node: ast.AST, own: set[str], fixed: frozenset[str]) -> Iterator[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    if isinstance(node, ast.Name):
        yield node.id if node.id in fixed and node.id not in own else "name"
    elif isinstance(node, ast.Constant):
        yield "text" if isinstance(node.value, str) else repr(node.value)[:20]
    elif isinstance(node, ast.Attribute):
        yield ".name" if node.attr in own else f".{node.attr}"
    elif not isinstance(node, ast.expr_context):
        yield type(node).__name__
    if not isinstance(node, ast.arg):
        for child in ast.iter_child_nodes(node):
            yield from tokens(child, own, fixed)


def names_chosen(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.arg(arg=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
    return names


def fingerprints(code: str, helpers: tuple[str, ...], window: int = WINDOW) -> set[int]:
    """Each function is taken alone, so that their order does not matter."""
    found: set[int] = set()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(code)
        own, fixed = names_chosen(tree), BUILT_IN.union(helpers)
        for top in tree.body:
            for part in top.body if isinstance(top, ast.ClassDef) else [top]:
                # Python hashes a tuple of numbers the same way in every run.
                numbers = tuple(zlib.crc32(token.encode()) for token in tokens(part, own, fixed))
                runs = [hash(numbers[i : i + RUN]) for i in range(len(numbers) - RUN + 1)]
                if len(runs) > window:
                    found.update(min(runs[i : i + window]) for i in range(len(runs) - window + 1))
    except UNPARSABLE:
        pass
    return found
