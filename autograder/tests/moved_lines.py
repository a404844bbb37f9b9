"""Answers in which a statement of one method is moved, added or left out."""

import ast
import textwrap


def statements_in(code, method):
    """Each statement of the method, at any depth, as its first and its last line."""
    [function] = [n for n in ast.walk(ast.parse(code)) if getattr(n, "name", "") == method]
    found = [node for node in ast.walk(function) if isinstance(node, ast.stmt)][1:]
    return [(node.lineno, node.end_lineno) for node in found]


def compiles(code):
    try:
        compile(code, "<edited>", "exec")
    except SyntaxError:
        return False
    return True


def put_anywhere(lines, block, first):
    """Gives the code with the block at each line from `first` on, at each depth that can be."""
    for at in range(first - 1, len(lines) + 1):
        for depth in range(8, 40, 4):
            placed = textwrap.indent(textwrap.dedent(block), " " * depth)
            if compiles(code := "\n".join([*lines[:at], placed, *lines[at:]])):
                yield code


def moved_answers(code, method):
    """The method has to be the last in the code."""
    lines, statements = code.rstrip().split("\n"), statements_in(code, method)
    for start, end in statements:
        block, rest = "\n".join(lines[start - 1 : end]), lines[: start - 1] + lines[end:]
        if compiles(without := "\n".join(rest)):
            yield without
        yield from put_anywhere(rest, block, min(statements)[0])


def added_answers(code, method, blocks):
    lines, first = code.rstrip().split("\n"), min(statements_in(code, method))[0]
    for block in blocks:
        yield from put_anywhere(lines, block, first)
