"""Every small edit of the code that a question runs, the likeliest first."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterator

from holy_queens.grader.notebook.answer import Answer

from . import expression_edits as expressions
from . import statement_edits as statements
from .expression_edits import Scope
from .source import Edit, Source

# Within a round, edits come in the order of the code.
ROUNDS = [
    [expressions.truth_tests, expressions.operators, statements.jumps, statements.every_false],
    [expressions.stray_offsets],
    [expressions.numbers, expressions.copies, expressions.missing_items, statements.returns],
    [expressions.likely_names, expressions.swaps, statements.missing_statements],
    [statements.indentation, expressions.stray_parts, statements.stray_statements],
    [expressions.off_by_one],
    [expressions.any_names],
]


def parts_of(tree: ast.Module) -> Iterator[ast.stmt]:
    """The functions and other statements, in a class or outside it."""
    for node in tree.body:
        yield from node.body if isinstance(node, ast.ClassDef) else [node]


def names_in(node: ast.AST) -> set[str]:
    found = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return found | {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}


def defined_by(part: ast.stmt) -> set[str]:
    if isinstance(part, ast.FunctionDef):
        return {part.name}
    return {name for target in getattr(part, "targets", []) for name in names_in(target)}


class Code:
    """The statements of an answer that the student wrote and that it draws on."""

    def __init__(self, answer: Answer, helpers: tuple[str, ...] = ()) -> None:
        self.sources = {
            i: Source(s.source)
            for i, s in enumerate(answer.statements)
            if answer.is_essential(s) and s.origin == "own" and not (s.error or s.is_import)
        }
        self.parts = [
            (i, part)
            for i, found in self.sources.items()
            for part in parts_of(ast.parse(found.text))
        ]
        self.known = {*helpers, *(name for s in answer.statements for name in s.binds)}

    def reached_from(self, name: str, without: tuple[str, ...] = ()) -> list[tuple[int, ast.stmt]]:
        """`without` names the functions of other questions, which are marked apart."""
        reached, waiting = [], [name, "__init__"]
        for wanted in waiting:
            for i, part in self.parts:
                if wanted in defined_by(part) and (i, part) not in reached:
                    reached.append((i, part))
                    waiting += sorted(names_in(part) - {*waiting, *without})
        return reached

    def edits(self, name: str, without: tuple[str, ...]) -> Iterator[tuple[int, Edit]]:
        """Each with the index of its statement."""
        parts = [(i, part, self.scope_of(i, part)) for i, part in self.reached_from(name, without)]
        for i, part, scope in parts:
            yield from ((i, edit) for edit in self.misspellings(part, scope))
        for kinds in ROUNDS:
            for i, part, scope in parts:
                for node in in_order(part):
                    yield from ((i, edit) for kind in kinds for edit in kind(node, scope))

    def override(self, index: int, edit: Edit) -> str:
        """A subclass with just the edited method, which compiles faster than the whole class."""
        source = self.sources[index]
        start, end = min(edit.changes).start, max(edit.changes).end
        if not (named := re.match(r"class +(\w+)", source.text)):
            return ""
        for i, part in self.parts:
            if i == index and isinstance(part, ast.FunctionDef) and not part.decorator_list:
                first, last = source.starts[part.lineno - 1], source.span(part)[1]
                if first <= start and end <= last and "super" not in source.text[first:last]:
                    method = edit.applied_to(source.text[:last])[first:]
                    return f"class {named[1]}({named[1]}):\n{method}"
        return ""

    def misspellings(self, part: ast.stmt, scope: Scope) -> Iterator[Edit]:
        known = sorted({*self.known, *scope.variables, "self"})
        for node in in_order(part):
            if (
                isinstance(node, ast.Name)
                and node.id not in known
                and not hasattr(builtins, node.id)
            ):
                own = [f"self.{name}" for name in scope.attributes + scope.methods]
                options = [*known, *own, "None", "True", "False", "range", "len"]
                close = difflib.get_close_matches(node.id, options, 4, 0.4)
                for name in dict.fromkeys([node.id.upper(), *close, *scope.variables]):
                    yield scope.source.replace("name", node, name)

    def scope_of(self, i: int, part: ast.stmt) -> Scope:
        nodes = in_order(part)
        variables = [node.arg for node in nodes if isinstance(node, ast.arg)]
        variables += [
            n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        ]
        variables = [name for name in dict.fromkeys(variables) if name != "self"]
        attributes = {
            node.attr
            for _, other in self.parts
            for node in ast.walk(other)
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }
        functions = [f for _, f in self.parts if isinstance(f, ast.FunctionDef)]
        methods = [f for f in functions if f.args.args and f.args.args[0].arg == "self"]
        return Scope(
            self.sources[i],
            variables,
            sorted(name for name in self.known if name.isupper()),
            sorted(attributes),
            [method.name for method in methods],
            [method.name for method in methods if len(method.args.args) == 1],
            partners_in(nodes, variables),
        )


def in_order(part: ast.stmt) -> list[ast.AST]:
    """Its nodes by line, without those inside f-strings, which old Pythons cannot place."""
    quoted = {id(n) for f in ast.walk(part) if isinstance(f, ast.JoinedStr) for n in ast.walk(f)}
    nodes = [node for node in ast.walk(part) if hasattr(node, "lineno") and id(node) not in quoted]
    return sorted(nodes, key=lambda node: getattr(node, "lineno", 0))


def partners_in(nodes: list[ast.AST], variables: list[str]) -> dict[str, list[str]]:
    partners: dict[str, list[str]] = {}
    for node in nodes:
        match node:
            case ast.Tuple([ast.Name(a), ast.Name(b)]):
                pass
            case ast.Subscript(ast.Subscript(_, ast.Name(a)), ast.Name(b)):
                pass
            case _:
                continue
        for name, other in ((a, b), (b, a)):
            if other in variables and other not in partners.setdefault(name, []):
                partners[name].append(other)
    return partners
