"""A process that has imported numpy, has never seen the course, and forks students' processes.

It is started by `Launcher`, with an empty environment, and serves one student at a time.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import pkgutil
import pwd
import resource
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import inside, linux, macos
from .limits import Limits

WARM = ["collections", "copy", "dataclasses", "heapq", "itertools", "numpy.random", "warnings"]
WARM += ["concurrent.futures.thread"]  # so that its timeouts keep the real clock
PR_SET_PDEATHSIG = 1


class ForkServer:
    def __init__(self, orders: dict[str, Any], scratch: Path) -> None:
        self.limits, self.scratch = Limits(*orders["limits"]), scratch
        self.user = pwd.getpwnam(orders["user"]) if orders["user"] else None
        self.call_type = pkgutil.resolve_name(orders["call"]) if orders["call"] else None
        self.guards: list[Callable[[], None]] = []
        self.lacking: list[str] = []
        self.child = 0
        self.shell = None
        if orders["warm"] is not None:
            from .shell import Shell

            self.shell = Shell(orders["warm"])
        self.libc = ctypes.CDLL(None)
        if self.user:
            os.chown(scratch, self.user.pw_uid, self.user.pw_gid)
        if orders["confine"]:
            secrets = [Path(secret) for secret in orders["secrets"]]
            platform = macos if orders["platform"] == "darwin" else linux
            for name, build in platform.guards(scratch, secrets).items():
                self.prepare(name, build)

    def prepare(self, name: str, build: Callable[[], Callable[[], None]]) -> None:
        try:
            self.guards.append(build())
        except Exception as error:
            self.lacking.append(f"{name}: {error}".splitlines()[0])

    def start(self, channel: socket.socket, control: socket.socket) -> int:
        self.child = os.fork()
        if self.child:
            channel.close()
            return self.child
        try:
            control.close()
            self.enter(channel)
            channel.sendall(b"ready\n")
            inside.serve(channel, self.limits, self.call_type, self.shell)
        finally:
            os._exit(1)

    def enter(self, channel: socket.socket) -> None:
        os.setsid()
        os.chdir(self.scratch)
        caps = {
            resource.RLIMIT_AS: self.limits.memory_mb * 2**20,
            resource.RLIMIT_FSIZE: self.limits.scratch_mb * 2**20,
            resource.RLIMIT_NOFILE: 64,
            resource.RLIMIT_CORE: 0,
        }
        if self.user:
            caps[resource.RLIMIT_NPROC] = 8 * self.limits.processes
        for kind, cap in caps.items():
            # macOS refuses some of these. The watchdog covers them too.
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind, (int(cap), int(cap)))
        if self.user:
            os.setgroups([])
            os.setgid(self.user.pw_gid)
            os.setuid(self.user.pw_uid)
        if sys.platform == "linux":
            self.libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for guard in self.guards:
            guard()
        os.dup2(1, 2)  # stderr led to the instructor's terminal
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, 64)

    def stop(self) -> int:
        """Kill the child and all it started, empty the scratch folder, and give its exit code."""
        status = 0
        if self.child:
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    kill(self.child, signal.SIGKILL)
            status = os.waitpid(self.child, 0)[1]
            self.child = 0
        if os.listdir(self.scratch):
            # These cope with trees too deep for Python's recursion.
            subprocess.run(["chmod", "-R", "u+rwx", self.scratch], check=False)
            subprocess.run(["find", self.scratch, "-mindepth", "1", "-delete"], check=True)
        return os.waitstatus_to_exitcode(status)


def main(descriptor: int) -> None:
    control = socket.socket(fileno=descriptor)
    orders = json.loads(control.makefile("rb").readline())

    def reply(value: object) -> None:
        control.sendall(json.dumps(value).encode() + b"\n")

    with tempfile.TemporaryDirectory(prefix="holy-queens-") as folder:
        scratch = os.path.realpath(folder)  # on macOS, the path leads through a link
        os.environ.update(HOME=scratch, TMPDIR=scratch, XDG_CACHE_HOME=orders["cache"])
        tempfile.tempdir = scratch
        for module in WARM:
            importlib.import_module(module)
        server = ForkServer(orders, Path(scratch))
        os.environ.update(XDG_CACHE_HOME=scratch, MPLCONFIGDIR=scratch)
        server.stop()  # which empties the scratch folder
        for module in [name for name in sys.modules if name.startswith("holy_queens")]:
            del sys.modules[module]
        sys.path.pop()  # where this package came from
        gc.freeze()
        try:
            reply([scratch, server.lacking])
            while (message := socket.recv_fds(control, 1, 1))[0]:
                if descriptors := message[1]:
                    reply(server.start(socket.socket(fileno=descriptors[0]), control))
                else:
                    reply(server.stop())
        except ConnectionError:
            pass  # the grader is gone
        finally:
            server.stop()
