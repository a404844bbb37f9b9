"""A process that has made a kernel, has never seen the course, and forks students' processes.

`Launcher` starts it in the kernel's interpreter, with a socket as its standard input. It serves
one student at a time.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from holy_queens.grader.sandbox.confinement import (
    SET_CHILD_SUBREAPER,
    confine,
    set_option,
    take_limits,
)
from holy_queens.grader.sandbox.family import children_of
from holy_queens.grader.sandbox.limits import Limits
from holy_queens.grader.sandbox.scratch import Scratch

from .cold_start import packed, start_cold
from .hosts import keep_only_what_is_lent, make_hosts
from .kernel_app import files_of_settings
from .linked_packages import linked_packages
from .protocol import COLD, FILTERED, STOP, UNFILTERED


class ForkServer:
    def __init__(self, control: socket.socket, scratch: Scratch) -> None:
        self.control, self.scratch = control, scratch
        self.lines = control.makefile("rb")
        self.child, self.adopts_orphans = 0, set_option(SET_CHILD_SUBREAPER, 1)
        orders = self.orders = json.loads(self.lines.readline())
        self.limits, self.user = Limits(*orders["limits"]), orders["user"]
        self.font_lists = font_lists_in(Path(orders["cache"], "matplotlib"))
        self.move_in()
        self.variables = dict(os.environ)  # as they are before any library adds its own
        self.hosts = make_hosts(orders)
        self.font_lists |= font_lists_in(self.matplotlib)
        self.modules = packed(keep_only_what_is_lent(orders))
        self.environment = self.describe_python()
        os.chdir("/")

    @property
    def matplotlib(self) -> Path:
        return self.scratch.home / ".matplotlib"

    def move_in(self) -> None:
        """Without its list of fonts, matplotlib takes seconds to start."""
        scratch = self.scratch
        os.chdir(scratch.work)
        os.environ.update(HOME=str(scratch.home), TMPDIR=str(scratch.temporary))
        os.environ.update(MPLCONFIGDIR=str(self.matplotlib))
        tempfile.tempdir = str(scratch.temporary)
        with contextlib.suppress(FileExistsError):
            self.matplotlib.mkdir()
            for name, content in self.font_lists.items():
                (self.matplotlib / name).write_bytes(content)

    def reply(self, value: object) -> None:
        self.control.sendall(json.dumps(value).encode() + b"\n")

    def describe_python(self) -> list[object]:
        """Gives the fields of an `Environment`."""
        search_path = [entry for entry in sys.path if not entry.startswith(str(self.scratch.root))]
        # Python searches beside a launch script too, but that may be any folder of the user's.
        if (beside := os.path.dirname(os.path.realpath(self.orders["launcher"][0]))) in search_path:
            search_path.remove(beside)
        linked = [*linked_packages(self.orders["imports"], search_path), *files_of_settings()]
        linked = [path for path in linked if not path.startswith(str(self.scratch.root))]
        return [sys.version, [sys.prefix, sys.base_prefix], search_path, linked, os.get_exec_path()]

    def serve(self) -> None:
        has_threads = threading.active_count() > 1
        self.reply([os.getpid(), has_threads, self.adopts_orphans, self.environment])
        guards = json.loads(self.lines.readline() or "{}")
        gc.freeze()
        self.reply("ready")
        while (message := socket.recv_fds(self.control, 20, 2))[0]:
            order, descriptors = message[:2]
            if order.startswith(STOP):
                self.reply(self.stop(spared=int(order.removeprefix(STOP))))
            else:
                self.reply(self.start(order, guards, *descriptors))

    def start(self, order: bytes, guards: dict[str, Any], far_end: int, *rulesets: int) -> int:
        self.child = os.fork()
        if self.child:
            for descriptor in (far_end, *rulesets):
                os.close(descriptor)
            return self.child
        try:
            self.lines.close()
            self.control.close()
            os.setsid()
            take_limits(self.limits, self.user)
            self.move_in()
            channel = socket.socket(fileno=far_end)
            has_filter, listeners = confine(guards, list(rulesets))
            channel.set_inheritable(False)
            os.dup2(1, 2)  # stderr led to the grader
            socket.send_fds(channel, [FILTERED if has_filter else UNFILTERED], listeners)
            for listener in listeners:
                os.close(listener)
            if order.endswith(COLD):
                os.environ.clear()
                os.environ.update(self.variables)
                start_cold(order[:1], channel, self.orders, self.modules)
            self.hosts[order[:1]](channel)
        except Exception as error:
            os.write(2, repr(error).encode())
        finally:
            os._exit(1)

    def stop(self, spared: int = 0) -> int:
        """Kills the child and all that it started but `spared`, and gives its exit code."""
        status = 0
        if self.child:
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    kill(self.child, signal.SIGKILL)
            status, self.child = os.waitpid(self.child, 0)[1], 0
        with contextlib.suppress(ChildProcessError):  # each orphan becomes our child
            while os.waitpid(-1, os.WNOHANG)[0] or kill_children(spared) or not spared:
                pass
        return os.waitstatus_to_exitcode(status)


def font_lists_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("fontlist-*.json")}


def kill_children(spared: int) -> bool:
    """Kills them with their groups, which no fork can outrun. Says whether there were any."""
    children = [pid for pid in children_of(os.getpid()) if pid != spared]
    for pid in children:
        with contextlib.suppress(OSError):
            group = os.getpgid(pid)
            os.kill(pid if group in (os.getpgrp(), spared) else -group, signal.SIGKILL)
    return bool(children)


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ["PATH"] = os.environ.pop("KERNEL_PATH") or os.pathsep.join(
        [os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]
    )
    scratch = Scratch(*sys.argv[1:])
    with contextlib.ExitStack() as at_the_end, contextlib.suppress(ConnectionError):
        at_the_end.callback(scratch.remove)
        try:
            server = ForkServer(control, scratch)
        except BaseException as error:  # the grader shows the last line, so nothing may follow it
            if not isinstance(error, SystemExit):  # which follows a launcher's own message
                os.write(2, f"\n{type(error).__name__}: {' '.join(str(error).split())}".encode())
            os._exit(1)
        at_the_end.callback(server.stop)
        server.serve()
    os._exit(0)  # nothing that a library left running is waited for
