"""Finding the Python that a kernel's name stands for, as the course's own Jupyter would."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from holy_queens.grader.errors import Refusal
from holy_queens.grader.sandbox.settings import IPYKERNEL, Interpreter

from . import kernel_finder
from .kernel_finder import BASIC_VARIABLES, OF_ONE_RUN, SECONDS_TO_START

# Jupyter runs a config file in its own Python, wherever that is. This one asks, and then ends it.
ASKING = "__import__('runpy').run_path({!r})['report']({!r}, {!r})\nraise SystemExit"


class BrokenKernel(Refusal):
    """The kernel is installed, and no notebook can be graded in it."""


class Found(msgspec.Struct):
    is_installed: bool = True
    trouble: str = ""
    line: list[str] = []  # that starts its Python, after any wrapper
    variables: dict[str, str] = {}  # those that the kernelspec and any wrapper set
    withheld: list[str] = []  # variables that its command may have from the user's own files
    is_ipykernel: bool = True


def interpreter_of(name: str, warnings: list[str]) -> Interpreter:
    """The default kernel stands in for one that is not installed, and `warnings` then says so."""
    found = find(name)
    if found.trouble:
        raise BrokenKernel(
            f"No notebook can run in the kernel {name}: {found.trouble}. `jupyter kernelspec list` "
            "shows where that kernel is defined. Fix it, or give the master another."
        )
    if not found.is_installed:
        default = Interpreter() if name == "python3" else interpreter_of("python3", [])
        warnings.append(
            f"The kernel {name} is not installed here, so the notebooks ran in "
            f"{default.command[0]}. If the course has its own environment, activate that."
        )
        return default
    if found.withheld:
        warnings.append(
            f"The kernel {name} may have these variables from your own files, so no notebook got "
            f"them: {', '.join(found.withheld)}. Put any that one needs under `env` in kernel.json."
        )
    variables = tuple(sorted((places_within(found.line[0]) | found.variables).items()))
    if not found.is_ipykernel:
        warnings.append(f"The kernel {name} is no ipykernel. The notebooks ran in ipykernel.")
        return Interpreter((found.line[0],), variables=variables)
    return split(found.line)._replace(variables=variables)


def places_within(python: str) -> dict[str, str]:
    """Gives the user's variables that point into that Python's environment, such as JAVA_HOME.

    Activating the environment has set them, and a path is no secret.
    """
    prefix = Path(python).parents[1]
    if not any((prefix / mark).exists() for mark in ("conda-meta", "pyvenv.cfg")):
        return {}
    return {
        name: value
        for name, value in os.environ.items()
        if all(Path(part).is_relative_to(prefix) for part in value.split(os.pathsep))
        if name not in BASIC_VARIABLES and not OF_ONE_RUN.fullmatch(name)
    }


def split(line: list[str]) -> Interpreter:
    """Takes a command line of Python apart."""
    start = 1
    while start < len(line) and line[start].startswith("-") and line[start] not in ("-m", "-c"):
        start += 2 if line[start] in ("-X", "-W") else 1
    end = start + (2 if line[start : start + 1] in (["-m"], ["-c"]) else 1)
    return Interpreter(tuple(line[:start]), tuple(line[start:end]) or IPYKERNEL, tuple(line[end:]))


def find(name: str) -> Found:
    """Asks the Jupyter on PATH, which is the course's, and then the one that we came with."""
    jupyter = shutil.which("jupyter")
    if jupyter and Path(jupyter).parent != Path(sys.executable).parent:
        found = msgspec.convert(find_with(jupyter, name), Found)
        if found.is_installed:
            return found
    return msgspec.convert(kernel_finder.find(name), Found)


def find_with(jupyter: str, name: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        config, answer = Path(folder, "asking.py"), Path(folder, "answer.json")
        config.write_text(ASKING.format(kernel_finder.__file__, name, str(answer)))
        line = [jupyter, "kernelspec", "list", f"--config={config}"]
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(line, input=b"", capture_output=True, timeout=5 * SECONDS_TO_START)
        # A Jupyter that is broken, or has no jupyter_client, can start no kernel.
        return json.loads(answer.read_text()) if answer.exists() else {"is_installed": False}
