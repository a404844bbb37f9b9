"""A student's own .py files: handed in beside the notebook, or written by its cells."""

import re
from collections.abc import Iterable

from holy_queens.grader.files import Files, decode

from .document import Cell, as_source
from .statements import Statement, split_cell

Modules = dict[str, str]  # sources, by file name
MOST_MODULES, LARGEST = 50, 500_000
FILE = r"""["']?(?:\./)?(\w{1,100}\.py)["']?"""
WRITES = re.compile(rf"\A\s*%%(?:write)?file +(-a +|--append +)?{FILE} *\n")
RUNS = re.compile(
    r"get_ipython\(\)\.run_line_magic\('run', '(?:-\w )* *\"?(?:\./)?(\w+)(?:\.py)?\b"
)
NAMES = re.compile(r"(?m)^[ \t]*(?:import|from|%run)\b.{0,200}")


def as_modules(files: Iterable[tuple[str, bytes]]) -> Modules:
    small = [(name, raw) for name, raw in files if re.fullmatch(FILE, name) and len(raw) < LARGEST]
    return {name: as_source(decode(raw).text) for name, raw in small}


def modules_among(files: Files) -> Modules:
    return dict(sorted(as_modules(files.items()).items())[:MOST_MODULES])


def written_by(cells: list[Cell], handed_in: Modules) -> Modules:
    modules = dict(handed_in)
    for cell in cells:
        if cell.kind == "code" and (magic := WRITES.match(cell.source)):
            before = modules.get(magic[2], "") if magic[1] else ""
            modules[magic[2]] = before + cell.source[magic.end() :] + "\n"
    return modules


def used_by(code: str, modules: Modules) -> Modules:
    """Gives the modules that the code imports or runs, and those that they do."""
    used: Modules = {}
    waiting = [code]
    for source in waiting if modules else []:
        for word in re.findall(r"\w+", " ".join(NAMES.findall(source))):
            if (file := f"{word}.py") in modules and file not in used and len(used) < MOST_MODULES:
                used[file] = modules[file]
                waiting.append(modules[file])
    return used


def with_runs_opened(statements: list[Statement], modules: Modules) -> list[Statement]:
    """`%run mine.py` stands for the statements of that file."""
    opened: list[Statement] = []
    for statement in statements:
        run = RUNS.match(statement.source)
        if run and f"{run[1]}.py" in modules and len(opened) < 10_000:
            opened += split_cell(modules[f"{run[1]}.py"], statement.cell)
        else:
            opened.append(statement)
    return opened
