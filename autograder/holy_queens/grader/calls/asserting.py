"""One statement of an ordinary test cell, as a call that says how nearly it holds."""

import ast
import difflib
import sys
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from .outcome import Outcome

NOTE = "__near__"
GRADES = 20  # of distance


class Noting(ast.NodeTransformer):
    """An `assert` goes on when it fails, and notes its two sides."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        sides = [node.test]
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]):
                sides = [left, right]
        return ast.copy_location(ast.Expr(ast.Call(ast.Name(NOTE, ast.Load()), sides, [])), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node


@cache
def compiled(source: str) -> CodeType:
    return compile(ast.fix_missing_locations(Noting().visit(ast.parse(source))), "<test>", "exec")


def apart(*sides: Any) -> float:
    if sides[0] == sides[1] if sides[1:] else sides[0]:
        return 0
    if not sides[1:]:
        return 0.6
    if type(sides[0]) is not type(sides[1]):
        return 0.8
    first, second = (repr(side)[:100] for side in sides)
    return 0.6 - 0.2 * difflib.SequenceMatcher(None, first, second).quick_ratio()


class Asserting(NamedTuple):
    setup: str  # the statements above it, on which it may rely
    statement: str
    usual_steps: int
    steps: int = 0

    @property
    def helpers(self) -> tuple[str, ...]:
        return ()

    def perform(self, answer: Any) -> Outcome:
        """The test has names of its own, so that its lines are not taken for the student's."""
        distances: list[float] = []
        names = vars(sys.modules["__main__"]) | {"__name__": "test"}
        names[NOTE] = lambda *sides: distances.append(apart(*sides))
        try:
            exec(compiled(self.setup), names)
            distances.clear()
            exec(compiled(self.statement), names)
        except AssertionError:  # of a library's comparison
            distances.append(apart(False))
        if not any(distances):
            return Outcome("value", ("0",))
        return Outcome("value", (str(max(1, round(GRADES * sum(distances) / len(distances)))),))

    def could_give(self, value: tuple[str, ...]) -> bool:
        return value in [(str(grade),) for grade in range(GRADES + 1)]
