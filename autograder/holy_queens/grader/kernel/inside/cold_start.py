"""Starting a student's kernel in a new Python, inside the sandbox, where a fork would be wrong.

The package is hidden from a confined process, so the fork server's own modules go along in a zip.
"""

import io
import json
import os
import socket
import sys
import zipfile
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from holy_queens.grader.calls.outcome import described

from .hosts import keep_only_what_is_lent, make_hosts
from .protocol import PACKAGE_NAME, START_KERNEL, arguments_to_run


def packed(modules: list[ModuleType]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for module in modules:
            if file := getattr(module, "__file__", None):
                ending = "/__init__.py" if hasattr(module, "__path__") else ".py"
                archive.writestr(
                    module.__name__.replace(".", "/") + ending, Path(file).read_bytes()
                )
    return content.getvalue()


def start_cold(
    host: bytes, channel: socket.socket, orders: dict[str, Any], modules: bytes
) -> NoReturn:
    """Replaces this process, which is confined already, by one that runs `main`."""
    archive = Path(os.environ["TMPDIR"], ".start.zip")
    archive.write_bytes(modules)
    channel.set_inheritable(True)
    orders = orders | {"warm": [], "host": "" if host == START_KERNEL else orders["host"]}
    given = [host.decode(), str(channel.fileno()), json.dumps(orders), str(archive)]
    options = sys.orig_argv[1 : sys.orig_argv.index("-c")]
    arguments = arguments_to_run("cold_start", archive / PACKAGE_NAME, given)
    os.execv(sys.executable, [sys.executable, *options, *arguments])


def main() -> None:
    host, descriptor, orders, archive = sys.argv[1:]
    channel = socket.socket(fileno=int(descriptor))
    channel.set_inheritable(False)
    try:
        serve = make_hosts(json.loads(orders))[host.encode()]
        keep_only_what_is_lent(json.loads(orders))
        os.remove(archive)
        serve(channel)
    except Exception as error:  # as the reply to the grader's first request
        channel.sendall(json.dumps([1, None, described(error), 0]).encode() + b"\n")
    finally:
        os._exit(1)
