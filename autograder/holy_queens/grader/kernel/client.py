"""One confined kernel. nbgrader's own executor turns its messages into each cell's outputs."""

import contextlib
import re
from collections import Counter
from types import SimpleNamespace
from typing import Any, NamedTuple

import msgspec
from jupyter_client.jsonutil import squash_dates
from jupyter_client.session import Session
from nbformat import NotebookNode

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.course.nbgrader_rules import Rules
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.watchdog import Allowance

from .process import TO_START, StudentError, StudentProcess

MOST_FOR_A_CELL, MOST_FOR_A_NOTEBOOK = 8_000_000, 32_000_000  # bytes of output that are kept
MOST_OUTPUTS = 2000  # of each kind, in a cell
OUTPUTS = ("stream", "display_data", "execute_result", "error")
LEFT_OUT = "[More output is left out here.]"
COMPARERS = re.compile(
    r"(?<![\w.)])((?:\w+\.)*(?:assert_\w*(?:equal|close)|(?:all|is)close|array_equal))\("
)


class Failure(NamedTuple):
    """What the student's process says went wrong in a cell."""

    error: Outcome | None = None
    lines: list[tuple[int, int]] = []  # the cells and lines that it passed through
    cause: str = ""  # of a failed assert
    is_refusal: bool = False  # whether the error came from the sandbox
    warnings: list[str] = []  # that Python printed, in a cell without an error
    package: str = ""  # that it could not import, because none of it is installed
    tried: str = ""  # a call that this system's sandbox may refuse without an error

    @property
    def is_timeout(self) -> bool:
        return bool(
            self.error and self.error.kind == "limit" and self.error.cause in ("cpu", "wait")
        )


class Kernel:
    def __init__(
        self, process: StudentProcess, rules: Rules, cells: dict[int, NotebookNode]
    ) -> None:
        """`cells` get the outputs. An output may change one of an earlier cell."""
        self.process, self.cells = process, cells
        self.process.on_message = self.take
        self.session, self.replies_to_widgets = Session(), list[Any]()
        self.executor = rules.executor()
        self.executor.record_timing = self.executor.store_widget_state = False
        self.executor.nb = {"cells": cells}
        channel = SimpleNamespace(send=self.replies_to_widgets.append)
        self.executor.kc = SimpleNamespace(session=self.session, shell_channel=channel)
        self.key, self.request, self.reply = 0, "", dict[str, Any]()  # of the cell that runs
        self.sizes, self.counts = Counter[int](), Counter[str]()  # by cell; by kind, in this cell
        if process.launcher.guards.refuses_programs:
            self.process.ask(TO_START, "note_what_is_tried")

    @property
    def has_widgets(self) -> bool:
        """True if the executor keeps some of the kernel's state, for a widget with outputs."""
        return bool(self.executor.comm_objects)

    def run(self, key: int, source: str, allowance: Allowance, shows_values: bool) -> Failure:
        """Raises LimitHit if the kernel is gone."""
        cell, executor = self.cells[key], self.executor
        if not source.strip() or executor.skip_cells_with_tag in cell.metadata.get("tags", []):
            return Failure()
        options = {"silent": False, "allow_stdin": False, "stop_on_error": False}
        request = self.session.msg("execute_request", {"code": source, **options})
        self.key, self.request, self.reply = key, request["msg_id"], {}
        executor.clear_before_next_output, self.counts = False, Counter()
        try:
            sent = self.process.ask(allowance, "execute", key, squash_dates(request), shows_values)
            failure, hit = msgspec.convert(sent, Failure), self.process.interrupted
            if hit:
                failure = failure._replace(error=hit.outcome)
                self.reply = {"status": "error", **executor.error_on_timeout}
            executor.on_cell_executed(cell=cell, execute_reply={"content": self.reply})
            self.request = ""
            latest = {message["content"]["comm_id"]: message for message in self.replies_to_widgets}
            for message in list(latest.values())[:100]:
                self.process.ask(allowance, "handle", squash_dates(message))
        except (StudentError, msgspec.ValidationError, KeyError):
            raise self.process.interrupted or LimitHit("tampering", "broke its kernel") from None
        self.replies_to_widgets.clear()
        return failure

    def take(self, parts: list[Any], size: int) -> None:
        header, parent, content = parts
        if parent.get("msg_id") != self.request:
            return
        kind, cell = header["msg_type"], self.cells[self.key]
        if kind == "execute_reply":
            self.reply = content
            return
        if kind == "clear_output":
            self.sizes[self.key], self.counts = 0, Counter()
        elif kind in OUTPUTS:
            self.sizes[self.key] += size
            self.counts[content.get("name", kind)] += 1
        if self.sizes[self.key] > MOST_FOR_A_CELL or self.sizes.total() > MOST_FOR_A_NOTEBOOK:
            content = cut_short(kind, content)
        if self.counts[content.get("name", kind)] <= MOST_OUTPUTS:
            message = {"header": header, "parent_header": parent, "content": content}
            with contextlib.suppress(Exception):  # an output that is not valid is left out
                self.executor.process_message({**message, "msg_type": kind}, cell, self.key)

    def is_rigged(self, test: str, allowance: Allowance) -> bool:
        """True if it passes a test that must fail, made with the tools of this one."""
        tools = sorted(
            name for name in set(COMPARERS.findall(test)) if not re.search("not|less", name)
        )
        calls = [f"{name}(1, 2)" if "assert_" in name else f"assert {name}(1, 2)" for name in tools]
        try:
            errors = [self.process.ask(allowance, "error_in", c) for c in ["assert 1 == 2", *calls]]
        except StudentError:
            return True
        return not all(errors)


def cut_short(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    """Without its bulk, and with what a score can come from."""
    if kind == "stream":
        return content | {"text": f"{content['text'][:200]}\n{LEFT_OUT}\n"}
    if kind == "error":
        return {"ename": content["ename"][:200], "evalue": LEFT_OUT, "traceback": []}
    if kind in ("display_data", "update_display_data", "execute_result"):
        text = content["data"].get("text/plain", "") if kind == "execute_result" else LEFT_OUT
        return content | {"data": {"text/plain": text[:200]}, "metadata": {}}
    return content
