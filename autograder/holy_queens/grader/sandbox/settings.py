"""All that decides how students' code is run and confined."""

import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .limits import Limits

IPYKERNEL = ("-m", "ipykernel_launcher")


class Interpreter(NamedTuple):
    """The parts of a kernel's command line, and its variables."""

    command: tuple[str, ...] = (sys.executable,)  # Python, with its own options
    launcher: tuple[str, ...] = IPYKERNEL  # a module, code after -c, or a script
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def own_files(self) -> list[str]:
        """Its script, and the folders of programs and libraries that it adds to the user's."""
        own = dict(self.variables)
        programs = {*own.get("PATH", "").split(os.pathsep)} - {*os.get_exec_path()}
        libraries = own.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH", ""))
        paths = [self.launcher[0], *programs, *libraries.split(os.pathsep)]
        return list(filter(os.path.isabs, paths))


class Sandbox(NamedTuple):
    limits: Limits
    secrets: tuple[Path, ...] = ()  # kept from students even inside a folder that they may read
    confine: bool = True
    required: bool = True  # if not, whatever confinement the system has is used
    user: str = ""
    platform: str = sys.platform  # whose rules to use
    interpreter: Interpreter = Interpreter()
    name: str = "assignment"
    warm: Sequence[str] = ()  # the modules to import before the first fork
    answer_host: str = ""  # as `Assignment` has it
    lent: Sequence[tuple[str, str]] = ()  # a name of ours that cells may import, and its home
    deadline: float = math.inf  # by time.monotonic(), for all runs together
