"""Swapping a student's functions, for a while, for copies that are made from rewritten source."""

import __future__

import ast
import contextlib
import gc
import linecache
import os
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType
from typing import Any

Rewrite = Callable[[ast.Module], ast.Module]
ORIGINALS: list[dict[FunctionType, CodeType]] = []  # of the swap that is in force, if any is


def is_students(names: dict[str, Any]) -> bool:
    """True if these are the globals of the notebook, or of a module that stands beside it."""
    if names.get("__name__") == "__main__":
        return True
    file = names.get("__file__")
    return type(file) is str and is_beside_the_notebook(file)


@cache  # it is asked of every function
def is_beside_the_notebook(file: str) -> bool:
    return "site-packages" not in file and os.path.dirname(file) == os.getcwd()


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
            tree = rewrite(ast.parse(source))
            code = compile(tree, file, "exec", flags, dont_inherit=True)
    except (SyntaxError, RecursionError):
        return {}
    return {identity(inner): inner for inner in with_inner(code) if inner.co_name != "<lambda>"}


@cache
def copy_of(rewrite: Rewrite, file: str, code: CodeType) -> CodeType:
    """Code objects from different files can be equal, so the file is part of the key."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    return rewritten(rewrite, source_of(file), file, flags).get(identity(code), code)


def source_of(file: str) -> str:
    return "\n".join(line.rstrip("\n") for line in linecache.getlines(file))


@contextlib.contextmanager
def swapped(rewrite: Rewrite) -> Iterator[None]:
    """It does nothing within another swap, so many calls can share the cost of one."""
    if ORIGINALS:
        yield
        return
    functions = (found for found in gc.get_objects() if type(found) is FunctionType)
    ORIGINALS.append({f: f.__code__ for f in functions if is_students(f.__globals__)})
    try:
        for function, code in ORIGINALS[0].items():
            function.__code__ = copy_of(rewrite, code.co_filename, code)
        yield
    finally:
        for function, code in ORIGINALS.pop().items():
            function.__code__ = code
