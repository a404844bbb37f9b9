"""Measuring a student's whole tree of processes from outside, while the grader waits for it."""

import contextlib
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from .family import descendants_of
from .limits import LimitHit
from .scratch import SMALLEST_FILE, Scratch, size_of
from .settings import Sandbox

TICK = 0.04
LOOKS_FOR_A_CENSUS = 3  # after which the processes are listed anew, and the files measured
SHARED = "/dev/zero"  # Linux's name for shared memory that has no file
KERNELS_THREADS = 6  # ipykernel's own
# Of a check's time: for work that is a shortcut or an aside, and can be dropped at no cost.
OPTIONAL_SHARE = 1 / 16


class Allowance(NamedTuple):
    cpu: float
    wait: float

    def times(self, share: float) -> "Allowance":
        return Allowance(self.cpu * share, self.wait * share)


class Usage(NamedTuple):
    """What one process has used."""

    cpu: float
    childrens_cpu: float  # of those that have ended
    is_running: bool
    threads: int
    memory: int


def usage_of(process: psutil.Process) -> Usage:
    with process.oneshot():
        times, is_running = process.cpu_times(), process.status() == psutil.STATUS_RUNNING
        threads, memory = process.num_threads(), process.memory_info().rss
    return Usage(sum(times[:2]), sum(times[2:4]), is_running, threads, memory)


def deleted_mappings_of(process: psutil.Process) -> list[str]:
    """Gives the lines of its memory map that are about a deleted file, or about shared memory."""
    try:
        text = Path(f"/proc/{process.pid}/maps").read_text(errors="replace")
    except OSError:
        return []
    return [line for line in text.splitlines() if line.endswith("(deleted)")]


def shared_memory_in(mappings: list[str]) -> Iterator[tuple[int, int]]:
    """Gives the inode and size of each piece. It stays filled after its writer has ended."""
    for line in mappings:
        if line.endswith(f" {SHARED} (deleted)"):
            addresses, _, offset, _, inode, *_ = line.split()
            start, end = (int(address, 16) for address in addresses.split("-"))
            yield int(inode), int(offset, 16) + end - start


def own_memory_of(process: psutil.Process) -> int:
    """Adds up its share of each page that it uses, without shared memory."""
    try:
        if not psutil.LINUX:
            return int(process.memory_full_info().uss)
        parts = process.memory_maps(grouped=False)
        return sum(p.pss for p in parts if not (p.path.startswith(SHARED) and "s" in p.perms))
    except psutil.AccessDenied:
        return int(process.memory_info().rss)


def describe_limit(allowed: float, full: float, name: str) -> str:
    share = f"its share, {allowed:.2g} s, of " if allowed < full else ""
    return f"{share}the {name} of {max(allowed, full):g} s"


