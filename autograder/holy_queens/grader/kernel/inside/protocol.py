"""What passes between the grader and the processes in the kernel's interpreter.

The fork server takes orders of a few bytes. A student's process takes requests as lines of JSON.
Each names a method of its host, or none if it only asks for a sign of life. Before its reply, the
process may send Jupyter's messages.
"""

import inspect
import json
import os
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from time import process_time  # the real one, which an answer's process later replaces

from holy_queens.grader.calls.outcome import raised

START_KERNEL, START_ANSWER, STOP = (
    b"k",
    b"a",
    b"-",
)  # the last is followed by a process to spare, or 0
WARM, COLD = b"w", b"c"  # one follows an order to start
# The first byte from a student's process, which it sends before any of their code has run.
FILTERED, UNFILTERED = b"+", b"?"
NEEDS_A_COLD_START = b'["cold"]\n'  # which a forked kernel may send in place of a reply
MESSAGE = b'["message",'  # how the line of a Jupyter message starts
PACKAGE_NAME = __name__.partition(".")[0]
# It loads our package alone, and nothing else of the environment that holds it.
START = """
import sys
if sys.version_info < (3, 10):
    sys.exit("it is older than Python 3.10")
sys.path[:] = [entry for entry in sys.path if entry]
package = sys.modules[{package!r}] = type(sys)({package!r})
package.__path__ = [{folder!r}]
from {module} import main
main()
"""


def arguments_to_run(module: str, package_folder: Path, given: list[str]) -> list[str]:
    """Gives the arguments with which any Python runs `main` in that module of the sandbox."""
    module = f"{__package__}.{module}"
    return [
        "-c",
        START.format(package=PACKAGE_NAME, folder=str(package_folder), module=module),
        *given,
    ]


async def answer_requests(
    host: object,
    channel: socket.socket,
    send: Callable[[bytes], object],
    idle: Callable[[], Awaitable[object]] | None = None,
) -> None:
    """`idle` waits until the next request has come."""
    encode, pid = json.JSONEncoder().encode, os.getpid()
    for line in channel.makefile("rb"):
        number, request, arguments = json.loads(line)
        start = process_time()
        try:
            result, error = getattr(host, request)(*arguments) if request else None, None
            if inspect.iscoroutine(result):
                result = await result
        except BaseException as caught:
            result, error = None, raised(caught)
        if os.getpid() != pid:  # a fork must not answer as well
            return
        send(encode([number, result, error, process_time() - start]).encode() + b"\n")
        if idle:
            await idle()
