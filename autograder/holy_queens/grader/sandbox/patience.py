"""Whether code deserves a longer look on the hard cases.

To see code give up after thousands of calls one must watch it that long, which is too slow to do
for everyone. But to give up, it has to handle its cap, or a clock, as it runs. So we watch the
values that it handles on a small case. This only sets how long we look: the verdict still rests on
what the code returns.
"""

import ast
import math
import numbers
from collections.abc import Callable

from .counting import swapped

NOTE = "__note__"
SMALLEST_CAP = 100  # a smaller one shows even in a short look
VALUES = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.BinOp, ast.Call)


class Noting(ast.NodeTransformer):
    """Passes every value that the code reads or computes through a function."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern | ast.JoinedStr):
            return node
        self.generic_visit(node)
        if isinstance(node, VALUES) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return ast.copy_location(ast.Call(ast.Name(NOTE, ast.Load()), [node], []), node)
        return node


def handles_a_large_number(work: Callable[[], object]) -> bool:
    found = False

    def note(value: object) -> object:
        nonlocal found
        if type(value) in (int, float) or isinstance(value, numbers.Real):
            found |= bool(SMALLEST_CAP <= abs(value) < math.inf)  # type: ignore[arg-type]
        return value

    with swapped(Noting, NOTE, note, lambda value: value):
        work()
    return found
