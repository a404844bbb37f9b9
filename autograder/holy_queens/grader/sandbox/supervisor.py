"""Answering the system calls that Landlock cannot judge. The seccomp filter hands them to us.

A process can change its memory while we read it. So a call goes on only if its numbers decide, or
if Landlock judges it afterwards. Any other we make ourselves, on a file that we hold open.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import pwd
import re
import socket
import struct
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import psutil

from .confinement import CHANNEL, checked, libc
from .scratch import Scratch

REQUEST = struct.Struct("QIIiIQ6Q")  # id, thread, flags, call, architecture, address, arguments
RECEIVE, SEND, ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
GO_ON, AT_THAT_NUMBER = 1, 1
HERE, NO_FOLLOW = -100, 0x100  # AT_FDCWD and AT_SYMLINK_NOFOLLOW
SHARED_MEMORY = re.compile(rb"/dev/shm/((?!\.\.?\Z)[^/]+)")
TERMINAL = re.compile(rb"/dev/pts/(\d+)")
ABOUT_A_PROCESS = re.compile(rb"/proc/(self|\d+)/(stat|statm|status|cmdline|cgroup|maps)")


def refusal() -> OSError:
    return PermissionError(errno.EPERM, "refused")


def signed(argument: int) -> int:
    return ctypes.c_int(argument).value


class Request:
    """One system call of one thread. A method gives its result, or None to let it go on."""

    def __init__(self, supervisor: "Supervisor", number: int, thread: int) -> None:
        self.supervisor, self.number, self.thread = supervisor, number, thread
        self.writable = supervisor.scratch.writable
        self.shared_memory = os.fsencode(supervisor.scratch.shared_memory) + b"/"

    def read(self, address: int, size: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)

    def text(self, address: int) -> bytes:
        """Reads a string from the thread's memory. It is empty if it cannot be read."""
        try:
            return self.read(address, 4096).partition(b"\0")[0]
        except (OSError, OverflowError):
            return b""

    def hand_over(self, descriptor: int, flags: int, at: int | None = None) -> int:
        place = (0, descriptor, 0) if at is None else (AT_THAT_NUMBER, descriptor, at)
        order = bytearray(struct.pack("QIIII", self.number, *place, flags & os.O_CLOEXEC))
        try:
            return int(fcntl.ioctl(self.supervisor.listener, ADD_DESCRIPTOR, order))
        finally:
            os.close(descriptor)

    @contextlib.contextmanager
    def in_scratch(self, folder: int, path: bytes, flags: int = 0) -> Iterator[bytes]:
        """Holds that file open, and gives a name that stays its own. It refuses any outside."""
        process = b"/proc/%d/" % self.thread
        start = process + (b"cwd" if signed(folder) == HERE else b"fd/%d" % signed(folder))
        path = re.sub(b"^/proc/self/", process, os.path.join(start, path) if path else start)
        held = os.open(path, os.O_PATH | (os.O_NOFOLLOW if flags & NO_FOLLOW else 0))
        try:
            name = b"/proc/self/fd/%d" % held
            if self.supervisor.scratch.root not in Path(os.fsdecode(os.readlink(name))).parents:
                raise refusal()
            yield name
        finally:
            os.close(held)

    @contextlib.contextmanager
    def entry_in_scratch(self, folder: int, path_at: int) -> Iterator[bytes]:
        """Likewise for a name that need not exist, in a folder that the process may write to."""
        parent, name = os.path.split(self.path_or_none(path_at).rstrip(b"/"))
        with self.in_scratch(folder, parent) as held:
            if not Path(os.fsdecode(os.readlink(held))).is_relative_to(self.writable):
                raise refusal()
            yield os.path.join(held, name)

    def open(self, path_at: int, flags: int, mode: int) -> int | None:
        path, flags = self.text(path_at), signed(flags)
        if path == CHANNEL and self.supervisor.far_ends:
            opened = self.supervisor.far_ends.pop().detach()
        elif found := SHARED_MEMORY.fullmatch(path):
            opened = os.open(self.shared_memory + found[1], flags, mode & 0o777)
        elif (found := TERMINAL.fullmatch(path)) and self.has_terminal(found[1]):
            opened = os.open(path, os.O_RDWR | os.O_NOCTTY)
        elif found := ABOUT_A_PROCESS.fullmatch(path):
            pid = self.thread if found[1] == b"self" else int(found[1])
            if not self.supervisor.is_ours(pid):
                return None
            opened = os.open(b"/proc/%d/%s" % (pid, found[2]), os.O_RDONLY)
        else:
            return None
        return self.hand_over(opened, flags)

    def has_terminal(self, number: bytes) -> bool:
        """True if it holds the other end, as after it has made that terminal for a `!` command."""
        descriptions = Path(f"/proc/{self.thread}/fdinfo").iterdir()
        return any(b"\ntty-index:\t%s\n" % number in path.read_bytes() for path in descriptions)

    def link(self, folder: int, path_at: int, new_folder: int, new_path_at: int) -> int | None:
        old, new = (SHARED_MEMORY.fullmatch(self.text(at)) for at in (path_at, new_path_at))
        if old and new:
            os.link(self.shared_memory + old[1], self.shared_memory + new[1])
            return 0
        if landlock_can_move_files():
            return None
        link = partial(os.link, follow_symlinks=False)
        return self.move(link, folder, path_at, new_folder, new_path_at)

    def rename(self, *places: int, flags: int = 0) -> int:
        """It comes here only where Landlock cannot judge it."""
        if flags & 0xFFFFFFFF:  # programs then fall back on a plain rename
            raise OSError(errno.EINVAL, "not supported")
        return self.move(os.rename, *places)

    def move(self, act: Callable[[bytes, bytes], None], *places: int) -> int:
        """`places` are a folder and a path's address, for the old name and then for the new."""
        with self.entry_in_scratch(*places[:2]) as old, self.entry_in_scratch(*places[2:]) as new:
            act(old, new)
        return 0

    def unlink(self, path_at: int) -> int | None:
        if not (found := SHARED_MEMORY.fullmatch(self.text(path_at))):
            return None
        os.unlink(self.shared_memory + found[1])
        return 0

    def path_or_none(self, address: int) -> bytes:
        """A null address stands for the file that a descriptor names."""
        path = self.text(address) if address else b""
        if address and not path:
            raise refusal()
        return path

    def chmod(self, folder: int, path_at: int, mode: int) -> int:
        with self.in_scratch(folder, self.path_or_none(path_at)) as file:
            os.chmod(file, mode & 0o777)
        return 0

    def truncate(self, path_at: int, length: int) -> int:
        with self.in_scratch(HERE, self.path_or_none(path_at)) as file:
            os.truncate(file, min(length, 2**40))
        return 0

    def set_times(self, folder: int, path_at: int, times_at: int, flags: int) -> int:
        times = self.read(times_at, 32).ljust(32, b"\0") if times_at else None
        with self.in_scratch(folder, self.path_or_none(path_at), flags) as file:
            return checked(libc.utimensat(HERE, file, times, 0))

    def socket_file(self, address_at: int, length: int) -> bytes:
        path = self.read(address_at, min(length, 110))[2:].partition(b"\0")[0]
        if not path:  # an abstract socket, which all of the machine can see
            raise refusal()
        return path

    def bind(self, address_at: int, length: int) -> None:
        self.socket_file(address_at, length)

    def connect(self, descriptor: int, address_at: int, length: int) -> int:
        """A socket that we have connected takes the place of its own."""
        with (
            self.in_scratch(HERE, self.socket_file(address_at, length)) as file,
            socket.socket(socket.AF_UNIX) as connected,
        ):
            connected.setblocking(False)
            connected.connect(file)
            connected.setblocking(True)
            self.hand_over(connected.detach(), os.O_CLOEXEC, signed(descriptor))
        return 0

    def signal(self, target: int) -> None:
        """0 is its own group, and a number below -1 another."""
        if (pid := signed(target)) and (pid == -1 or not self.supervisor.is_ours(abs(pid))):
            if pid != -1 and not psutil.pid_exists(abs(pid)):
                raise ProcessLookupError(errno.ESRCH, "gone")
            raise refusal()

    def begin_session(self) -> None:
        """The watchdog is to see its leader, by whose number the session can be killed."""
        self.supervisor.on_a_fork()

    def start(self) -> None:
        """A new process waits here, so a burst of forks is counted before it can multiply.

        The fork itself cannot wait for us: a signal would fail it, and shells do not try again.
        """
        if not os.path.exists(f"/proc/{self.supervisor.kernel}/task/{self.thread}"):
            self.supervisor.on_a_fork()


