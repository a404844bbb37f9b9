"""Telling an answer that lets the handout's own checking code do its work."""

import ast
from functools import cache

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.statements import UNPARSABLE
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.similarity.fingerprints import fingerprints

COPIED = 0.8  # of a function's fingerprints, for it to count as pasted
FEWEST_PRINTS = 40  # of pasted functions together; a short one can be written alike by chance
BACK_DOORS = {"__globals__", "f_globals"}


@cache
def prints_of_functions(assignment: Assignment) -> list[set[int]]:
    trees = (ast.parse(path.read_bytes()) for path in assignment.checking_code)
    functions = (node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef))
    return [fingerprints(ast.unparse(function), assignment.helpers) for function in functions]


def borrowing_in(answer: Answer, handed_out: HandedOut) -> str:
    """What the answer does with that code, if anything."""
    assignment = handed_out.assignment
    code = "\n".join(source for _, source in answer.listing())
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except UNPARSABLE:
        return ""
    fields = ("id", "attr", "name", "module", "value")
    words = {word for n in nodes for f in fields if isinstance(word := getattr(n, f, None), str)}
    checks = set(handed_out.toolkit) - set(assignment.drawing)
    packages = {word.split(".")[0] for word in words} & {
        PACKAGE.name,
        assignment.toolkit.strip("_"),
    }
    if assignment.toolkit and (packages or words & (checks | BACK_DOORS)):
        return "calls"
    own = fingerprints(code, assignment.helpers, window=1)
    pasted = [p for p in prints_of_functions(assignment) if len(p & own) >= COPIED * len(p)]
    return "holds a copy of" if sum(map(len, pasted)) >= FEWEST_PRINTS else ""
