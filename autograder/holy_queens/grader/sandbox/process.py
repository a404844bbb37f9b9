"""The judge's end of the channel to one student's process. Nothing that arrives is trusted."""

import contextlib
import json
import os
import select
import signal
from pathlib import Path
from typing import Any

import msgspec

from .launcher import Launcher
from .limits import LimitHit
from .outcome import OUTCOME_KINDS, Outcome
from .trial import AnyCall
from .watchdog import TICK, Allowance, Watchdog

AFTER_AN_INTERRUPT = Allowance(1, 1)


class StudentError(Exception):
    """An exception that the student's code raised."""

    def __init__(self, outcome: Outcome) -> None:
        self.args, self.outcome = (outcome.described,), outcome


class StudentProcess:
    def __init__(self, launcher: Launcher) -> None:
        """A fork server has one child at a time, so this stops any other."""
        launcher.stop_running()
        self.launcher, launcher.stop_running = launcher, self.stop
        pid, self.channel = launcher.start()
        self.channel.setblocking(False)
        self.watchdog = Watchdog(pid, launcher.scratch, launcher.limits)
        self.alive = True
        self.requests = 0
        self.interrupted: LimitHit | None = None  # in the last request
        self.seconds = 0.0  # of CPU, as the process reports it: for benchmarks, never for limits

    def give(self, files: dict[str, bytes]) -> None:
        """Puts files in its working folder, before any of the student's code has run."""
        scratch = Path(self.launcher.scratch)
        for name, content in files.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).write_bytes(content)
        for path in scratch.rglob("*"):
            os.chown(path, scratch.stat().st_uid, -1)
            self.watchdog.given_bytes += path.stat().st_size
            self.watchdog.given_files += 1

    def look(self, idle: bool) -> None:
        """A shell that runs out of time is first interrupted, as a kernel is, and so lives on."""
        try:
            self.watchdog.look(idle)
        except LimitHit as hit:
            if not (hit.is_timeout and self.launcher.has_shells) or self.interrupted:
                raise (self.interrupted or hit) from None
            self.interrupted = hit
            self.watchdog.allow("call", AFTER_AN_INTERRUPT)
            self.watchdog.process.send_signal(signal.SIGINT)

    def ask(self, allowance: Allowance, request: str, *arguments: object) -> Any:
        """Raises StudentError, or LimitHit, after which the process is gone."""
        if not self.alive:
            raise LimitHit("stopped", "had already been stopped")
        self.requests, self.interrupted = self.requests + 1, None
        self.watchdog.allow("call", allowance)
        try:
            reply = self._exchange(json.dumps([self.requests, request, arguments]).encode() + b"\n")
            number, result, error, seconds = json.loads(reply.decode())
            if number != self.requests:
                raise ValueError
            self.seconds += min(float(seconds), allowance.cpu)
            if error is not None:
                raise StudentError(self.as_outcome(error))
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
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

    def _exchange(self, message: bytes) -> bytes:
        channel, reply, limit = self.channel, bytearray(), self.launcher.limits.returned_kb
        try:
            while message:
                writable = select.select([], [channel], [], TICK)[1]
                if writable:
                    message = message[channel.send(message) :]
                else:
                    self.look(idle=True)
            while not reply.endswith(b"\n"):
                readable = select.select([channel], [], [], TICK)[0]
                if readable:
                    if not (part := channel.recv(65536)):
                        raise ConnectionError
                    reply += part
                if len(reply) > limit * 1024:
                    raise LimitHit("size", f"returned a value past the size limit of {limit:g} KB")
                # A reply that trickles in counts as waiting, or it could go on for ever.
                self.look(idle=not reply.endswith(b"\n"))
        except ConnectionError:
            raise LimitHit("death", describe_death(self.stop())) from None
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
