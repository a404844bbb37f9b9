"""Small edits within one expression. Each function gives those of one kind for one node."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .source import Edit, Source

OTHER_OPERATORS = {
    "comparison": {
        "<": ["<=", ">", ">=", "!="],
        "<=": ["<", ">=", ">", "=="],
        ">": [">=", "<", "<=", "!="],
        ">=": [">", "<=", "<", "=="],
        "==": ["!=", ">=", "<=", "<", ">"],
        "!=": ["==", "<", ">", "<=", ">="],
        "is": ["is not", "=="],
        "is not": ["is", "!="],
        "in": ["not in"],
        "not in": ["in"],
    },
    "condition": {"and": ["or"], "or": ["and"], "&": ["|"], "|": ["&"]},
    "sign": {
        "+": ["-"],
        "-": ["+"],
        "*": ["+", "//"],
        "/": ["//"],
        "//": ["%", "*"],
        "%": ["//"],
        "+=": ["-=", "="],
        "-=": ["+=", "="],
        "=": ["+=", "-="],
    },
}
TWINS = [{"min", "max"}, {"any", "all"}, {"append", "extend"}]
VALUES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)


class Scope(NamedTuple):
    """What an edit may put in."""

    source: Source
    variables: list[str]  # of the function
    constants: list[str]  # names in capitals
    attributes: list[str]  # that are set on `self`
    methods: list[str]  # of the class
    actions: list[str]  # the methods that take no argument
    partners: dict[
        str, list[str]
    ]  # names that stand side by side somewhere, like a row and a column


def operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare():
            return [node.left, *node.comparators]
        case ast.BoolOp():
            return node.values
        case ast.BinOp():
            return [node.left, node.right]
        case ast.AugAssign():
            return [node.target, node.value]
        case ast.Assign([ast.Name() | ast.Attribute() as target], ast.Name() | ast.Constant()):
            return [target, node.value]
    return []


def operators(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    for left, right in itertools.pairwise(operands(node)):
        gap = scope.source.between(left, right)
        written = " ".join(re.sub(r"[()\\]", " ", gap.text).split())
        for kind, table in OTHER_OPERATORS.items():
            for other in table.get(written, []):
                yield Edit(kind, (gap._replace(text=gap.text.replace(written, f" {other} ")),))


def truth_tests(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yield source.replace("truth test", node, f"{source.of(operand)} is None")
            yield source.replace("condition", node, f"({source.of(operand)})")
        case ast.If(test) | ast.While(test) | ast.IfExp(test) if isinstance(test, VALUES):
            yield source.replace("truth test", test, f"{source.of(test)} is not None")
            yield source.replace("condition", test, f"not {source.of(test)}")
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Constant(None | False)]):
            other = "is" if isinstance(test, ast.Eq) else "is not"
            yield source.replace("truth test", node, f"{source.of(left)} {other} None")
        case ast.BoolOp(_, values):
            for value in (value for value in values if isinstance(value, VALUES)):
                yield source.replace("truth test", value, f"{source.of(value)} is not None")
                yield source.replace("condition", value, f"not {source.of(value)}")


def numbers(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    others: list[object] = []
    match node:
        case ast.Constant(None | True | False):
            others = [other for other in (None, True, False) if other is not node.value]
        case ast.Constant(int(number)):
            others = [n for n in (number - 1, number + 1, -number, 0) if n != number]
        case ast.UnaryOp(ast.USub(), operand):
            yield scope.source.replace("sign", node, scope.source.of(operand))
        case ast.Return(ast.List([]) | ast.Tuple([]) | ast.UnaryOp() as value):
            yield scope.source.replace("value", value, "None")
    for other in dict.fromkeys(map(repr, others)):
        yield scope.source.replace("value", node, other)


def stray_offsets(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    if isinstance(node, ast.BinOp) and isinstance(node.right, ast.Constant):
        yield scope.source.replace("off by one", node, scope.source.of(node.left))


def off_by_one(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    bounds: list[ast.expr | None] = []
    match node:
        case ast.Compare(left, _, comparators):
            bounds = [left, *comparators]
        case ast.Call(_, arguments):
            bounds = [*arguments]
        case ast.Slice(lower, upper):
            bounds = [lower, upper]
        case ast.AugAssign(_, _, value) | ast.Assign(_, value):
            bounds = [*value.elts] if isinstance(value, ast.Tuple) else [value]
    for bound in bounds:
        if isinstance(bound, (*VALUES, ast.BinOp)) and source.of(bound) not in scope.constants:
            for step in "+-":
                yield source.replace("off by one", bound, f"{source.of(bound)} {step} 1")


def copies(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    values: list[ast.expr] = []
    match node:
        case ast.Call(ast.Attribute(original, "copy"), []) | ast.Call(
            ast.Attribute(_, "copy" | "deepcopy" | "array"), [original]
        ):
            yield source.replace("copy", node, source.of(original))
        case ast.Assign(_, value):
            values = [value]
        case ast.Call(ast.Name(name), arguments) if name not in ("range", "len", "zip"):
            values = arguments
        case ast.Call(ast.Attribute(ast.Name("self")), arguments):
            values = arguments
    for value in values:
        if isinstance(value, VALUES[:3]) and source.of(value) not in scope.constants:
            yield source.replace("copy", value, f"{source.of(value)}.copy()")


def stray_parts(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """A call, a slice or a condition too many, or the brackets of a call left out."""
    source = scope.source
    match node:
        case ast.Call(ast.Attribute(inner), []) | ast.Subscript(inner, ast.Slice()):
            yield source.replace("call", node, source.of(inner))
        case ast.Call(ast.Name(), [inner]):
            yield source.replace("call", node, f"({source.of(inner)})")
        case ast.Expr(ast.Attribute() as method) | ast.Assign(_, ast.Attribute() as method):
            yield source.replace("call", method, f"{source.of(method)}()")
        case ast.BoolOp(operator, values):
            for value in values:
                yield source.replace("condition", value, str(isinstance(operator, ast.And)))


def swaps(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    match node:
        case ast.Assign([target], value) if isinstance(value, VALUES[:3]):
            if scope.source.of(value) not in scope.constants:
                yield scope.source.swap("assignment", target, value)
        case ast.Tuple(parts) | ast.Call(_, parts):
            for a, b in itertools.pairwise(parts):
                yield scope.source.swap("swap", a, b)
        case ast.BinOp(a, ast.Sub() | ast.FloorDiv() | ast.Mod(), b):
            yield scope.source.swap("swap", a, b)
        case ast.Subscript(ast.Subscript(_, a), b):
            yield scope.source.swap("swap", a, b)


def missing_items(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """A list of numbers, or of pairs of them, that leaves one out."""
    if not isinstance(node, ast.List | ast.Tuple | ast.Set) or len(node.elts) < 2:
        return
    try:
        items = [ast.literal_eval(element) for element in node.elts]
        pairs = {tuple(item) for item in items if isinstance(item, tuple | list)}
        used = sorted({number for pair in pairs for number in pair})
    except (ValueError, TypeError):
        return
    options: list[object] = []
    if pairs and len(used) <= 3:
        options = [pair for pair in itertools.product(used, repeat=2) if pair not in pairs]
    elif all(type(item) is int for item in items) and len(set(items)) == len(items):
        options = [number for number in (-1, 0, 1) if number not in items]
    last = node.elts[-1]
    for option in options:
        yield scope.source.replace("item", last, f"{scope.source.of(last)}, {option}")
    for element in node.elts if len(pairs) > 4 else []:  # or has one too many
        yield scope.source.replace("item", element, "*()")


def likely_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if isinstance(node, ast.Name):
        others = scope.constants if node.id in scope.constants else scope.partners.get(node.id, [])
        others = [*others, *(name for twins in TWINS if node.id in twins for name in sorted(twins))]
        yield from (source.replace("name", node, name) for name in others if name != node.id)
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        others = [name for twins in TWINS if node.attr in twins for name in sorted(twins)]
        if node.attr in scope.attributes:
            others = scope.attributes
        elif node.value.id == "self" and node.attr not in scope.methods:  # misspelt
            others = scope.attributes + scope.methods
        for name in (name for name in others if name != node.attr):
            yield source.replace("name", node, f"{node.value.id}.{name}")


def any_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if isinstance(node, ast.Attribute) and source.of(node.value) == "self":
        if node.attr in scope.attributes:
            yield from (source.replace("name", node, name) for name in scope.variables)
    elif isinstance(node, ast.Name) and node.id in scope.variables:
        others = scope.variables + [f"self.{name}" for name in scope.attributes]
        yield from (source.replace("name", node, name) for name in others if name != node.id)
