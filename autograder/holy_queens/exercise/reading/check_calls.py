"""Telling, in a graded cell, the calls of an exercise's own checks from all else."""

import ast
import builtins
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.notebook.statements import Statement, split_cell
from holy_queens.grader.package import PACKAGE


class CheckCode(NamedTuple):
    calls: str  # which the grader makes, with the imports that they need
    rest: str  # which runs in the student's kernel; its lines keep their numbers


def code_of(source: str, assignment: Assignment) -> CheckCode:
    statements = split_cell(source) if assignment.checks else []
    imports = [s for s in statements if s.is_import and PACKAGE.name in s.source]
    checks = {*dict(assignment.checks)}.union(*(s.binds for s in imports))
    if not (calls := [s for s in statements if is_a_check(s, checks, assignment)]):
        return CheckCode("", source)
    others = [s for s in statements if s not in calls and s not in imports]
    unused = [s for s in imports if not any(s.binds & other.uses for other in others)]
    lines = source.split("\n")
    for statement in (*calls, *unused):
        first, count = statement.line - 1, statement.source.count("\n") + 1
        lines[first : first + count] = ["#"] * count
    return CheckCode(
        "\n".join(s.source for s in (*imports, *calls)), "\n".join(lines) if others else ""
    )


def is_a_check(statement: Statement, checks: set[str], assignment: Assignment) -> bool:
    """A call with the answer's name, and then only values that are written out."""
    if statement.error or not statement.uses & checks:
        return False
    match ast.parse(statement.source).body:
        case [ast.Expr(ast.Call(function, [ast.Name(assignment.defines), *values], keywords))]:
            nodes = (node for value in (*values, *keywords) for node in ast.walk(value))
            names = {node.id for node in nodes if isinstance(node, ast.Name)}
            return ast.unparse(function).split(".")[0] in checks and names <= {*dir(builtins)}
    return False
