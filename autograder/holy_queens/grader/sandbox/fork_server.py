"""A process that has made a kernel, has never seen the course, and forks students' processes.

`Launcher` starts it in the kernel's interpreter, with a socket as its standard input. It serves
one student at a time.
"""

import contextlib
import gc
import json
import os
import pkgutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from .answer_host import AnswerHost
from .confinement import SET_CHILD_SUBREAPER, confine, set_option, take_limits
from .kernel_app import made_app
from .kernel_host import KernelHost
from .limits import Limits
from .protocol import START_ANSWER, START_KERNEL, STOP
from .scratch import Scratch


class ForkServer:
    def __init__(self, control: socket.socket, scratch: Scratch) -> None:
        self.control, self.scratch = control, scratch
        self.lines = control.makefile("rb")
        self.child = 0
        orders = json.loads(self.lines.readline())
        self.limits, self.user = Limits(*orders["limits"]), orders["user"]
        self.font_lists = font_lists_in(Path(orders["cache"], "matplotlib"))
        self.move_in()
        kernel = KernelHost(made_app(orders["launcher"], orders["arguments"]), orders["warm"])
        call_type = pkgutil.resolve_name(orders["call"]) if orders["call"] else None
        answer = AnswerHost(kernel.shell, call_type)
        self.hosts = {START_KERNEL: kernel.serve, START_ANSWER: answer.serve}
        self.font_lists |= font_lists_in(self.matplotlib)
        keep_only({name: pkgutil.resolve_name(home) for name, home in orders["lent"].items()})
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

    def serve(self) -> None:
        prefixes = [sys.prefix, sys.base_prefix]
        search_path = [entry for entry in sys.path if not entry.startswith(str(self.scratch.root))]
        self.reply([os.getpid(), sys.version, prefixes, search_path])
        guards = json.loads(self.lines.readline() or "{}")
        gc.freeze()
        self.reply("ready")
        while (message := socket.recv_fds(self.control, 1, 2))[0]:
            order, descriptors = message[:2]
            self.reply(self.stop() if order == STOP else self.start(order, guards, *descriptors))

    def start(self, host: bytes, guards: dict[str, Any], far_end: int, *rulesets: int) -> int:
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
            channel, listeners = socket.socket(fileno=far_end), confine(guards, list(rulesets))
            channel.set_inheritable(False)
            os.dup2(1, 2)  # stderr led to the grader
            socket.send_fds(channel, [b"+"], listeners)
            for listener in listeners:
                os.close(listener)
            self.hosts[host](channel)
        except Exception as error:
            os.write(2, repr(error).encode())
        finally:
            os._exit(1)

    def stop(self) -> int:
        """Kills the child and all that it started, and gives its exit code."""
        if not self.child:
            return 0
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(self.child, signal.SIGKILL)
        status, self.child = os.waitpid(self.child, 0)[1], 0
        with contextlib.suppress(ChildProcessError):
            while True:  # each orphan becomes our child
                if not os.waitpid(-1, os.WNOHANG)[0]:
                    kill_children()
        return os.waitstatus_to_exitcode(status)


def font_lists_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("fontlist-*.json")}


def kill_children() -> None:
    """With their groups, which no fork can outrun."""
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            _, parent, group, *_ = (path / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid() and int(group) != os.getpgrp():
                os.killpg(int(group), signal.SIGKILL)


def keep_only(lent: dict[str, object]) -> None:
    """Of our package, students' code can import just these, each by its dotted name."""
    for name in [name for name in sys.modules if name.split(".")[0] == __name__.split(".")[0]]:
        del sys.modules[name]
    for name, value in lent.items():
        while "." in name:
            name, _, member = name.rpartition(".")
            module = sys.modules.setdefault(name, ModuleType(name))
            setattr(module, member, value)
            value = module


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ["PATH"] = os.environ.pop("KERNEL_PATH") or os.pathsep.join(
        [os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]
    )
    set_option(SET_CHILD_SUBREAPER, 1)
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
