"""A limit on the time and memory that reading one student's files may take."""

import contextlib
import resource
import signal
import threading
from collections.abc import Iterator

import psutil

from holy_queens.grader.errors import Unreadable

CPU_SECONDS, MEMORY_MB = 20, 1500


class OutOfTime(BaseException):
    """Not an Exception, so that no parser takes it for a syntax error."""


def out_of_time(*_: object) -> None:
    raise OutOfTime


@contextlib.contextmanager
def bounded_reading() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    before = resource.getrlimit(resource.RLIMIT_AS)
    with contextlib.suppress(ValueError, OSError):  # macOS refuses
        room = psutil.Process().memory_info().vms + MEMORY_MB * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (room, before[1]))
    signal.signal(signal.SIGVTALRM, out_of_time)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    except OutOfTime:
        raise Unreadable(f"reading it takes more than the limit of {CPU_SECONDS} s") from None
    except MemoryError:
        raise Unreadable(f"reading it takes more than the limit of {MEMORY_MB:,} MB") from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, before)
