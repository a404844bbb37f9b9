"""Finding the Python that a notebook's kernelspec names, as the course's own Jupyter would."""

import contextlib
import json
import os
import shutil
import string
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_core.paths import jupyter_path

LAUNCHERS = ("ipykernel_launcher", "ipykernel")


class Interpreter(NamedTuple):
    command: tuple[str, ...] = (sys.executable,)  # that starts Python
    variables: tuple[tuple[str, str], ...] = ()
    arguments: tuple[str, ...] = ()  # for ipykernel
    is_a_substitute: bool = False  # for a kernel that is not installed


def interpreter_of(kernel_name: str) -> Interpreter | None:
    """None if no such kernel is installed, or if it is not ipykernel."""
    jupyter = shutil.which("jupyter")
    folders = [*(kernel_folders(jupyter) if jupyter else []), *jupyter_path("kernels")]
    try:
        spec = KernelSpecManager(kernel_dirs=folders).get_kernel_spec(kernel_name)
    except NoSuchKernel:
        return None
    words = [word.replace("{resource_dir}", spec.resource_dir) for word in spec.argv]
    module = next((i for i, word in enumerate(words) if word in LAUNCHERS), 0)
    if module < 2:
        return None
    program, *options = words[: module - 1]
    arguments = [word for word in words[module + 1 :] if word not in ("-f", "{connection_file}")]
    variables = {
        name: string.Template(value).safe_substitute(os.environ) for name, value in spec.env.items()
    }
    program = program_for(program, Path(spec.resource_dir), jupyter)
    if not program:
        return None
    return Interpreter((program, *options), tuple(variables.items()), tuple(arguments))


def kernel_folders(jupyter: str) -> list[str]:
    """Those of the Jupyter on PATH. Where we are installed as a tool, that is the course's."""
    if Path(jupyter).parent == Path(sys.executable).parent:
        return []
    return [f"{folder}/kernels" for folder in data_folders(jupyter)]


@cache
def data_folders(jupyter: str) -> list[str]:
    with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
        printed = subprocess.check_output(
            [jupyter, "--paths", "--json"], stderr=subprocess.DEVNULL, timeout=60
        )
        return list(json.loads(printed)["data"])
    return []


def program_for(word: str, spec_folder: Path, jupyter: str | None) -> str:
    """A bare `python` means that of the environment which holds the spec, or else Jupyter's."""
    if not word.startswith("python"):
        return shutil.which(word) or ""
    homes = [spec_folder / "../../../../bin", *([Path(jupyter).parent] if jupyter else [])]
    found = shutil.which(word, path=os.pathsep.join(os.path.abspath(home) for home in homes))
    return found or sys.executable
