"""Small edits of names and calls. Each function gives those of one kind for one node."""

import ast
import builtins
import difflib
import itertools
from collections.abc import Iterator

import numpy as np

from holy_queens.grader.repair.code import Scope, in_order, is_stored
from holy_queens.grader.repair.source import Change, Edit

MODULES = {"collections", "copy", "functools", "itertools", "math", "numpy", "random"}
TWINS = [{"min", "max"}, {"any", "all"}, {"append", "extend"}, {"copy", "deepcopy"}]


def alike(name: str, options: list[str]) -> list[str]:
    """Gives the options nearest in spelling, or if none is near, all that are not in capitals."""
    by_spelling = {option.lower(): option for option in options}
    near = difflib.get_close_matches(name.lower(), by_spelling, 2, 0.7)
    return [by_spelling[key] for key in near] or [o for o in options if not o.isupper()]


def unknown_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Mends a name that is misspelt, not imported, or has `self.` left off or put on wrongly."""
    source, members = scope.source, [*scope.attributes, *scope.methods]
    match node:
        case ast.Name(name) if name in members and scope.is_unknown(name):
            yield source.wrap("self", node, "self.{}")
        case ast.Name("deepcopy") if scope.is_unknown("deepcopy"):
            yield source.wrap("import", node, "__import__('copy').{}")
        case ast.Attribute(ast.Name(name) as module) if scope.is_unknown(name) and name in MODULES:
            yield source.wrap("import", module, "__import__('{}')")
        case ast.Name(name) if scope.is_unknown(name) and name not in MODULES:
            options = [*scope.known, *scope.variables, *(f"self.{member}" for member in members)]
            options += ["None", "True", "False", "range", "len", "self"]
            options += difflib.get_close_matches(name, dir(builtins), 1, 0.85)
            options += [f"np.{name}"] if hasattr(np, name) else []
            yield from (source.replace("name", node, other) for other in alike(name, options))
        case ast.Attribute(ast.Name("self"), name) if name not in members:
            if not scope.is_unknown(name):
                yield source.replace("self", node, name, "no self")
            for other in alike(name, members) if scope.is_unknown(name) else []:
                yield source.replace("name", node, f"self.{other}")
        case ast.FunctionDef(name, parameters) if name in scope.methods and node.col_offset:
            if [parameter.arg for parameter in parameters.args[:1]] != ["self"]:
                at = source.text.index("(", source.span(node)[0]) + 1
                yield Edit("self", (Change(at, at, "self, "),), "self.{}")


def calls(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Mends brackets that are left off or put on, and an argument too few or too many."""
    source, not_callable = scope.source, (*scope.attributes, "shape")
    match node:
        case ast.Attribute(_, name) if node not in scope.called and not is_stored(node):
            if name in (*scope.methods, "copy", "any", "all", "sum", "tolist"):
                yield source.wrap("call", node, f"{{}}({', '.join(scope.methods.get(name, []))})")
        case ast.Call(ast.Attribute(_, name)) if name in scope.methods:
            if not 0 <= left_out(node, scope.methods[name]) <= scope.optional[name]:
                yield from arguments(node, scope)
        case ast.Call(ast.Attribute(ast.Name("np"))):
            pass
        case ast.Call(ast.Attribute(_, name) as called, given) if name in not_callable:
            index = ", ".join(map(source.of, given))
            text = source.of(called) + (f"[{index}]" if given else "")
            yield source.replace("call", node, text, "no call")
        case ast.For(ast.Tuple(), ast.Call(ast.Attribute(_, "where" | "nonzero")) as indices):
            yield source.wrap("pairs", indices, "zip(*{})")
        case ast.For(_, ast.Attribute() | ast.Call(ast.Name("len")) as count):
            yield source.wrap("call", count, "range({})")


def left_out(call: ast.Call, wanted: list[str]) -> int:
    is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    return 0 if is_unpacked else len(wanted) - len(call.args) - len(call.keywords)


