"""The grader's end of the channel to one student's process. Nothing that arrives is trusted."""

import json
import os
import select
import signal
import time
from collections.abc import Callable
from typing import Any

import msgspec

from holy_queens.grader.calls.outcome import OUTCOME_KINDS, Outcome
from holy_queens.grader.calls.trial import AnyCall
from holy_queens.grader.kernel.inside.protocol import MESSAGE, NEEDS_A_COLD_START, START_KERNEL
from holy_queens.grader.sandbox.leftovers import kill_sessions
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.supervisor import Supervisor
from holy_queens.grader.sandbox.watchdog import TICK, Allowance, Watchdog

from .launcher import GraderFault, Launcher, Started

AFTER_AN_INTERRUPT = Allowance(1, 1)
TO_START = Allowance(60, 60)
LARGEST_MESSAGE_KB = 64 * 1024


class StudentError(Exception):
    """An exception that the student's code raised."""

    def __init__(self, outcome: Outcome) -> None:
        self.args, self.outcome = (outcome.described,), outcome


class NeedsColdStart(Exception):
    """A forked kernel was stopped, because a new one could have run its cell differently."""


class StudentProcess:
    def __init__(self, launcher: Launcher, host: bytes, woken: Started | None = None) -> None:
        """Starts a process, unless a spare one is `woken`. Any other that runs is stopped."""
        launcher.stop_running()
        self.pid, self.channel, listeners = woken or launcher.start(host)
        self.launcher, launcher.stop_running = launcher, self.stop
        self.is_kernel = host == START_KERNEL
        self.channel.setblocking(False)
        self.watchdog = Watchdog(self.pid, launcher.pid, launcher.sandbox, launcher.scratch)
        self.supervisors = {
            listener: Supervisor(
                listener, launcher.scratch, launcher.pid, self.pid, self.watchdog.count_fork
            )
            for listener in listeners
        }
        self.keep_away_from(launcher.spared)
        self.on_message: Callable[[Any, int], object] = lambda parts, size: None  # of Jupyter's
        self.received = bytearray()
        self.alive = True
        self.requests = 0
        self.interrupted: LimitHit | None = None  # in the last request
        self.seconds = 0.0  # of CPU, as the process reports it: for benchmarks, never for limits
        self.is_cold = launcher.is_cold
        if self.is_cold and not woken:
            self.wait_until_started()

    def keep_away_from(self, spare: int) -> None:
        """That process is no longer one of its own, to signal or to be charged for."""
        self.watchdog.spare(spare)
        for supervisor in self.supervisors.values():
            supervisor.spared = spare

    def wait_until_started(self) -> None:
        """The time that a new Python takes to start is not the student's."""
        try:
            self.ask(TO_START, "")
        except (StudentError, LimitHit) as error:
            self.stop()
            raise GraderFault(f"a kernel that was started cold {error}") from None

    def look(self, is_waited_for: bool) -> None:
        """A kernel that runs out of time is first interrupted, as under nbgrader, and lives on."""
        try:
            self.watchdog.look(is_waited_for)
        except LimitHit as hit:
            if not (hit.is_timeout and self.is_kernel) or self.interrupted:
                raise (self.interrupted or hit) from None
            self.interrupted = hit
            self.watchdog.allow("call", AFTER_AN_INTERRUPT)
            os.killpg(self.pid, signal.SIGINT)

    def ask(self, allowance: Allowance, request: str, *arguments: object) -> Any:
        """Raises StudentError, or LimitHit, after which the process is gone."""
        if not self.alive:
            raise LimitHit("stopped", "had already been stopped")
        self.requests, self.interrupted = self.requests + 1, None
        self.watchdog.allow("call", allowance)
        try:
            reply = self._exchange(json.dumps([self.requests, request, arguments]).encode() + b"\n")
            if reply == NEEDS_A_COLD_START and self.is_kernel and not self.is_cold:
                self.stop()
                raise NeedsColdStart
            number, result, error, seconds = json.loads(reply.decode())
            if number != self.requests:
                raise ValueError
            self.seconds += min(float(seconds), allowance.cpu)
            if error is not None:
                raise StudentError(self.as_outcome(error))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
            self.stop()
            raise LimitHit("tampering") from None
        except LimitHit:
            self.stop()
            raise
        return result

    def as_outcome(self, sent: Any, call: AnyCall | None = None) -> Outcome:
        try:
            outcome = msgspec.convert(sent, Outcome)
        except msgspec.ValidationError:
            outcome = Outcome("")
        values = [outcome.value] if outcome.kind == "value" or outcome.value else []
        values += [outcome.elsewhere] if outcome.elsewhere else []
        is_forged = not all(call and call.could_give(value) for value in values)
        if is_forged or outcome.kind not in OUTCOME_KINDS:
            self.stop()
            raise LimitHit("tampering")
        keep = int(self.launcher.limits.output_characters) + 30
        return outcome._replace(
            cause=outcome.cause[:60],
            detail=outcome.detail[:300],
            code=outcome.code[:200],
            printed=outcome.printed[:keep],
        )

    def _exchange(self, request: bytes) -> bytes:
        poll = select.poll()
        for listener in self.supervisors:
            poll.register(listener, select.POLLIN)
        while True:
            poll.register(self.channel, select.POLLIN | (select.POLLOUT if request else 0))
            try:
                for descriptor, events in poll.poll(1000 * TICK):
                    if descriptor in self.supervisors:
                        self._supervise(descriptor, events)
                    elif events == select.POLLOUT:
                        request = request[self.channel.send(request) :]
                    elif reply := self._receive():
                        self.look(is_waited_for=False)
                        return reply
            except ConnectionError:
                raise LimitHit("death", describe_death(self.stop())) from None
            self.look(is_waited_for=True)

    def _supervise(self, listener: int, events: int) -> None:
        if not events & select.POLLIN:
            raise ConnectionError  # all its processes have ended
        start = time.process_time()
        self.supervisors[listener].answer()
        self.watchdog.supervising += time.process_time() - start

    def _receive(self) -> bytes:
        """Passes on the Jupyter messages that have come, and gives the reply if that has too."""
        if not (part := self.channel.recv(2**20)):
            raise ConnectionError
        self.received += part
        limit = LARGEST_MESSAGE_KB if self.is_kernel else self.launcher.limits.returned_kb
        if len(self.received) > limit * 1024:
            raise LimitHit("size", f"gave a value past the size limit of {limit:g} KB")
        while b"\n" in part and (end := self.received.find(b"\n") + 1):
            line = bytes(self.received[:end])
            del self.received[:end]
            if not line.startswith(MESSAGE):
                return line
            self.on_message(json.loads(line.decode(errors="replace"))[1:], len(line))
        return b""

    def stop(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        are_all_gone = False
        try:
            code, are_all_gone = self.launcher.stop(), self.launcher.adopts_orphans
            return code
        finally:
            if not are_all_gone:  # the fork server was killed, or cannot find orphans
                kill_sessions(self.watchdog.seen)
            self.channel.close()
            for listener in self.supervisors:
                os.close(listener)


def describe_death(code: int) -> str:
    if code >= 0:
        return f"ended the Python process, as os._exit({code}) does"
    return f"crashed the Python interpreter ({signal.strsignal(-code)})"
