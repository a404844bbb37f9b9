"""Choosing the guards that this system has, and saying which it lacks."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from holy_queens.grader.errors import Refusal

from . import linux, macos
from .readable_paths import Environment, readable_paths
from .scratch import Scratch
from .settings import Sandbox

REMEDIES = {
    "Landlock": (
        "Landlock takes Linux 5.13 or later, or RHEL 9.6 or later, with it switched on. gVisor and "
        "WSL 1 have none."
    ),
    "seccomp": "Install libseccomp, such as Debian's libseccomp2, on a Linux that has seccomp.",
    "nono": "Install holy-queens again, with the nono-py that it asks for.",
}
WITHOUT = {
    "Landlock": "Only its user's rights kept students' code from files.",
    "seccomp": "Students' code could use the network.",
    "nono": "Students' code ran with all of your rights.",
}
UNSUPERVISED = (
    "This system does not let us supervise students' processes (with seccomp's notifications), so "
    "their code could not start programs or processes, or set a file's mode. Anyone who lost "
    "points after that is flagged. In WSL 2, the cause is networkingMode=mirrored in .wslconfig: "
    "take that out. Elsewhere, install libseccomp 2.5 or later, and grade outside any other "
    "sandbox."
)
LEFT_TO_ITS_USER = (
    "This system does not let us supervise students' processes, so only their user's rights limit "
    "their signals, modes and local sockets. If it has Landlock, multiprocessing is refused."
)
NO_SUBREAPER = (
    "This system has no PR_SET_CHILD_SUBREAPER, so a process whose parent has ended is not held to "
    "the limits until the run stops. A newer Linux or gVisor has it."
)


class Guards:
    """The rules that each student's process takes on."""

    def __init__(
        self, sandbox: Sandbox, environment: Environment, scratch: Scratch, adopts_orphans: bool
    ) -> None:
        self.sandbox = sandbox
        self.rules: dict[str, object] = {}  # as `confinement.confine` takes them
        self.rulesets: list[int] = []  # Landlock's descriptors
        self.notes: dict[str, str] = {}  # for the instructor, by the guard that is missing
        if not sandbox.confine:
            return
        is_mac, writable = sandbox.platform == "darwin", [scratch.writable]
        others: list[str | Path] = [*(macos.SYSTEM if is_mac else linux.SYSTEM)]
        others += [*sandbox.limits.read, *sandbox.interpreter.own_files]
        readable = readable_paths(environment, others, sandbox.secrets)
        if is_mac:
            with self.needing("nono"):
                self.rules["nono"] = macos.nono_rules(readable, writable)
            return
        if not adopts_orphans:
            self.notes["subreaper"] = NO_SUBREAPER
        with self.needing("seccomp"):
            self.rules["seccomp"] = linux.syscall_rules(bool(sandbox.user))
        with self.needing("Landlock"):
            self.rulesets.append(linux.file_rules(readable, environment.libraries, writable))

    @contextlib.contextmanager
    def needing(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            code = getattr(error, "errno", None)
            self.do_without(name, os.strerror(code) if code else str(error).partition("\n")[0])

    def do_without(self, name: str, cause: str) -> None:
        if self.sandbox.required:
            raise Refusal(
                f"This system cannot confine students' code ({name}: {cause}). {REMEDIES[name]} "
                "Grade on such a system, or add --no-sandbox to run the code with all of your "
                "own rights."
            )
        self.notes[name] = f"This system has no {name} ({cause}). {WITHOUT[name]} {REMEDIES[name]}"

    def take_note(self, has_filter: bool, is_supervised: bool) -> None:
        """Notes what a confined process found. Only it can tell if the filter is accepted."""
        if "seccomp" in self.rules and not has_filter:
            self.do_without("seccomp", "it refuses our filter")
        elif has_filter and not is_supervised:
            self.notes["supervisor"] = LEFT_TO_ITS_USER if self.sandbox.user else UNSUPERVISED

    @property
    def refuses_programs(self) -> bool:
        """True if students' code cannot start a program here. On macOS, that is not known."""
        return ("supervisor" in self.notes and not self.sandbox.user) or "nono" in self.rules
