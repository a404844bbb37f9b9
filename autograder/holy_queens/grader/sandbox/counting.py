"""A step budget that is cheap enough to give to a whole class.

Tracing makes code four times slower. So for one call, the student's functions are swapped for
copies that count their own statements. Code without source runs uncounted, against the clock.
"""

import __future__

import ast
import gc
import linecache
import operator
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, repeat
from types import CodeType, FunctionType
from typing import Any

from .steps import OutOfSteps, StepBudget

STEP = "__step__"
BLOCKS = 32  # of steps in a budget, with a look at the clock after each


def seconds_for(steps: int) -> float:
    """CPU time that only very heavy statements reach before they have used up their steps."""
    return 1.5 + steps / 1e6


class Counting(ast.NodeTransformer):
    """Puts a step before each statement of a function, and in each turn of a comprehension."""

    def __init__(self) -> None:
        self.in_function = False

    def generic_visit(self, node: ast.AST) -> ast.AST:
        outer = self.in_function
        self.in_function |= isinstance(node, ast.FunctionDef)
        super().generic_visit(node)
        if self.in_function and isinstance(node, ast.comprehension):
            node.ifs.insert(0, step())
        for field in ("body", "orelse", "finalbody") if self.in_function else ():
            if isinstance(block := getattr(node, field, None), list):
                block[:] = [s for statement in block for s in (step_before(statement), statement)]
        self.in_function = outer
        return node


def step() -> ast.expr:
    return ast.Call(ast.Name(STEP, ast.Load()), [], [])


def step_before(statement: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Expr(step()), statement)


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from with_inner(constant) if isinstance(constant, CodeType) else ()


def identity(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_varnames


@cache
def counting_copies(source: str, file: str, flags: int) -> dict[tuple[object, ...], CodeType]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.fix_missing_locations(Counting().visit(ast.parse(source)))
            code = compile(tree, file, "exec", flags, dont_inherit=True)
    except (SyntaxError, RecursionError):
        return {}
    return {identity(inner): inner for inner in with_inner(code) if inner.co_name != "<lambda>"}


@cache
def counting_copy_in(file: str, code: CodeType) -> CodeType:
    """Code objects from different files can be equal, so the file is part of the key."""
    return counting_copy(code)


def counting_copy(code: CodeType) -> CodeType:
    source = "\n".join(line.rstrip("\n") for line in linecache.getlines(code.co_filename))
    flags = code.co_flags & __future__.annotations.compiler_flag
    return counting_copies(source, code.co_filename, flags).get(identity(code), code)


class CountedBudget(StepBudget):
    def run(self, work: Callable[[], Any]) -> Any:
        deadline = time.process_time() + seconds_for(self.left)

        def stop() -> None:
            self.spent = True
            raise OutOfSteps

        def look_at_clock() -> None:
            if time.process_time() > deadline:
                stop()

        # Iterators written in C, which threads can share. The last raises at every step.
        blocks = [repeat(True, -(-self.left // BLOCKS)) for _ in range(BLOCKS)]
        parts: list[Iterator[object]] = []
        for block in blocks:
            parts += [block, iter(look_at_clock, None)]
        count = chain(*parts, iter(stop, None)).__next__
        originals = {
            found: found.__code__
            for found in gc.get_objects()
            if type(found) is FunctionType and found.__globals__.get("__name__") == "__main__"
        }
        for function, code in originals.items():
            function.__globals__[STEP], function.__code__ = (
                count,
                counting_copy_in(code.co_filename, code),
            )
        try:
            return work()
        finally:
            for function, code in originals.items():
                # A function made during the call still takes steps.
                function.__globals__[STEP], function.__code__ = repeat(True).__next__, code
            self.left = 0 if self.spent else sum(map(operator.length_hint, blocks))
            if self.spent:
                raise OutOfSteps