# By the name of each system call: a function of the request and the call's six arguments.
HANDLERS: dict[str, Callable[[Request, list[int]], int | None]] = {
    "open": lambda request, given: request.open(*given[:3]),
    "openat": lambda request, given: request.open(*given[1:4]),
    "link": lambda request, given: request.link(HERE, given[0], HERE, given[1]),
    "linkat": lambda request, given: request.link(*given[:4]),
    "rename": lambda request, given: request.rename(HERE, given[0], HERE, given[1]),
    "renameat": lambda request, given: request.rename(*given[:4]),
    "renameat2": lambda request, given: request.rename(*given[:4], flags=given[4]),
    "unlink": lambda request, given: request.unlink(given[0]),
    "unlinkat": lambda request, given: request.unlink(given[1]),
    "chmod": lambda request, given: request.chmod(HERE, *given[:2]),
    "fchmod": lambda request, given: request.chmod(given[0], 0, given[1]),
    "fchmodat": lambda request, given: request.chmod(*given[:3]),
    "truncate": lambda request, given: request.truncate(*given[:2]),
    "utimensat": lambda request, given: request.set_times(*given[:4]),
    "bind": lambda request, given: request.bind(*given[1:3]),
    "connect": lambda request, given: request.connect(*given[:3]),
    **dict.fromkeys(["kill", "tkill", "tgkill"], lambda request, given: request.signal(given[0])),
    "set_robust_list": lambda request, _: request.start(),  # libc's first call in each thread
    # While the processes are being killed we answer nothing, so none can flee to a new group.
    "setpgid": lambda request, _: None,
    "setsid": lambda request, _: request.begin_session(),
}
RENAMES = ("rename", "renameat", "renameat2")
# These are allowed with no supervisor too.
HARMLESS = ("link", "linkat", "unlink", "unlinkat", "set_robust_list", *RENAMES)