class Watchdog:
    """Counts CPU time and time asleep. Time spent queueing for a busy machine counts as neither."""

    def __init__(self, pid: int, server: int, sandbox: Sandbox, scratch: Scratch) -> None:
        """`server` is the fork server, whose descendants are the student's processes."""
        self.limits, self.deadline = sandbox.limits, sandbox.deadline
        self.scratch, self.given = scratch.root, scratch.given
        self.server, self.family = server, [psutil.Process(pid)]
        self.spared = 0  # a spare kernel, which is stopped, and counts against no limit
        self.seen = set(self.family)  # each process that has been in the family
        self.cpu_of: dict[psutil.Process, float] = {}
        self.cpu = self.waited = 0.0
        self.mappings: dict[psutil.Process, list[str]] = {}  # as the last census found them
        self.shared: dict[int, int] = {}  # the size of each piece of shared memory, by its inode
        self.supervising = 0.0  # our CPU time for its system calls, which counts as its own
        self.next_look, self.looks = time.monotonic() + TICK, 0
        self.marks: dict[str, tuple[float, float, Allowance]] = {}
        self.fresh: set[str] = set()

    def allow(self, span: str, allowance: Allowance) -> None:
        """Start a span of work, such as a call or a check. It is measured from the next look."""
        self.marks[span] = (0, 0, allowance)
        self.fresh.add(span)

    def spare(self, pid: int) -> None:
        self.spared, self.family = pid, [p for p in self.family if p.pid != pid]

    def count_fork(self) -> None:
        self._list_family()
        self._check_tasks(len(self.family))

    def look(self, is_waited_for: bool) -> None:
        if time.monotonic() < self.next_look:
            return
        if time.monotonic() > self.deadline:
            raise LimitHit("deadline", "was stopped, because the whole run had no time left")
        self.looks += 1
        is_census = self.looks % LOOKS_FOR_A_CENSUS == 0
        if is_census:
            self._list_family()
            self._read_mappings()
        usages = {}
        for process in self.family:
            with contextlib.suppress(psutil.Error):
                usages[process] = usage_of(process)
        self._count_time(usages, is_waited_for)
        self._check_time()
        self._check_tasks(sum(usage.threads for usage in usages.values()) - KERNELS_THREADS)
        self._check_memory(sum(usage.memory for usage in usages.values()))
        if is_census:
            self._check_disk()
        self.next_look = time.monotonic() + TICK

    def _list_family(self) -> None:
        self.family = [p for p in descendants_of(self.server) if p.pid != self.spared]
        self.seen.update(self.family)

    def _read_mappings(self) -> None:
        self.mappings = {process: deleted_mappings_of(process) for process in self.family}
        pieces = sorted(piece for own in self.mappings.values() for piece in shared_memory_in(own))
        # Unmapping a part of one frees nothing, so each keeps the largest size that it has had.
        self.shared = {inode: max(size, self.shared.get(inode, 0)) for inode, size in pieces}

    def _count_time(self, usages: dict[psutil.Process, Usage], is_waited_for: bool) -> None:
        """A process may end unseen, or without a parent that takes on its time."""
        self.cpu_of |= {process: usage.cpu for process, usage in usages.items()}
        with_ended = sum(usage.cpu + usage.childrens_cpu for usage in usages.values())
        total = max(with_ended, sum(self.cpu_of.values())) + self.supervising
        gained, self.cpu = max(0, total - self.cpu), max(total, self.cpu)
        is_running = any(usage.is_running for usage in usages.values())
        if is_waited_for and not is_running:
            self.waited += max(0, TICK - gained)

    def _check_time(self) -> None:
        for span in self.fresh:
            self.marks[span] = (self.cpu, self.waited, self.marks[span][2])
        self.fresh.clear()
        for cpu, waited, allowance in self.marks.values():
            if self.cpu - cpu > allowance.cpu:
                limit = describe_limit(allowance.cpu, self.limits.cpu_seconds, "limit")
                raise LimitHit("cpu", f"did not finish within {limit} of CPU time")
            if self.waited - waited > allowance.wait:
                limit = describe_limit(allowance.wait, self.limits.wait_seconds, "wall time limit")
                raise LimitHit("wait", f"slept or waited past {limit}")

    def _check_tasks(self, count: int) -> None:
        if count > (most := self.limits.processes):
            raise LimitHit("processes", f"went past the limit of {most:g} processes and threads")

    def _check_memory(self, resident: int) -> None:
        """Forks share most of their pages. It is slow to count each once, so that comes second."""
        most, own = self.limits.memory_mb * 2**20, sum(self.shared.values())
        for process in self.family if resident + own > most else []:
            with contextlib.suppress(psutil.NoSuchProcess):
                own += own_memory_of(process)
        if own > most:
            raise LimitHit("memory")

    def _check_disk(self) -> None:
        most = self.limits.scratch_mb * 2**20 + self.given
        found = [pair for process in self.family for pair in self._held_by(process)]
        held = dict(sorted(found, reverse=True))  # of two sizes, the smaller is no estimate
        if size_of(self.scratch, most) + sum(held.values()) > most:
            raise LimitHit("disk", f"went past the limit of {self.limits.scratch_mb:g} MB on disk")

    def _held_by(self, process: psutil.Process) -> list[tuple[int, float]]:
        """Lists deleted files that are still open or mapped, and so still fill the disk."""
        folder, sizes = Path(f"/proc/{process.pid}"), list[tuple[int, float]]()
        with contextlib.suppress(OSError, psutil.Error):
            for line in self.mappings[process]:
                if str(self.scratch) in line:
                    # Its size cannot be seen, so it counts as the largest that a file may be.
                    is_lock = "/shm/sem." in line  # of multiprocessing, which makes many
                    size = SMALLEST_FILE if is_lock else self.limits.scratch_mb * 2**20
                    sizes.append((int(line.split()[4]), size))
            for descriptor in (folder / "fd").iterdir():
                with contextlib.suppress(FileNotFoundError):  # it has just been closed
                    if stat.S_ISREG((status := descriptor.stat()).st_mode) and not status.st_nlink:
                        sizes.append((status.st_ino, status.st_size))
            if process.memory_info().vms:  # or else it has ended meanwhile
                return sizes
        return []
