"""The judge's handle on a fork server."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from holy_queens.grader.errors import Refusal

from .limits import Limits

PACKAGE = Path(__file__).resolve().parents[2]
START = (
    "import sys; sys.path[:] = sys.argv[2:]; del sys.argv[2:];"
    "from holy_queens.grader.sandbox.fork_server import main; main(int(sys.argv.pop()))"
)
ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
}


class Sandbox(NamedTuple):
    limits: Limits
    secrets: tuple[Path, ...] = ()  # kept from students even inside a folder that they may read
    confine: bool = True
    required: bool = True  # if not, whatever confinement the system has is used
    user: str = ""
    platform: str = sys.platform  # whose guards to use


class GraderFault(Exception):
    """Something broke on our side. It never counts against a student."""


class Launcher:
    def __init__(
        self, sandbox: Sandbox, call_type: type | None = None, warm: list[str] | None = None
    ) -> None:
        """With `warm`, its processes are IPython shells that have imported those modules."""
        self.sandbox, self.has_shells = sandbox, warm is not None
        self.shells: Launcher | None = None
        self.limits, self.scratch = sandbox.limits, ""
        self.stop_running: Callable[[], object] = lambda: None
        self.control, far_end = socket.socketpair()
        self.replies = self.control.makefile("rb")
        search_path = [entry for entry in sys.path if os.path.isabs(entry) and entry != os.getcwd()]
        loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        with far_end:
            self.server = subprocess.Popen(
                [sys.executable, "-c", START, str(far_end.fileno()), *search_path, PACKAGE.parent],
                env={**ENVIRONMENT, **loader},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        secrets = [str(path) for path in (*sandbox.secrets, PACKAGE, Path.home())]
        call = f"{call_type.__module__}:{call_type.__name__}" if call_type else ""
        orders = {**sandbox._asdict(), "secrets": secrets, "call": call, "warm": warm}
        # Without its list of fonts from there, matplotlib takes seconds to start.
        orders["cache"] = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
        self.control.sendall(json.dumps(orders).encode() + b"\n")
        self.scratch, self.lacking = self._reply()
        if self.lacking and sandbox.required:
            self.close()
            raise Refusal(
                f"This system cannot confine students' code ({'; '.join(self.lacking)}). That "
                "takes Linux 5.13 or later with Landlock, and libseccomp, or macOS. Grade there, "
                "or add --no-sandbox to run the code with all of your own rights."
            )

    def of_shells(self, warm: list[str]) -> "Launcher":
        """A second fork server, which is started when it is first needed, and ends with this."""
        self.shells = self.shells or Launcher(self.sandbox, warm=warm)
        return self.shells

    def start(self) -> tuple[int, socket.socket]:
        """A new, confined process: its id, and the channel to it."""
        channel, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(self.control, [b"+"], [far_end.fileno()])
        pid = self._reply()
        if channel.recv(6) != b"ready\n":
            channel.close()
            raise GraderFault(f"a student's process could not be set up (exit code {self.stop()})")
        return pid, channel

    def stop(self) -> int:
        self.control.sendall(b"-")
        return int(self._reply())

    def _reply(self) -> Any:
        if line := self.replies.readline():
            return json.loads(line)
        raise GraderFault("the process that starts students' code has died")

    def close(self) -> None:
        if self.shells:
            self.shells.close()
        self.replies.close()
        self.control.close()
        self.server.wait()
        if self.scratch:  # a fork server that was killed has left it behind
            shutil.rmtree(self.scratch, ignore_errors=True)

    @property
    def is_alive(self) -> bool:
        try:
            self.stop()
        except (GraderFault, OSError):
            return False
        return not self.shells or self.shells.is_alive

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
