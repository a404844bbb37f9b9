"""The rules on Linux: Landlock for files, and a seccomp allow-list for everything else."""

import errno
import fcntl
import mimetypes
import os
import signal
import socket
import tempfile
import termios
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .confinement import SET_PDEATHSIG
from .supervisor import HANDLERS, HARMLESS, RENAMES, landlock_can_move_files

SYSTEM = """
    /bin /lib /lib64 /nix/store /dev/random /dev/urandom /dev/zero /etc/alternatives /etc/fonts
    /etc/group /etc/ld.so.cache /etc/localtime /etc/matplotlibrc /etc/nsswitch.conf /etc/os-release
    /etc/passwd /etc/ssl/certs /etc/timezone /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup /var/cache/fontconfig
""".split()  # noqa: SIM905
SYSTEM += map(str, mimetypes.knownfiles)
DEVICES = ("/dev/null", "/dev/ptmx", "/dev/tty")  # the last two give only terminals of its own

# Not here: ptrace, mounts, owners, raising a limit, and memory that no process holds.
SYSCALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 ftruncate flock
    fsync fdatasync fadvise64 sendfile copy_file_range pipe pipe2 creat umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir symlink symlinkat
    mknod mknodat recvfrom sendto recvmsg sendmsg listen accept accept4 shutdown getsockname
    getpeername getsockopt setsockopt
    mmap munmap mremap mprotect madvise msync brk futex rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    alarm setitimer getitimer pause timer_create timer_settime timer_delete
    restart_syscall nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sched_yield sched_getaffinity sched_getparam sched_getscheduler
    getcpu getpriority getrusage getrlimit getrandom
    execve wait4 waitid getsid getpgid getpgrp arch_prctl set_tid_address
    getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups uname sysinfo
    exit exit_group
""".split()  # noqa: SIM905
# An older libseccomp lacks these names. Calls so new have one number on all architectures.
NUMBERS = {
    "pidfd_open": 434,
    "clone3": 435,
    "close_range": 436,
    "openat2": 437,
    "faccessat2": 439,
    "fchmodat2": 452,
}
# Programs do without these, if they are told that the system has none.
ABSENT = {
    errno.ENOSYS: "clone3 openat2 fchmodat2 pidfd_open memfd_create",
    errno.ENOTSUP: "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr fallocate",
}
FCNTLS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"
IOCTLS = """
    FIOCLEX FIONCLEX FIONBIO FIONREAD TCGETS TCSETS TCSETSW TCSETSF TIOCGWINSZ TIOCSWINSZ TIOCSCTTY
    TIOCGPGRP
"""
# TCGETS2, and the two that name and unlock a new terminal. Python has no names for them.
MORE_IOCTLS = (0x802C542A, 0x80045430, 0x40045431)
CLONE_THREAD, CLONE_NAMESPACES = 0x10000, 0x7E020000
PR_SET_NAME, LOW_HALF = 15, 0xFFFFFFFF


def file_rules(readable: Iterable[Path], listed: Iterable[Path], writable: Iterable[Path]) -> int:
    """Gives the descriptor of a Landlock ruleset."""
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    for path in readable:
        listing = FSAccess.READ_DIR if path.is_dir() else 0
        rules.allow(path, rules=FSAccess.READ_FILE | FSAccess.EXECUTE | listing)
    rules.allow(*listed, rules=FSAccess.READ_DIR)
    rules.allow(*filter(os.path.exists, DEVICES), rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
    rules.allow(*writable, rules=FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK))
    return int(rules._fd)


def syscall_rules(has_own_user: bool) -> dict[str, object]:
    """Gives two filters. One asks the supervisor about some calls, and the other does without it.

    That one refuses those calls, unless the code runs as a user who owns nothing else.
    """
    import pyseccomp as seccomp

    if seccomp.get_api() < 2:
        raise OSError("this system has no seccomp filters")
    can_notify = seccomp.get_api() >= 5
    return {
        "call": seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp"),
        "supervised": as_program(syscall_filter(seccomp.NOTIFY)) if can_notify else "",
        "unsupervised": as_program(syscall_filter(seccomp.ALLOW if has_own_user else None)),
    }


def syscall_filter(when_unsure: int | None) -> Any:
    """Makes a filter. `when_unsure` is for calls that only a supervisor can judge. None refuses."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    forking = seccomp.ALLOW if when_unsure else None

    def add(action: int | None, name: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is an argument's place, a mask, and the value under that mask."""
        if action is not None:
            arguments = (seccomp.Arg(i, seccomp.MASKED_EQ, *test) for i, *test in conditions)
            rules.add_rule(action, NUMBERS.get(name, name), *arguments)

    for name in SYSCALLS:
        add(seccomp.ALLOW, name)
    for name in ("fork", "vfork"):
        add(forking, name)
    for code, names in ABSENT.items():
        for name in names.split():
            add(seccomp.ERRNO(code), name)
    add(seccomp.ERRNO(0), "sched_setscheduler")  # ZeroMQ sets what it has, and aborts if it cannot
    unasked = RENAMES if landlock_can_move_files() else ()
    for name in unasked:
        add(seccomp.ALLOW, name)
    for name in HANDLERS.keys() - {"open", "openat", *unasked}:
        add(when_unsure or (seccomp.ALLOW if name in HARMLESS else None), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        add(when_unsure or seccomp.ALLOW, name, (flags, os.O_TRUNC, 0))
        add(when_unsure or seccomp.ALLOW, name, (flags, os.O_ACCMODE, os.O_WRONLY))
        add(when_unsure or seccomp.ALLOW, name, (flags, os.O_ACCMODE, os.O_RDWR))
    for command in FCNTLS.split():
        add(seccomp.ALLOW, "fcntl", (1, LOW_HALF, getattr(fcntl, f"F_{command}")))
    for request in (*(getattr(termios, name) for name in IOCTLS.split()), *MORE_IOCTLS):
        add(seccomp.ALLOW, "ioctl", (1, LOW_HALF, request))
    for name in ("socket", "socketpair"):  # a datagram could be sent anywhere without a `connect`
        add(seccomp.ALLOW, name, (0, LOW_HALF, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    add(seccomp.ALLOW, "prctl", (0, LOW_HALF, PR_SET_NAME))
    add(seccomp.ALLOW, "prctl", (0, LOW_HALF, SET_PDEATHSIG), (1, 2**64 - 1, signal.SIGKILL))
    add(seccomp.ALLOW, "prlimit64", (2, 2**64 - 1, 0))  # to read a limit, not to set one
    add(seccomp.ALLOW, "clone", (0, CLONE_THREAD | CLONE_NAMESPACES, CLONE_THREAD))
    add(forking, "clone", (0, CLONE_THREAD | CLONE_NAMESPACES, 0))
    return rules


def as_program(rules: Any) -> str:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read().hex()
