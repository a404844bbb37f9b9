"""Telling, from a small case, whether code keeps a cap on its own work.

To see a search give up after thousands of calls, one must watch it that long, which is too slow to
do for everyone. So we let it run once as if every large limit were reached. A number that is only
printed or reported then changes nothing. This only sets how long we watch, and never a verdict.
"""

import ast
import builtins
import math
import numbers
import os
import signal
import warnings
from collections.abc import Callable
from typing import Any

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.rewriting import swapped

HOOK = "__caps__"
MOST_SECONDS = 2
SMALLEST_CAP = 20  # a smaller one shows even in a short look


def through(method: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load()), [*arguments], [])


class Reaching(ast.NodeTransformer):
    """Passes each comparison, each condition, and each end of a range or slice through the hook."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, tests, others):
                left, *others = (through("operand", value) for value in (left, *others))
                return through("turned", ast.Compare(left, tests, others))
            case ast.While() | ast.If() | ast.IfExp():
                node.test = through("end", node.test)
            case ast.UnaryOp(ast.Not()):
                node.operand = through("end", node.operand)
            case ast.Slice(_, ast.expr() as end):
                node.upper = through("end", end)
            case ast.Call(ast.Name("range" | "islice") | ast.Attribute(_, "islice" | "repeat")):
                node.args = [
                    a if isinstance(a, ast.Starred) else through("end", a) for a in node.args
                ]
        return node


def reaching_limits(tree: ast.Module) -> ast.Module:
    Reaching().visit(tree)
    return ast.fix_missing_locations(tree)


def is_a_limit(value: Any) -> bool:
    """A large count, or a time."""
    if not isinstance(value, numbers.Real) or not -math.inf < float(value) < math.inf:
        return False
    return abs(float(value)) >= SMALLEST_CAP or not float(value).is_integer()


class Limits:
    def __init__(self, are_reached: bool) -> None:
        self.are_reached, self.has_met_one, self.is_comparing_one = are_reached, False, False

    def meets(self, value: Any) -> bool:
        is_met = self.are_reached and is_a_limit(value)
        self.has_met_one |= is_met
        return is_met

    def end(self, value: Any) -> Any:
        return 0 if self.meets(value) else value

    def operand(self, value: Any) -> Any:
        self.is_comparing_one |= self.meets(value)
        return value

    def turned(self, result: Any) -> Any:
        is_turned, self.is_comparing_one = self.is_comparing_one, False
        return not result if is_turned else result


def stops_at_its_limits(work: Callable[[], Outcome]) -> bool:
    """`work` makes a call that has just one right value."""
    limits = vars(builtins)[HOOK] = Limits(are_reached=True)
    with swapped(reaching_limits):
        outcome = work()
    limits.are_reached = False  # for any function that it has made and kept
    if not limits.has_met_one or outcome.kind == "unfinished":
        return False
    return outcome.kind != "value" or outcome.value != work().value


def keeps_a_cap(work: Callable[[], Outcome]) -> bool:
    """In a copy of this process, since the run may spoil what the code remembers.

    Where that cannot be done, we have to watch for long.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            child = os.fork()
    except (AttributeError, OSError):
        return True
    if child:
        return os.waitpid(child, 0)[1] != 0
    has_one = True
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(MOST_SECONDS)  # it may wait for a thread, which a copy does not have
        has_one = stops_at_its_limits(work)
    finally:
        os._exit(has_one)
