"""The judge's end of the channel to one student's process. Nothing that arrives is trusted."""

import json
import select
import signal
from typing import Any

from .launcher import Launcher
from .limits import LimitHit
from .outcome import OUTCOME_KINDS, Outcome
from .trial import AnyCall
from .watchdog import TICK, Allowance, Watchdog

TAMPERED = "wrote to the grader's channel"


class StudentError(Exception):
    """An exception that the student's code raised."""

    def __init__(self, name: str, outcome: Outcome) -> None:
        what = name if outcome.kind == "unstarted" else outcome.detail
        if outcome.kind != "limit":
            what = f"raised {what}"
        self.args = (f"{what} ({outcome.line})" if outcome.line else what,)
        self.name, self.outcome = name, outcome


class StudentProcess:
    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        pid, self.channel = launcher.start()
        self.channel.setblocking(False)
        self.watchdog = Watchdog(pid, launcher.scratch, launcher.limits)
        self.alive = True
        self.requests = 0
        self.seconds = 0.0  # of CPU, as the process reports it: for benchmarks, never for limits

    def ask(self, allowance: Allowance, request: str, *arguments: object) -> Any:
        """Raises StudentError, or LimitHit, after which the process is gone."""
        if not self.alive:
            raise LimitHit("had already been stopped")
        self.requests += 1
        self.watchdog.allow("call", allowance)
        try:
            reply = self._exchange(json.dumps([self.requests, request, arguments]).encode() + b"\n")
            number, result, error, seconds = json.loads(reply.decode())
            if number != self.requests:
                raise ValueError
            self.seconds += min(float(seconds), allowance.cpu)
            if error is not None:
                raise StudentError(str(error[0])[:60], self.as_outcome(error[1]))
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
            self.stop()
            raise LimitHit(TAMPERED) from None
        except LimitHit:
            self.stop()
            raise
        return result

    def as_outcome(self, sent: Any, call: AnyCall | None = None) -> Outcome:
        try:
            kind, value, detail, line, printed, steps_left = sent
            value = tuple(value)
            is_text = all(type(text) is str for text in (kind, *value, detail, line, printed))
            if is_text and kind in OUTCOME_KINDS:
                needs_value = kind == "value" or value
                if not needs_value or (call and call.could_give(value)):
                    keep = int(self.launcher.limits.output_characters) + 30
                    texts = detail[:300], line[:300], printed[:keep]
                    return Outcome(kind, value, *texts, int(steps_left))
        except (ValueError, TypeError, OverflowError):
            pass
        self.stop()
        raise LimitHit(TAMPERED)

    def _exchange(self, message: bytes) -> bytes:
        channel, reply, limit = self.channel, bytearray(), self.launcher.limits.returned_kb
        try:
            while message:
                writable = select.select([], [channel], [], TICK)[1]
                if writable:
                    message = message[channel.send(message) :]
                else:
                    self.watchdog.look(idle=True)
            while not reply.endswith(b"\n"):
                readable = select.select([channel], [], [], TICK)[0]
                if readable:
                    if not (part := channel.recv(65536)):
                        raise ConnectionError
                    reply += part
                if len(reply) > limit * 1024:
                    raise LimitHit(f"returned a value past the size limit of {limit:g} KB")
                # A reply that trickles in counts as waiting, or it could go on for ever.
                self.watchdog.look(idle=not reply.endswith(b"\n"))
        except ConnectionError:
            raise LimitHit(describe_death(self.stop())) from None
        return bytes(reply)

    def stop(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self.launcher.stop()
        finally:
            self.channel.close()


def describe_death(code: int) -> str:
    if code >= 0:
        return f"ended the Python process, as os._exit({code}) does"
    return f"crashed the Python interpreter ({signal.strsignal(-code)})"