def arguments(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Mends an argument too few or too many, even where a default makes the call valid."""
    source = scope.source
    match node:
        case ast.Call(ast.Attribute(_, name) as called, given) if name in scope.methods:
            wanted, texts = scope.methods[name], [source.of(argument) for argument in given]
            options = []
            if left_out(node, wanted) > 0:
                options = [[*texts, *wanted[len(texts) :]]]
                options += [[*texts, variable] for variable in scope.variables]
            elif len(texts) > len(wanted):
                options = [list(kept) for kept in itertools.combinations(texts, len(wanted))]
            for option in options:
                yield source.replace("argument", node, f"{source.of(called)}({', '.join(option)})")


def instances(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Mends one instance for another, an instance for what it holds, or a count that is stale."""
    source, owners = scope.source, ("self", *scope.instances)
    match node:
        case ast.Attribute(ast.Name(owner) as value, name):
            if owner in owners and len(set(owners)) > 1:
                yield from (source.replace("instance", value, other) for other in owners)
            if name in scope.initial and not is_stored(node):
                text = f"({scope.initial[name].replace('{}', owner)})"
                yield source.replace("stale value", node, text, name)
            if name in scope.methods and owner not in scope.instances:
                for variable in scope.variables if owner == "self" else [owner]:
                    yield source.replace("instance", value, f"{scope.class_name}({variable})")
        case ast.Call(ast.Name(scope.class_name), [given]):
            yield from (source.replace("instance", given, name) for name in scope.variables)
        case ast.Name(name) if name in scope.attributes:
            yield source.wrap("self", node, "self.{}")
        case ast.Subscript(ast.Name(owner) as value) | ast.Return(ast.Name(owner) as value):
            for name in scope.attributes if owner in owners else []:
                yield source.wrap("instance", value, f"{{}}.{name}")


def likely_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    source, others = scope.source, []
    match node:
        case ast.Name(name):
            others = scope.constants if name in scope.constants else scope.partners.get(name, [])
            others = others + twins_of(name)
        case ast.Attribute(owner, name):
            names = scope.attributes if name in scope.attributes else twins_of(name)
            others = [f"{source.of(owner)}.{other}" for other in names]
    yield from (source.replace("name", node, other) for other in others)


def symbols(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Mends a character in place of the constant that it shows."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) == 1:
        yield from (scope.source.replace("name", node, name) for name in scope.constants)


def other_tests(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Turns a test for all but one constant into a test for just one other."""
    match node:
        case ast.Compare(left, [ast.NotEq()], [ast.Name(name)]) if name in scope.constants:
            for other in (other for other in scope.constants if other != name):
                yield scope.source.replace("condition", node, f"{scope.source.of(left)} == {other}")


def exchanged_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Exchanges two attributes throughout one condition, or throughout a function."""
    if isinstance(node, ast.BoolOp | ast.FunctionDef):
        attributes = (n for n in in_order(node) if isinstance(n, ast.Attribute))
        used = [attribute for attribute in attributes if attribute.attr in scope.attributes]
        for pair in itertools.combinations(sorted({attribute.attr for attribute in used}), 2):
            other = dict([pair, pair[::-1]])
            ends = [(scope.source.span(n)[1], n.attr) for n in used if n.attr in other]
            changes = tuple(Change(end - len(name), end, other[name]) for end, name in ends)
            yield Edit("exchange" if isinstance(node, ast.FunctionDef) else "name", changes)


def twins_of(name: str) -> list[str]:
    return [other for twins in TWINS if name in twins for other in sorted(twins)]


def any_names(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    others = []
    match node:
        case ast.Attribute(ast.Name("self"), name) if name in scope.attributes:
            others = scope.variables
        case ast.Name(name) if name in scope.variables and not is_stored(node):
            others = scope.variables + [f"self.{attribute}" for attribute in scope.attributes]
    yield from (scope.source.replace("name", node, other) for other in others)
