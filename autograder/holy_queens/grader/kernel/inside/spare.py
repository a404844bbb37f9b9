"""Leaving a spare copy of a kernel, which can go on later from where the kernel is now.

The copy holds the scratch folder in its memory, and closes every descriptor, so that it shares
nothing with the kernel. The grader checks that from outside, in kernel/spare.py.
"""

import os
import signal
import stat
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.sandbox.confinement import SET_PDEATHSIG, set_option


class Saved(NamedTuple):
    """A file, folder or link of the scratch folder."""

    path: Path
    status: os.stat_result
    content: bytes


class Opened(NamedTuple):
    """What a descriptor stood for."""

    path: str = os.devnull
    flags: int = os.O_RDWR
    offset: int = 0


def fork_a_spare(scratch: str, descriptors: list[int]) -> bool:
    """Gives False in the kernel, once the copy is ready, and True in the copy, once woken."""
    ready, far_end = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of our own threads
        parent = os.fork()
    if parent:
        os.close(far_end)
        os.read(ready, 1)
        os.close(ready)
        os.waitpid(parent, 0)
        return False
    try:
        leave_the_kernel()
        sleep(scratch, descriptors, far_end)
    except BaseException:
        os._exit(1)
    return True


def sleep(scratch: str, descriptors: list[int], last: int) -> None:
    """Closing the descriptor `last` tells the kernel to go on."""
    # A library may have closed some in the fork, as matplotlib does its fonts.
    opened = {d: opened_as(d) for d in descriptors if os.path.islink(f"/proc/self/fd/{d}")}
    working = os.getcwd()
    saved = list(saved_in(Path(scratch)))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
    os.chdir("/")
    os.closerange(0, last)
    os.closerange(last + 1, max(descriptors) + 3)
    os.close(last)
    signal.sigwait([signal.SIGCONT])
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    restore(saved)
    os.chdir(working)
    for descriptor, (path, flags, offset) in sorted(opened.items()):
        if (new := os.open(path, flags)) != descriptor:
            os.dup2(new, descriptor, inheritable=False)
            os.close(new)
        os.set_inheritable(descriptor, descriptor <= 2)
        os.lseek(descriptor, offset, os.SEEK_SET)


def leave_the_kernel() -> None:
    """Goes on as a child of the fork server, so that the notebook meets no child of ours."""
    parent = os.getpid()
    if os.fork():
        os._exit(0)
    os.setsid()
    while os.getppid() == parent:
        time.sleep(0.0005)
    set_option(SET_PDEATHSIG, signal.SIGKILL)


def opened_as(descriptor: int) -> Opened:
    """A file is only being read. A pipe of ours is made anew, so its number just stays taken."""
    if not os.path.isfile(path := os.readlink(f"/proc/self/fd/{descriptor}")):
        return Opened()
    return Opened(path, os.O_RDONLY, os.lseek(descriptor, 0, os.SEEK_CUR))


def saved_in(folder: Path) -> Iterator[Saved]:
    """Gives each folder before what is in it."""
    for path in folder.iterdir():
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            yield Saved(path, status, b"")
            yield from saved_in(path)
        elif stat.S_ISLNK(status.st_mode):
            yield Saved(path, status, os.readlink(bytes(path)))
        elif stat.S_ISREG(status.st_mode):
            yield Saved(path, status, path.read_bytes())
        else:
            raise OSError(f"{path} is no ordinary file")


def restore(saved: list[Saved]) -> None:
    for path, status, content in saved:
        if stat.S_ISDIR(status.st_mode):
            path.mkdir(exist_ok=True)
        elif stat.S_ISLNK(status.st_mode):
            os.symlink(content, path)
        else:
            path.write_bytes(content)
    for path, status, _ in reversed(saved):
        if not stat.S_ISLNK(status.st_mode):
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
            path.chmod(status.st_mode)
