"""Turning the master's imports from `holy_queens.handout` into the code itself."""

import ast
import pprint
import re
import textwrap
from pathlib import Path

from holy_queens.assignment.calls import TOOLKIT

PACKAGES = Path(__file__).resolve().parents[2]
IMPORT = re.compile(r"(?m)^from (holy_queens\.handout\.\w+) import (.+)\n?")
EMPTY_CHECKS = "VISIBLE_CHECKS: dict[str, str] = {}"


def module_parts(name: str) -> tuple[list[str], list[str], str]:
    """The modules of ours that a module imports, its other imports, and the rest of its code."""
    source = (PACKAGES / f"{name.replace('.', '/')}.py").read_text(encoding="utf-8")
    siblings, imports, body = [], [], ast.parse(source).body
    header = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in header:
        if isinstance(node, ast.ImportFrom) and node.level:
            siblings.append(f"{name.rpartition('.')[0]}.{node.module}")
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("holy_queens"):
            siblings.append(str(node.module))
        else:
            imports.append(ast.unparse(node))
    last = header[-1] if header else body[0]
    rest = [line for line in source.splitlines()[last.end_lineno :] if "__all__" not in line]
    return siblings, imports, "\n".join(rest).strip()


def joined(names: list[str]) -> str:
    """The modules and all that they import, as one."""
    imports: set[str] = set()
    bodies: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in bodies:
            siblings, needs, body = module_parts(name)
            for sibling in siblings:
                add(sibling)
            imports.update(needs)
            bodies[name] = body

    for name in names:
        add(name)
    return (
        "\n\n".join(["\n".join(sorted(imports)), *bodies.values()])
        .replace("\n\n\n", "\n\n")
        .strip()
    )


def inline(source: str, visible_checks: dict[str, str]) -> str:
    """`import *` copies a module as it is. Named imports go in a function that keeps the rest."""
    if not (found := IMPORT.findall(source)):
        return source
    code = joined([module for module, _ in found])
    if (names := ", ".join(names for _, names in found)) != "*":
        checks = f"VISIBLE_CHECKS = {pprint.pformat(visible_checks, width=1000, sort_dicts=False)}"
        body = textwrap.indent(f"{code.replace(EMPTY_CHECKS, checks)}\n\nreturn {names},", "    ")
        code = (
            f"def {TOOLKIT}():\n{body}\n\n"
            "# Run with globals of its own, so that no name of yours gets in its way.\n"
            f"{names}, = type({TOOLKIT})(\n"
            f'    {TOOLKIT}.__code__, {{"__name__": "holy_queens_toolkit"}}\n)()'
        )
    before, after = source[: source.index("from holy_queens.handout.")], IMPORT.sub("", source)
    return f"{before}{code}\n{after.removeprefix(before)}".strip()
