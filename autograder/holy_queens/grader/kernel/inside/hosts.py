"""Making the two hosts that can serve a student's process, in the kernel's interpreter."""

import pkgutil
import socket
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .answer_host import AnswerHost
from .kernel_app import made_app
from .kernel_host import KernelHost
from .protocol import PACKAGE_NAME, START_ANSWER, START_KERNEL


def make_hosts(orders: dict[str, Any]) -> dict[bytes, Callable[[socket.socket], None]]:
    """Gives a function for each kind of process, which serves the grader's requests."""
    kernel = KernelHost(made_app(orders["launcher"], orders["arguments"]), orders["warm"])
    answer_host = pkgutil.resolve_name(orders["host"]) if orders["host"] else AnswerHost
    return {START_KERNEL: kernel.serve, START_ANSWER: answer_host(kernel.shell).serve}


def keep_only_what_is_lent(orders: dict[str, Any]) -> list[ModuleType]:
    """Of our package, students' code can then import just that. Gives the modules that it hid."""
    lent = {name: pkgutil.resolve_name(home) for name, home in orders["lent"].items()}
    ours = [sys.modules.pop(n) for n in list(sys.modules) if n.split(".")[0] == PACKAGE_NAME]
    for name, value in lent.items():
        while "." in name:
            name, _, member = name.rpartition(".")
            module = sys.modules.setdefault(name, ModuleType(name))
            setattr(module, member, value)
            value = module
    return ours
