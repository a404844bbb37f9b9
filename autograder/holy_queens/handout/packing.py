"""Turning the master's imports from `holy_queens.handout` into the code itself."""

import ast
import base64
import pprint
import zlib
from pathlib import Path
from typing import Any

from holy_queens.exercise.cases.calls import TOOLKIT
from holy_queens.grader.errors import Refusal

PACKAGES = Path(__file__).resolve().parents[2]
HANDOUT = "holy_queens.handout."
UNPACK = f"""\
# The last line holds the Python source of these helpers, compressed so that you need not scroll
# past it. To read it, run this cell, and then:
#     import holy_queens_toolkit; print(holy_queens_toolkit.source)
def {TOOLKIT}(packed):
    import base64, sys, types, zlib
    toolkit = sys.modules["holy_queens_toolkit"] = types.ModuleType("holy_queens_toolkit")
    toolkit.source = zlib.decompress(base64.b64decode(packed)).decode()
    exec(toolkit.source, vars(toolkit))
    return {{found}},

{{names}}, = {TOOLKIT}(
    "{{packed}}")"""


def module_parts(name: str) -> tuple[list[str], list[str], str]:
    """The modules of ours that a module imports, its other imports, and the rest of its code."""
    path = PACKAGES / f"{name.replace('.', '/')}.py"
    if not path.is_file():
        raise Refusal(f"The master imports {name}, which does not exist.")
    source = path.read_text(encoding="utf-8")
    ours, imports, body = [], [], ast.parse(source).body
    header = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in header:
        if isinstance(node, ast.ImportFrom) and node.level:
            ours.append(f"{name.rpartition('.')[0]}.{node.module}")
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("holy_queens"):
            ours.append(str(node.module))
        else:
            imports.append(ast.unparse(node))
    last = header[-1] if header else body[0]
    rest = [line for line in source.splitlines()[last.end_lineno :] if "__all__" not in line]
    return ours, imports, "\n".join(rest).strip()


def joined(names: list[str]) -> str:
    """The modules and all that they import, as one."""
    imports: set[str] = set()
    bodies: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in bodies:
            ours, others, body = module_parts(name)
            for module in ours:
                add(module)
            imports.update(others)
            bodies[name] = body

    for name in names:
        add(name)
    code = "\n\n".join(["\n".join(sorted(imports)), *bodies.values()])
    return code.replace("\n\n\n", "\n\n").strip()


def packed(imports: list[ast.ImportFrom], data: dict[str, Any]) -> str:
    """Gives code that unpacks the imported names. `data` has new values for some globals."""
    code = joined([str(node.module) for node in imports])
    for name, value in data.items():
        code += f"\n\n{name} = {pprint.pformat(value, width=100, compact=True, sort_dicts=False)}"
    aliases = [alias for node in imports for alias in node.names]
    return UNPACK.format(
        found=", ".join(f"toolkit.{alias.name}" for alias in aliases),
        names=", ".join(alias.asname or alias.name for alias in aliases),
        packed=base64.b64encode(zlib.compress(code.encode(), 9)).decode(),
    )


def inline(source: str, data: dict[str, Any]) -> str:
    """Replaces a cell's imports. `import *` copies a module, and named ones come packed as one."""
    lines = source.split("\n")
    without_magics = ["" if line.startswith(("%", "!")) else line for line in lines]
    try:
        body = ast.parse("\n".join(without_magics)).body
    except SyntaxError:
        return source
    found = [n for n in body if isinstance(n, ast.ImportFrom) and str(n.module).startswith(HANDOUT)]
    if not found:
        return source
    starred = [node for node in found if node.names[0].name == "*"]
    named = [node for node in found if node not in starred]
    parts = [joined([str(node.module) for node in starred])] if starred else []
    if named:
        parts.append(packed(named, data))
    for node in reversed(found):
        lines[node.lineno - 1 : node.end_lineno] = parts if node is found[0] else []
    return "\n".join(lines).strip()
