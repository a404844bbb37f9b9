"""The model answer with one slip in it, in each way that the mender knows."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.code import Code, Scope
from holy_queens.grader.repair.edits import expressions, statements
from holy_queens.grader.repair.edits.rounds import Kinds, candidates, rounds_for_functions
from holy_queens.grader.repair.rerunning import Plan
from holy_queens.grader.repair.slips import slip_between
from holy_queens.grader.repair.source import Edit
from holy_queens.grader.repair.tokens import without_comment

EMPTY = "only an empty input goes wrong"


class Mutant(NamedTuple):
    answer: Answer
    words: str  # such as "line 4 says `x < best`"
    is_an_omission: bool  # it only leaves out something that the model answer does


def omitted_conditions(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    tests = [node.test] if isinstance(node, ast.If | ast.IfExp) else []
    tests += [test for loop in getattr(node, "generators", []) for test in loop.ifs]
    for test in tests:
        yield from (scope.source.replace("condition", test, text) for text in ("True", "False"))


def omitted_bounds(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    match node:
        case ast.Call(ast.Name("min" | "max"), [_, _] as values):
            yield from (scope.source.replace("bound", node, scope.source.of(v)) for v in values)


OMISSIONS: Kinds = [
    expressions.stray_parts,
    statements.stray_statements,
    omitted_conditions,
    omitted_bounds,
]


def mutants_of(
    model: Answer,
    names: tuple[str, ...],
    others: tuple[str, ...],
    plan: Plan,
    marks: tuple[str, str],
) -> Iterator[Mutant]:
    """Edits those functions and all that they use, but for `others` and for given lines."""
    code, seen = Code(model), {tuple(statement.source for statement in model.statements)}
    parts = code.reached_by(names, others)
    for kinds in (OMISSIONS, *rounds_for_functions(code)):
        for part, edit, _ in candidates(code, parts, kinds):
            statement = model.statements[part.statement]
            edited = model.with_source(part.statement, edit.applied_to(statement.source))
            if (key := tuple(s.source for s in edited.statements)) in seen:
                continue
            seen.add(key)
            slip = slip_between(edit.kind, model, edited, part.statement)
            lines = [place.line for place in slip.places]
            if lines and is_left_to_students(lines[-1], plan[statement.cell].source, marks):
                words = EMPTY if edit.kind == "empty input" else in_words(lines[0], slip.diff)
                yield Mutant(edited, words, kinds is OMISSIONS)


def is_left_to_students(line: int, cell: str, marks: tuple[str, str]) -> bool:
    above, (begin, end) = "\n".join(cell.split("\n")[:line]), marks
    return begin not in cell or above.rfind(begin) > above.rfind(end)


def in_words(line: int, diff: str) -> str:
    old, new = (
        [without_comment(text[1:]).strip() for text in diff.split("\n") if text[0] == sign]
        for sign in "-+"
    )
    if sorted(old) == sorted(new):
        return f"line {line} is {'wrongly indented' if old == new else 'moved'}"
    if new == ["pass"] or not new:
        return f"line {line} is left out"
    code = " and ".join(f"`{text}`" for text in new[:2])
    return f"line {line} says {code}" if old else f"{code} is added below line {line}"
