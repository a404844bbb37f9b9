"""Confinement on Linux: Landlock for files, and a seccomp allow-list for everything else."""

import errno
import os
import termios
from collections.abc import Callable
from fcntl import F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_SETFD, F_SETFL
from pathlib import Path
from typing import Any

from .readable import library_folders, readable_paths

SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"]
SYSTEM += ["/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/nix/store"]
CLONE_THREAD = 0x10000

# Not here: sockets, signals to others, fork, exec, ptrace, links, and changing a file's attributes.
SYSCALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 recvfrom sendto ftruncate
    fsync fdatasync stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise brk futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    restart_syscall nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 sched_yield sched_getaffinity getrusage getrlimit getrandom
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo exit exit_group
""".split()  # noqa: SIM905


def guards(scratch: Path, secrets: list[Path]) -> dict[str, Callable[[], Callable[[], None]]]:
    """By name, what builds each function that a forked process calls to confine itself."""
    return {
        "Landlock": lambda: file_rules(scratch, secrets).apply,
        "seccomp": lambda: syscall_rules().load,
    }


def file_rules(scratch: Path, secrets: list[Path]) -> Any:
    from landlock import FSAccess, Ruleset

    libraries = library_folders()
    rules = Ruleset()
    for part in readable_paths(SYSTEM, secrets):
        rules.allow(part, rules=FSAccess.READ_FILE | (FSAccess.READ_DIR if part.is_dir() else 0))
    rules.allow(*filter(os.path.isdir, libraries), rules=FSAccess.READ_DIR)  # imports list them
    rules.allow("/dev/null", rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
    special = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SYM | FSAccess.MAKE_FIFO
    rules.allow(scratch, rules=FSAccess.all() & ~(special | FSAccess.EXECUTE))
    return rules


def syscall_rules() -> Any:
    import pyseccomp as seccomp

    if seccomp.get_api() < 2:
        raise OSError("this system has no seccomp filters")
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        rules.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*c) for c in conditions))

    for name in SYSCALLS:
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for command in (F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL):
        allow("fcntl", (1, seccomp.EQ, command))
    for command in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", (1, seccomp.EQ, command))
    allow("prlimit64", (2, seccomp.EQ, 0))  # to read a limit, not to set one
    allow("clone", (0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that libc uses clone
    return rules
