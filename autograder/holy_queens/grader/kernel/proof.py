"""Before anything is graded, the sandbox shows that it holds.

A confined process tries to read, write and connect. Its only targets are files and a loopback port
that we have just made for it.
"""

import select
import socket
import tempfile
from pathlib import Path

from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.inside.protocol import START_KERNEL
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.watchdog import Allowance

from .launcher import GraderFault, Launcher
from .process import StudentError, StudentProcess

ALLOWANCE = Allowance(20, 20)
NEEDED = {
    "import a library": "import wave, zmq.decorators",  # two that are not yet loaded
    "write in its scratch folder": "open('proof', 'w').close()",
}


def prove(launcher: Launcher, course_folder: Path) -> None:
    """The course's folder is tried too, since it may be on a disk that the sandbox cannot guard."""
    try:
        faults = find_faults(launcher, course_folder)
    except (GraderFault, LimitHit, StudentError) as error:
        faults = [f"failed: {error}"]
    if faults:
        raise Refusal(
            "The sandbox did not pass its test, so nothing was graded: a confined process "
            f"{faults[0]}. In WSL, keep Python's environment and the course in the Linux home "
            "folder, and not under /mnt/c. Otherwise grade on another Linux, or add "
            "--no-sandbox to run students' code with all of your own rights."
        )


def find_faults(launcher: Launcher, course_folder: Path) -> list[str]:
    faults, process = [], StudentProcess(launcher, START_KERNEL)
    try:
        for act, code in NEEDED.items():
            if error := error_of(process, code):
                faults.append(f"could not {act} ({error})")
        for parent in (None, course_folder):
            with tempfile.TemporaryDirectory(dir=parent) as folder:
                (secret := Path(folder, "secret")).write_text("proof")
                if not error_of(process, f"open({str(secret)!r}).read()"):
                    faults.append(f"could read a file in {secret.parents[1]}")
                error_of(process, f"open({str(secret)!r}, 'a').write('more')")
                error_of(process, f"open({f'{secret}2'!r}, 'w').close()")
                if secret.read_text() != "proof" or Path(f"{secret}2").exists():
                    faults.append(f"could write a file in {secret.parents[1]}")
        with socket.create_server(("127.0.0.1", 0)) as server:
            error = error_of(
                process, f"import socket; socket.socket().connect({server.getsockname()})"
            )
            if not error or select.select([server], [], [], 0)[0]:
                faults.append("could open a network connection")
    finally:
        process.stop()
    return faults


def error_of(process: StudentProcess, code: str) -> str:
    return str(process.ask(ALLOWANCE, "error_in", code))
