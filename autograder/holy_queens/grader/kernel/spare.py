"""A stopped copy of a student's kernel, which has seen no hidden test and never will.

It saves running the cells above the first hidden test a second time. The student's code could
make any kind of copy, so we check from outside that nothing can pass to it: it holds no descriptor
or folder, shares no memory, takes no signal, and does not run until all other processes are gone.
"""

import contextlib
import os
import re
import secrets
import socket
import stat
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple

import psutil

from holy_queens.grader.kernel.inside.protocol import START_KERNEL
from holy_queens.grader.sandbox.family import children_of, descendants_of
from holy_queens.grader.sandbox.limits import LimitHit

from .launcher import Started
from .process import TO_START, StudentError, StudentProcess

SECONDS_TO_STOP = 5


class Spare:
    def __init__(self, kernel: StudentProcess, process: psutil.Process) -> None:
        self.launcher, self.process = kernel.launcher, process
        self.given, self.switches = self.launcher.scratch.given, process.num_ctx_switches()
        self.listeners = list(map(os.dup, kernel.supervisors))
        self.launcher.spared = process.pid

    def wake(self) -> StudentProcess | None:
        """Gives the copy as a running kernel, in the folder as it was then, if that is safe."""
        launcher = self.launcher
        launcher.fill({})
        launcher.scratch.given = self.given
        try:
            if not holds_nothing(self.process) or self.process.num_ctx_switches() != self.switches:
                return None
        except (psutil.Error, OSError):
            return None
        channel, far_end = socket.socketpair()
        woken = Started(self.process.pid, channel, self.listeners)
        launcher.spared, self.listeners = 0, []
        kernel = StudentProcess(launcher, START_KERNEL, woken)
        with far_end, contextlib.suppress(LimitHit, StudentError):
            for supervisor in kernel.supervisors.values():
                supervisor.far_ends.append(far_end)
            self.process.resume()
            kernel.ask(TO_START, "")
            return kernel
        kernel.stop()
        return None

    def drop(self) -> None:
        """Ends the copy, and any kernel that runs."""
        launcher = self.launcher
        while self.listeners:
            os.close(self.listeners.pop())
        with contextlib.suppress(psutil.Error):  # the fork server may have died
            self.process.kill()
        launcher.stop_running()
        if launcher.spared:
            launcher.spared = 0
            launcher.stop()


class NoSpare(Exception):
    """The kernel ended in the attempt to leave a copy, so it has to start again without one."""


class Holdings(NamedTuple):
    """What a kernel has that a copy could not take along."""

    threads: int
    processes: int
    links: set[str]  # to its pipes, its sockets, and the files that it has deleted or may write


def holdings_of(kernel: StudentProcess) -> Holdings:
    """Looks from outside. An event loop's own descriptor is left out, since it has a socket too."""
    links = set()
    for descriptor in Path(f"/proc/{kernel.pid}/fd").iterdir():
        link, is_writable = os.readlink(descriptor), descriptor.lstat().st_mode & stat.S_IWUSR
        if not link.startswith("anon_inode:") and (is_writable or not os.path.isfile(link)):
            links.add(link)
    threads = psutil.Process(kernel.pid).num_threads()
    return Holdings(threads, len(descendants_of(kernel.launcher.pid)), links)


def holdings_at_the_start(kernel: StudentProcess) -> Holdings | None:
    """Gives None on a system where a copy could not be kept apart from the kernel."""
    launcher = kernel.launcher
    if not (kernel.supervisors and launcher.guards.rulesets and launcher.adopts_orphans):
        return None
    try:
        kernel.ask(TO_START, "")
        return holdings_of(kernel)
    except (psutil.Error, OSError):
        return None
    except (LimitHit, StudentError):
        raise NoSpare from None


def leave_a_spare(kernel: StudentProcess, at_the_start: Holdings) -> Spare | None:
    """Gives None if the notebook has by now something that a copy would lack, or could share."""
    launcher = kernel.launcher
    try:
        if holdings_of(kernel) != at_the_start:
            return None
        descriptors = sorted(map(int, os.listdir(f"/proc/{kernel.pid}/fd")))
        kernel.ask(TO_START, "leave_a_spare", str(launcher.scratch.writable), descriptors)
    except (psutil.Error, OSError):
        return None
    except (LimitHit, StudentError):
        raise NoSpare from None
    others = [process for process in descendants_of(launcher.pid) if process.pid != kernel.pid]
    with contextlib.suppress(psutil.Error, OSError, ValueError):
        [copy] = others
        kernel.keep_away_from(copy.pid)
        stop(copy)
        is_alone = os.getsid(copy.pid) == copy.pid and not children_of(copy.pid)
        if is_alone and holds_nothing(copy) and has_own_memory(copy, kernel):
            return Spare(kernel, copy)
    for process in others:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return None


def stop(copy: psutil.Process) -> None:
    copy.suspend()
    deadline = time.monotonic() + SECONDS_TO_STOP
    while copy.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
        if time.monotonic() > deadline:
            raise psutil.TimeoutExpired(SECONDS_TO_STOP)
        time.sleep(0.0005)


def holds_nothing(copy: psutil.Process) -> bool:
    """True if it is stopped, with no signal waiting, no open file and no working folder."""
    with copy.oneshot():
        is_still = copy.status() == psutil.STATUS_STOPPED and copy.num_threads() == 1
    pending = re.findall(r"(?:Sig|Shd)Pnd:\s*(\w+)", Path(f"/proc/{copy.pid}/status").read_text())
    has_a_signal = any(int(mask, 16) for mask in pending)
    return is_still and not has_a_signal and copy.num_fds() == 0 and copy.cwd() == "/"


def bytes_at(place: int, memory: BinaryIO) -> bytes:
    """Gives none where the process has no page."""
    try:
        return os.pread(memory.fileno(), 16, place)
    except OSError:
        return b""


def has_own_memory(copy: psutil.Process, kernel: StudentProcess) -> bool:
    """True if it maps nothing that the kernel can write to, and does not see the kernel's pages."""
    scratch, private = str(kernel.launcher.scratch.root), []
    for line in Path(f"/proc/{copy.pid}/maps").read_text(errors="replace").splitlines():
        addresses, rights, *_ = line.split()
        if scratch in line or (rights.endswith("s") and line.endswith("(deleted)")):
            return False
        if rights == "rw-p":
            private.append(range(*(int(address, 16) for address in addresses.split("-"))))
    # A process can be made with the very same pages. Then a mark that we put in one shows in both.
    place, mark = secrets.choice(max(private, key=len)[:-16]), secrets.token_bytes(16)
    with (
        open(f"/proc/{copy.pid}/mem", "r+b", buffering=0) as own,
        open(f"/proc/{kernel.pid}/mem", "rb", buffering=0) as kernels,
    ):
        before = os.pread(own.fileno(), 16, place)
        os.pwrite(own.fileno(), mark, place)
        seen = [bytes_at(place, memory) for memory in (kernels, own)]
        os.pwrite(own.fileno(), before, place)
    return seen[0] != mark == seen[1]
