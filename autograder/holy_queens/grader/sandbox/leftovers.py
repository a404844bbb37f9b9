"""Removing what a student's run leaves behind, where the fork server cannot."""

import contextlib
import os
import pwd
import signal
import subprocess
from collections.abc import Callable, Iterable

import psutil

MOST_ROUNDS = 100  # of killing; each takes whole groups, so no fork can keep ahead
OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def kill_sessions(seen: Iterable[psutil.Process]) -> None:
    """Kills all that is in a session which one of these processes began, alive or not."""
    # If another process has its number by now, then its session has ended.
    sessions = {p.pid for p in seen if p.is_running() or not psutil.pid_exists(p.pid)}
    kill_all(lambda process: os.getsid(process.pid) in sessions)


def kill_those_of(user: str, since: float) -> None:
    """Kills each process that this user has started since that time."""
    uid = pwd.getpwnam(user).pw_uid
    kill_all(lambda process: process.uids().real == uid and process.create_time() >= since)


def kill_all(is_left_over: Callable[[psutil.Process], bool]) -> None:
    for _ in range(MOST_ROUNDS):
        group_of = {}
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if is_left_over(process) and process.status() != psutil.STATUS_ZOMBIE:
                    group_of[pid] = os.getpgid(pid)
        if not group_of:
            return
        for pid, group in group_of.items():
            is_anothers = group not in group_of and psutil.pid_exists(group)  # by its leader
            with contextlib.suppress(OSError):
                os.kill(pid if is_anothers else -group, signal.SIGKILL)


def remove_files_of(user: str, since: float) -> None:
    """Clears folders like /tmp, where a run without Landlock could leave a hidden test."""
    folders = filter(os.path.isdir, OPEN_TO_ALL)
    theirs = ["-user", user, "-newerct", f"@{since:.0f}"]
    removal = ["-prune", "-exec", "rm", "-rf", "{}", "+"]
    closed = ["!", "-perm", "-o=w", "-prune"]  # they can have made nothing in such a folder
    line = ["find", *folders, *theirs, *removal, "-o", *closed]
    subprocess.run(line, stderr=subprocess.DEVNULL, check=False)