def landlock_can_move_files() -> bool:
    """Its first version refuses to rename or link a file into another folder, so we do that."""
    with contextlib.suppress(Exception):  # there is no Landlock, and so nothing that it refuses
        from landlock import FSAccess

        return FSAccess.REFER in FSAccess.all_dir()
    return True


@cache
def name_of(call: int) -> str:
    import pyseccomp

    return str(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call).decode())


class Supervisor:
    def __init__(
        self,
        listener: int,
        scratch: Scratch,
        server: int,
        kernel: int,
        on_a_fork: Callable[[], None],
    ) -> None:
        """`server` is the fork server, whose descendants are the student's processes."""
        self.listener, self.scratch, self.server = listener, scratch, server
        self.kernel, self.on_a_fork = kernel, on_a_fork
        self.far_ends: list[socket.socket] = []  # of the channel, for a spare kernel to open
        self.spared = 0  # a spare kernel, which nothing may reach
        self.user = scratch.writable.stat().st_uid
        self.group = os.getegid() if self.user == os.geteuid() else pwd.getpwuid(self.user).pw_gid

    def is_ours(self, pid: int) -> bool:
        with contextlib.suppress(psutil.Error, OverflowError):
            parents = psutil.Process(pid).parents()
            return pid != self.spared and any(parent.pid == self.server for parent in parents)
        return False

    def answer(self) -> None:
        """Answers one call that is waiting. Its thread may have ended meanwhile."""
        with contextlib.suppress(FileNotFoundError):
            fcntl.ioctl(self.listener, RECEIVE, received := bytearray(REQUEST.size))
            number, thread, _, call, _, _, *arguments = REQUEST.unpack(received)
            try:
                with self.as_its_user():
                    result = HANDLERS[name_of(call)](Request(self, number, thread), arguments)
                response = (0, 0, GO_ON) if result is None else (result, 0, 0)
            except (OSError, OverflowError, struct.error) as error:
                response = (0, -(getattr(error, "errno", 0) or errno.EINVAL), 0)
            fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", number, *response))

    @contextlib.contextmanager
    def as_its_user(self) -> Iterator[None]:
        """That is another one only where we run as root, as on Gradescope."""
        libc.setfsgid(self.group)
        libc.setfsuid(self.user)
        try:
            yield
        finally:
            libc.setfsuid(os.geteuid())
            libc.setfsgid(os.getegid())
