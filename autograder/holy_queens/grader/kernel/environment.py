"""Where a course's notebooks run: the kernel's Python, what it may read, and what it imports."""

import ast
import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.files import decode
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.sandbox.settings import Interpreter, Sandbox

from .kernelspec import interpreter_of
from .launcher import Launcher

STEPS = ("source", "submitted", "autograded", "feedback", "solution", "source_with_tests")


def kernel_for(course: Course, master: Master) -> Interpreter:
    """Finds the kernel that nbgrader would start for the first notebook."""
    forced = master.rules.executor().kernel_name
    name, *others = dict.fromkeys(forced or notebook.kernel for notebook in master.notebooks)
    if others:
        course.warnings.append(f"All notebooks ran in the kernel {name}, and none in {others[0]}.")
    return interpreter_of(name, course.warnings)


def sandbox_for(course: Course, master: Master, interpreter: Interpreter | None = None) -> Sandbox:
    """Without an `interpreter`, the notebooks run in the master's kernel."""
    interpreter, assignment = interpreter or kernel_for(course, master), master.assignment
    arguments = (*interpreter.arguments, *master.rules.executor().extra_arguments)
    linked = [str(path.resolve()) for path in master.files.values() if path.is_dir()]
    secrets = [course.root, *map(course.folder, STEPS), course.gradebook, course.state("")]
    secrets += map(Path, filter(None, [course.config.Exchange.get("root")]))
    uses_kernel = any(check.is_in_kernel for check in master.checks)
    warm = imports_of(master) if uses_kernel else []
    return Sandbox(
        course.limits._replace(read=(*course.limits.read, *linked)),
        tuple(secrets),
        interpreter=interpreter._replace(arguments=arguments),
        name=course.name,
        warm=[*assignment.warm, *warm],
        answer_host=assignment.answer_host,
        lent=assignment.lent,
    )


def imports_of(master: Master) -> list[str]:
    """Lists the installed modules that the master, and the modules beside it, may import."""
    sources = [c.source for n in master.running_order for c in n.cells if c.kind == "code"]
    modules = [path for path in master.files.values() if path.suffix == ".py" and path.is_file()]
    sources += [decode(path.read_bytes()).text for path in modules]
    local = {
        PACKAGE.name,
        *(part for name in master.files for part in Path(name.removesuffix(".py")).parts),
    }
    # They keep the master's order, since one import may set a variable for the next.
    imported = dict.fromkeys(name for source in sources for name in imports_in(source))
    return [name for name in imported if name.split(".")[0] not in local]


def imports_in(source: str) -> Iterator[str]:
    trees = (ast.parse(statement.source) for statement in split_cell(source) if not statement.error)
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module), names, 0):
                yield from [module, *(f"{module}.{alias.name}" for alias in names)]
            case ast.Call(ast.Attribute(_, "run_line_magic"), [ast.Constant("matplotlib"), _]):
                yield "matplotlib.pyplot"
            case ast.Attribute(ast.Name("np" | "numpy"), "testing"):  # imported on its first use
                yield "numpy.testing"


def state_of(launcher: Launcher) -> str:
    """Gives a digest that changes with the kernel's Python, a package, a program or shared data."""
    environment, sandbox = launcher.environment, launcher.sandbox
    homes = [Path(prefix).resolve() for prefix in environment.prefixes]
    installed = [f for f in environment.libraries if any(map(f.is_relative_to, homes))]
    paths = [path for folder in installed for path in folder.glob("*.*-info")]
    paths += map(Path, filter(os.path.isabs, sandbox.interpreter.launcher[:1]))
    paths += [home / "conda-meta/history" for home in homes]
    for folder in {*environment.programs, *sandbox.interpreter.own_files}:
        paths += Path(folder).glob("*") if os.path.isabs(folder) else []
    others = [*sandbox.limits.read, *environment.linked]
    for place in {*map(Path, others), *environment.libraries} - {*installed}:
        paths += [Path(at, name) for at, _, names in os.walk(place) for name in names] or [place]
    digest = hashlib.sha256(repr([environment.version, sandbox.interpreter]).encode())
    for path in sorted(path for path in paths if path.suffix != ".pyc"):
        with contextlib.suppress(OSError):
            digest.update(repr((path, path.stat().st_size, path.stat().st_mtime_ns)).encode())
    return digest.hexdigest()
