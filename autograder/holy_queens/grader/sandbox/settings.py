"""All that decides how students' code is run and confined."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .kernelspec import Interpreter
from .limits import Limits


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
    call: str = ""  # the type of the calls that an exercise's checks make, as module:name
    lent: Sequence[tuple[str, str]] = ()  # a name of ours that cells may import, and its home
    deadline: float = math.inf  # by time.monotonic(), for all runs together
