"""What a forked process does to confine itself. The grader has made the rules."""

import contextlib
import ctypes
import os
import pwd
import resource
import signal
import sys
from typing import Any

from .limits import Limits

SET_PDEATHSIG, SET_DUMPABLE, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 1, 4, 36, 38
LANDLOCK_RESTRICT_SELF = 446
SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 8, 32
CHANNEL = b"/dev/grader"  # by which a spare kernel asks the supervisor for its channel
libc = ctypes.CDLL(None, use_errno=True)


class Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def set_option(option: int, value: int) -> bool:
    """Calls prctl. False where the system lacks the option, as an older gVisor lacks subreapers."""
    return sys.platform == "linux" and not libc.prctl(
        option, *map(ctypes.c_ulong, (value, 0, 0, 0))
    )


def take_limits(limits: Limits, user: str) -> None:
    caps = {
        resource.RLIMIT_DATA: limits.memory_mb * 2**20,
        resource.RLIMIT_FSIZE: limits.scratch_mb * 2**20,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_CORE: 0,
    }
    if user:
        caps[resource.RLIMIT_NPROC] = 8 * limits.processes
    for kind, cap in caps.items():
        # macOS refuses some of these. The watchdog covers them too.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (int(cap), int(cap)))
    if user:
        account = pwd.getpwnam(user)
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
        set_option(SET_DUMPABLE, 1)  # or the supervisor could not read its requests
    set_option(SET_PDEATHSIG, signal.SIGKILL)


def confine(guards: dict[str, Any], rulesets: list[int]) -> tuple[bool, list[int]]:
    """Gives whether a seccomp filter is in force, and the supervisor's descriptor if it has one."""
    set_option(SET_NO_NEW_PRIVS, 1)
    for ruleset in rulesets:
        checked(libc.syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0))
        os.close(ruleset)
    if "nono" in guards:
        apply_nono(**guards["nono"])
    if seccomp := guards.get("seccomp"):
        # Linux 5.19 added the second flag. Both fail where another program supervises us already.
        for flags in (NEW_LISTENER | WAIT_KILLABLE, NEW_LISTENER):
            with contextlib.suppress(OSError):
                return True, [load_filter(seccomp["call"], flags, seccomp["supervised"])]
        with contextlib.suppress(OSError):
            load_filter(seccomp["call"], 0, seccomp["unsupervised"])
            return True, []
    return False, []


def load_filter(call: int, flags: int, in_hex: str) -> int:
    instructions = bytes.fromhex(in_hex)
    program = Program(len(instructions) // 8, instructions)
    return checked(libc.syscall(call, SET_MODE_FILTER, flags, ctypes.byref(program)))


def apply_nono(library: str, readable: list[str], writable: list[str]) -> None:
    """Confines this process with nono. `library` is the grader's folder that holds nono."""
    sys.path.append(library)
    import nono_py as nono

    sys.path.pop()
    rules = nono.CapabilitySet()
    modes = ((readable, nono.AccessMode.READ), (writable, nono.AccessMode.READ_WRITE))
    for paths, mode in modes:
        for path in paths:
            (rules.allow_path if os.path.isdir(path) else rules.allow_file)(path, mode)
    rules.block_network()
    nono.apply(rules)
