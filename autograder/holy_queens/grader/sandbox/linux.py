"""Confinement: Landlock for files, and a seccomp allow-list for everything else."""

import errno
import os
import site
import sys
import sysconfig
import termios
from collections.abc import Iterator
from fcntl import F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_SETFD, F_SETFL
from pathlib import Path
from typing import Any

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


def library_folders() -> list[Path]:
    """Where this Python finds the standard library and installed packages."""
    sites = [*site.getsitepackages(), *site.getsitepackages([sys.base_prefix])]
    sites += [site.getusersitepackages(), sysconfig.get_path("stdlib")]
    sites += [entry for entry in sys.path if Path(entry).name in ("site-packages", "lib-dynload")]
    return list(dict.fromkeys(Path(folder).resolve() for folder in sites))


def readable_parts(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """The largest parts of `path` that hold no secret. Landlock can only allow, not deny."""
    if path in secrets or not os.path.exists(path):
        return
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield path
        return
    for child in path.iterdir():
        # What a link points to is allowed where it stands, or not at all.
        if not child.is_symlink():
            yield from readable_parts(child, inside)


def file_rules(scratch: Path, secrets: list[Path]) -> Any:
    from landlock import FSAccess, Ruleset

    libraries = library_folders()
    hidden = [*secrets, *(folder / "holy_queens" for folder in libraries)]
    hidden = [secret.resolve() for secret in hidden if os.path.exists(secret)]
    roots = [Path(root).resolve() for root in [*SYSTEM, f"{sys.base_prefix}/lib"]] + libraries
    rules = Ruleset()
    for part in {part for root in roots for part in readable_parts(root, hidden)}:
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
