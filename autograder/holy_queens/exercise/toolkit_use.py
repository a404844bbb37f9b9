"""Telling an answer that lets the handout's own checking code do its work."""

import ast
import inspect
from functools import cache

from holy_queens.exercise.cases.calls import TOOLKIT
from holy_queens.exercise.diagnosis import missed_attacks, propagate_patterns, search_patterns
from holy_queens.exercise.reading.given_code import GivenCode
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import UNPARSABLE
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.similarity.fingerprints import fingerprints
from holy_queens.puzzle import rules

COPIED = 0.8  # of a function's fingerprints, for it to count as pasted
FEWEST_PRINTS = 40  # of pasted functions together; a short one can be written alike by chance
BACK_DOORS = {"__globals__", "f_globals"}


# The toolkit's names that only show something, and its modules that could do a student's work.
DRAWING = {"draw_board", "draw_boards", "edit_board", "replay_search", "check_all"}
CHECKING_CODE = (rules, missed_attacks, propagate_patterns, search_patterns)


@cache
def prints_of_functions(helpers: tuple[str, ...]) -> list[set[int]]:
    trees = (ast.parse(inspect.getsource(module)) for module in CHECKING_CODE)
    functions = (node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef))
    return [fingerprints(ast.unparse(function), helpers) for function in functions]


def borrowing_in(answer: Answer, given: GivenCode) -> str:
    """Says what the answer does with that code. It is empty if the answer does nothing."""
    helpers = given.handed_out.assignment.helpers
    code = "\n".join(source for _, source in answer.listing())
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except UNPARSABLE:
        return ""
    fields = ("id", "attr", "name", "module", "value")
    words = {word for n in nodes for f in fields if isinstance(word := getattr(n, f, None), str)}
    packages = {word.split(".")[0] for word in words} & {PACKAGE.name, TOOLKIT.strip("_")}
    if packages or words & (set(given.toolkit) - DRAWING | BACK_DOORS):
        return "calls"
    own = fingerprints(code, helpers, window=1)
    pasted = [p for p in prints_of_functions(helpers) if len(p & own) >= COPIED * len(p)]
    return "holds a copy of" if sum(map(len, pasted)) >= FEWEST_PRINTS else ""
