"""The grader's handle on a fork server."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.inside.protocol import COLD, FILTERED, STOP, WARM, arguments_to_run
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.sandbox.guards import Guards
from holy_queens.grader.sandbox.leftovers import kill_those_of, remove_files_of
from holy_queens.grader.sandbox.readable_paths import Environment
from holy_queens.grader.sandbox.scratch import Contents, Scratch
from holy_queens.grader.sandbox.settings import Sandbox

from .kernel_finder import BASIC_VARIABLES

VARIABLES = {
    "LC_ALL": "C.UTF-8",
    "NBGRADER_EXECUTION": "autograde",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENBLAS_MAIN_FREE": "1",  # or importing numpy would set it, and so cause a cold start
    "LOKY_MAX_CPU_COUNT": "2",
    "MALLOC_ARENA_MAX": "1",
    "PIP_NO_INDEX": "1",  # or a `!pip install` would wait for the network
    "PYTHONHASHSEED": "0",
}


class GraderFault(Exception):
    """Something broke on our side. It never counts against a student."""


class Started(NamedTuple):
    pid: int
    channel: socket.socket
    listeners: list[int]  # for its system calls, if they are supervised


class Launcher:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox, self.limits = sandbox, sandbox.limits
        self.stop_running: Callable[[], object] = lambda: None
        self.spared = 0  # the id of a spare kernel, which outlives the processes that are stopped
        self.since = time.time() - 2  # the system rounds the times of processes and files
        self.control, far_end = socket.socketpair()
        self.replies = self.control.makefile("rb")
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.scratch = Scratch.make(sandbox.name, sandbox.user)
        with far_end:
            self.server = self.start_server(far_end)
        try:
            self.pid, has_threads, self.adopts_orphans, environment = self.exchange(self.orders())
        except GraderFault as fault:
            self.close()
            raise Refusal(
                f"The kernel's Python, {sandbox.interpreter.command[0]}, cannot run notebooks: "
                f"{fault}. Activate the course's environment, install what is missing there, or "
                "give the master another kernel."
            ) from None
        # A fork loses the threads that an import has started, and macOS's frameworks break in one.
        self.can_fork = not has_threads and sandbox.platform != "darwin"
        self.is_cold = not self.can_fork  # whether the next process starts in a new Python
        self.environment = Environment(*environment)
        try:
            self.guards = Guards(sandbox, self.environment, self.scratch, self.adopts_orphans)
        except Refusal:
            self.close()
            raise
        self.exchange(self.guards.rules)

    @property
    def notes(self) -> list[str]:
        """What the instructor is to be told of each guard that is missing."""
        return list(self.guards.notes.values())

    def start_server(self, far_end: socket.socket) -> "subprocess.Popen[bytes]":
        command, variables = self.sandbox.interpreter.command, self.sandbox.interpreter.variables
        # The server sets its own PATH and HOME. These are for any program that starts its Python.
        own = {name: os.environ[name] for name in BASIC_VARIABLES if name in os.environ}
        # It tells the server whether PATH is the kernel's own, which stays, or the user's.
        own["KERNEL_PATH"] = dict(variables).get("PATH", "")
        scratch = [str(self.scratch.root), self.sandbox.name]
        return subprocess.Popen(
            [*command, *arguments_to_run("fork_server", PACKAGE, scratch)],
            env=VARIABLES | own | dict(variables),
            cwd=self.scratch.work,  # which an empty entry of PYTHONPATH stands for
            stdin=far_end.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=self.errors,
            start_new_session=True,
        )

    def orders(self) -> dict[str, object]:
        sandbox = self.sandbox
        return {
            "limits": sandbox.limits,
            "user": sandbox.user,
            "launcher": sandbox.interpreter.launcher,
            "arguments": sandbox.interpreter.arguments,
            "warm": () if sandbox.platform == "darwin" else sandbox.warm,
            "imports": sandbox.warm,
            "host": sandbox.answer_host,
            "lent": dict(sandbox.lent),
            "cache": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
        }

    @property
    def has_only_a_user(self) -> bool:
        """True if nothing but its user keeps students' code from files, as under gVisor."""
        return bool(self.sandbox.user) and not self.guards.rulesets

    def next_student(self) -> None:
        """One student's need of a cold start is not the next one's."""
        self.is_cold = not self.can_fork

    def fill(self, folder: Contents) -> None:
        """Stops the process that is running, and fills the working folder of the next ones."""
        self.stop_running()
        if self.has_only_a_user:
            remove_files_of(self.sandbox.user, self.since)
        self.scratch.fill(folder)

    def start(self, host: bytes) -> Started:
        """Starts a new, confined process."""
        channel, far_end = socket.socketpair()
        with far_end:
            order = host + (COLD if self.is_cold else WARM)
            socket.send_fds(self.control, [order], [far_end.fileno(), *self.guards.rulesets])
        pid = self.reply()
        state, listeners, *_ = socket.recv_fds(channel, 1, 1)
        if not state:
            channel.close()
            self.stop()
            raise GraderFault(f"a student's process could not be set up ({self.last_error()})")
        self.guards.take_note(has_filter=state == FILTERED, is_supervised=bool(listeners))
        return Started(pid, channel, listeners)

    def stop(self) -> int:
        self.control.sendall(STOP + b"%d" % self.spared)
        code = int(self.reply())
        if self.has_only_a_user:  # a daemon may have gone unseen
            kill_those_of(self.sandbox.user, self.since)
        return code

    def exchange(self, value: object) -> Any:
        with contextlib.suppress(ConnectionError):
            self.control.sendall(json.dumps(value).encode() + b"\n")
        return self.reply()

    def reply(self) -> Any:
        with contextlib.suppress(ConnectionError):
            if line := self.replies.readline():
                return json.loads(line)
        self.server.wait()
        raise GraderFault(f"its fork server has ended ({self.last_error()})")

    def last_error(self) -> str:
        self.errors.seek(0)
        return self.errors.read().decode(errors="replace").strip().rpartition("\n")[2][:300]

    def close(self) -> None:
        with contextlib.suppress(GraderFault, OSError):
            self.stop_running()
        self.replies.close()
        self.control.close()
        self.server.wait()
        self.errors.close()
        while hasattr(self, "guards") and self.guards.rulesets:
            os.close(self.guards.rulesets.pop())
        if self.scratch.root.exists():  # the server did not end in good order
            self.scratch.remove()

    @property
    def is_alive(self) -> bool:
        return self.server.poll() is None

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
