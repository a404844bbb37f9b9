"""Stopping code after a number of steps, which is the same on a fast machine and a slow one.

A step is a statement, or a turn of a comprehension. For a while, the student's functions are
swapped for copies that count their own steps, which is far cheaper than tracing them. Code without
source runs uncounted, against the clock.
"""

import ast
import builtins
import operator
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from time import process_time  # the real one, which a student's process later replaces
from typing import Any

from .rewriting import swapped

STEP = "__step__"
BLOCKS = 32  # of steps in a budget, with a look at the clock after each


def seconds_for(steps: int) -> float:
    """Gives the CPU time that only very heavy statements reach before their steps run out."""
    return 1.5 + steps / 1e6


class OutOfSteps(BaseException):
    """Not an Exception, so that `except Exception` lets it through.

    Its arguments are the file and line of the loop that was running, where that is known.
    """


def add_steps(tree: ast.Module) -> ast.Module:
    """Puts a step before each statement, and in each turn of a comprehension."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.comprehension):
            node.ifs.insert(0, step_at(node.target))
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                block[:] = [s for statement in block for s in with_step(statement)]
    return tree


def step_at(node: ast.AST) -> ast.expr:
    name = ast.copy_location(ast.Name(STEP, ast.Load()), node)
    return ast.copy_location(ast.Call(name, [], []), node)


def with_step(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):  # which must come first
            return [statement]
    return [ast.copy_location(ast.Expr(step_at(statement)), statement), statement]


class StepBudget:
    def __init__(self, steps: int) -> None:
        self.left, self.spent = steps, False

    def run(self, work: Callable[[], Any]) -> Any:
        """Gives the result of `work`. Raises OutOfSteps instead, even if `work` catches that."""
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
        # A function that is made meanwhile goes on taking steps, which then count for nothing.
        before = vars(builtins).get(STEP, repeat(True).__next__)
        vars(builtins)[STEP] = count
        try:
            with swapped(add_steps):
                return work()
        finally:
            vars(builtins)[STEP] = before
            self.left = 0 if self.spent else sum(map(operator.length_hint, blocks))
            if self.spent:
                raise OutOfSteps
