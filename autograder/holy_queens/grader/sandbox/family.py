"""Listing the processes below one. The fork server uses this too."""

import contextlib
import os
from pathlib import Path

import psutil

LISTS_CHILDREN = os.path.exists(f"/proc/{os.getpid()}/task/{os.getpid()}/children")


def children_of(pid: int) -> list[int]:
    """Most Linuxes list them. Elsewhere psutil has to read about every process of the machine."""
    children: list[int] = []
    with contextlib.suppress(OSError, psutil.Error):  # it has ended
        if not LISTS_CHILDREN:
            return [child.pid for child in psutil.Process(pid).children()]
        for thread in os.listdir(f"/proc/{pid}/task"):
            with contextlib.suppress(OSError):
                children += map(
                    int, Path(f"/proc/{pid}/task/{thread}/children").read_bytes().split()
                )
    return children


def descendants_of(pid: int) -> list[psutil.Process]:
    if not LISTS_CHILDREN:
        return psutil.Process(pid).children(recursive=True)
    found, waiting = [], children_of(pid)
    for child in waiting:
        with contextlib.suppress(psutil.Error):
            found.append(psutil.Process(child))
            waiting += children_of(child)
    return found
