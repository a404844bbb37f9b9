"""A step budget that is cheap enough to give to a whole class.

Tracing makes code four times slower. So for one call, the student's functions are swapped for
copies that count their own statements. Code without source runs uncounted, against the clock.
"""

import __future__

import ast
import contextlib
import gc
import linecache
import operator
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, repeat
from time import process_time  # the real one, which a student's process later replaces
from types import CodeType, FunctionType
from typing import Any

from .steps import OutOfSteps, StepBudget, is_students

Rewrite = Callable[[], ast.NodeTransformer]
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
                block[:] = [s for statement in block for s in with_step(statement)]
        self.in_function = outer
        return node


def step() -> ast.expr:
    return ast.Call(ast.Name(STEP, ast.Load()), [], [])


def with_step(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Expr(ast.Constant(str())):  # a docstring
            return [statement]
    return [ast.copy_location(ast.Expr(step()), statement), statement]


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from with_inner(constant) if isinstance(constant, CodeType) else ()


def identity(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_varnames


@cache
def rewritten(
    rewrite: Rewrite, source: str, file: str, flags: int
) -> dict[tuple[object, ...], CodeType]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.fix_missing_locations(rewrite().visit(ast.parse(source)))
            code = compile(tree, file, "exec", flags, dont_inherit=True)
    except (SyntaxError, RecursionError):
        return {}
    return {identity(inner): inner for inner in with_inner(code) if inner.co_name != "<lambda>"}


@cache
def copy_of(rewrite: Rewrite, file: str, code: CodeType) -> CodeType:
    """Code objects from different files can be equal, so the file is part of the key."""
    source = "\n".join(line.rstrip("\n") for line in linecache.getlines(file))
    flags = code.co_flags & __future__.annotations.compiler_flag
    return rewritten(rewrite, source, file, flags).get(identity(code), code)


@contextlib.contextmanager
def swapped(rewrite: Rewrite, name: str, hook: object, idle: object) -> Iterator[None]:
    """Meanwhile, the student's functions are copies that call `hook` under that name.

    A function that they make keeps on calling it, so afterwards the name stands for `idle`.
    """
    originals = {
        found: found.__code__
        for found in gc.get_objects()
        if type(found) is FunctionType and is_students(found.__globals__)
    }
    for function, code in originals.items():
        function.__globals__[name], function.__code__ = (
            hook,
            copy_of(rewrite, code.co_filename, code),
        )
    try:
        yield
    finally:
        for function, code in originals.items():
            function.__globals__[name], function.__code__ = idle, code


class CountedBudget(StepBudget):
    def run(self, work: Callable[[], Any]) -> Any:
        deadline = process_time() + seconds_for(self.left)

        def stop() -> None:
            self.spent = True
            raise OutOfSteps

        def look_at_clock() -> None:
            if process_time() > deadline:
                stop()

        # Iterators written in C, which threads can share. The last raises at every step.
        blocks = [repeat(True, (self.left + i) // BLOCKS) for i in range(BLOCKS)]
        parts: list[Iterator[object]] = []
        for block in blocks:
            parts += [block, iter(look_at_clock, None)]
        count = chain(*parts, iter(stop, None)).__next__
        try:
            with swapped(Counting, STEP, count, repeat(True).__next__):
                return work()
        finally:
            self.left = 0 if self.spent else sum(map(operator.length_hint, blocks))
            if self.spent:
                raise OutOfSteps
