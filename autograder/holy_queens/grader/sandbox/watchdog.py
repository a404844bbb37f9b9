"""Measuring a student's process from outside, while the judge waits for it."""

import contextlib
import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from .limits import LimitHit, Limits

TICK = 0.02
MOST_FILES = 200
# Of a check's time: for work that is a shortcut or an aside, and can be dropped at no cost.
OPTIONAL_SHARE = 1 / 16


class Allowance(NamedTuple):
    cpu: float
    wait: float

    def times(self, share: float) -> "Allowance":
        return Allowance(self.cpu * share, self.wait * share)


def describe_limit(allowed: float, full: float, name: str) -> str:
    share = f"its share, {allowed:.2g} s, of " if allowed < full else ""
    return f"{share}the {name} of {max(allowed, full):g} s"


class Watchdog:
    """Counts CPU time and time asleep. Time spent queueing for a busy machine counts as neither."""

    def __init__(self, pid: int, scratch: str, limits: Limits) -> None:
        self.process, self.scratch, self.limits = psutil.Process(pid), scratch, limits
        self.cpu = self.waited = 0.0
        self.next_look = time.monotonic() + TICK
        self.looks, self.untouched = 0, os.stat(scratch).st_ctime_ns
        self.marks: dict[str, tuple[float, float, Allowance]] = {}
        self.fresh: set[str] = set()
        self.given_bytes = self.given_files = 0  # in the scratch folder, and not held against it

    def allow(self, span: str, allowance: Allowance) -> None:
        """Start a span of work, such as a call or a check. It is measured from the next look."""
        self.marks[span] = (0, 0, allowance)
        self.fresh.add(span)

    def look(self, idle: bool) -> None:
        """`idle` says that the judge has just waited a whole tick in vain."""
        if not idle and time.monotonic() < self.next_look:
            return
        self.next_look, self.looks = time.monotonic() + TICK, self.looks + 1
        with contextlib.suppress(psutil.Error), self.process.oneshot():
            before, self.cpu = self.cpu, sum(self.process.cpu_times()[:2])
            if idle and self.cpu == before and self.process.status() != psutil.STATUS_RUNNING:
                self.waited += TICK
            self._check_time()
            self._check_room()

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

    def _check_room(self) -> None:
        limits = self.limits
        family = self.process.children(recursive=True) if self.looks % 25 == 0 else []
        if self.process.num_threads() + len(family) > limits.processes:
            raise LimitHit(
                "processes", f"went past the limit of {limits.processes:g} processes and threads"
            )
        if self.process.memory_info().rss > limits.memory_mb * 2**20:
            raise LimitHit("memory")
        if self._has_written() and not self._scratch_fits():
            raise LimitHit(
                "disk",
                f"went past the limit of {limits.scratch_mb:g} MB or {MOST_FILES} files on disk",
            )

    def _has_written(self) -> bool:
        """Most code makes no file. A nameless one leaves no trace, so now and then look anyway."""
        return os.stat(self.scratch).st_ctime_ns != self.untouched or self.looks % 4 == 0

    def _scratch_fits(self) -> bool:
        size, count = self._deleted_but_held() - self.given_bytes, -self.given_files
        folders = [self.scratch]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                        if size > self.limits.scratch_mb * 2**20 or count > MOST_FILES:
                            return False
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except FileNotFoundError:
                continue
            except OSError:
                return False  # a folder made so that it cannot be measured
        return size <= self.limits.scratch_mb * 2**20

    def _deleted_but_held(self) -> float:
        """The bytes of deleted files that are still open or mapped, and so still fill the disk."""
        folder, sizes = Path(f"/proc/{self.process.pid}"), dict[int, float]()
        with contextlib.suppress(OSError):
            for line in (folder / "maps").read_text(errors="replace").splitlines():
                if line.endswith("(deleted)") and self.scratch in line:
                    # Its size cannot be seen, so it counts as the largest that a file may be.
                    sizes[int(line.split()[4])] = self.limits.scratch_mb * 2**20
            for descriptor in (folder / "fd").iterdir():
                if stat.S_ISREG((status := descriptor.stat()).st_mode) and not status.st_nlink:
                    sizes[status.st_ino] = status.st_size
        return sum(sizes.values())
