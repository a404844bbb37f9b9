"""What passes between the grader and the processes in the kernel's interpreter.

The fork server takes orders of one byte. A student's process takes requests as lines of JSON, each
of which names a method of its host. Before its reply, it may send Jupyter's messages.
"""

import inspect
import json
import os
import socket
from collections.abc import Awaitable, Callable
from time import process_time  # the real one, which an answer's process later replaces

from .outcome import raised

START_KERNEL, START_ANSWER, STOP = b"k", b"a", b"-"
MESSAGE = b'["message",'  # how the line of a Jupyter message starts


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
            result, error = getattr(host, request)(*arguments), None
            if inspect.iscoroutine(result):
                result = await result
        except BaseException as caught:
            result, error = None, raised(caught)
        if os.getpid() != pid:  # a fork must not answer as well
            return
        send(encode([number, result, error, process_time() - start]).encode() + b"\n")
        if idle:
            await idle()
