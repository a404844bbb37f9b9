"""The inside of a student's process: it holds their code and answers the judge's requests."""

import __future__

import ast
import builtins
import contextlib
import json
import linecache
import operator
import os
import socket
import sys
import time
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from .chance import make_repeatable
from .limits import Limits
from .outcome import KeptOutput, raised
from .runner import InProcess
from .steps import MOST_UNFINISHED, StepBudget
from .values import pack, unpack

STEPS_TO_DEFINE = 100_000
DEEPEST_TRACED = 80  # calls: enough for the small cases that are traced, and soon reached
OPERATIONS: dict[str, Any] = {
    "call": lambda function, args, kwargs: function(*args, **kwargs),
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "isinstance": isinstance,
    "bool": bool,
    "len": len,
    "iter": iter,
    "next": next,
    "count_steps": lambda function, *more: InProcess(function).count_steps(*more),
}


def do_nothing(*args: object, **kwargs: object) -> None:
    """Stands in for whatever draws or checks in a notebook."""


def thrifty_print(*args: object, **kwargs: Any) -> None:
    """Once output is being cut, do not even format it."""
    stream = kwargs.get("file") or sys.stdout
    if type(stream) is not KeptOutput or stream.room > 0:
        builtins.print(*args, **kwargs)


class Notebook:
    def __init__(self, limits: Limits, call_type: Any) -> None:
        self.call_type = call_type
        self.keep = int(limits.output_characters)
        self.objects: list[Any] = []
        self.flags = 0
        self.compiled: dict[tuple[str, int], CodeType] = {}
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(module)
        shell = SimpleNamespace(
            run_line_magic=self.line_magic, run_cell_magic=do_nothing, system=do_nothing
        )
        self.names.update(print=thrifty_print, display=do_nothing, get_ipython=lambda: shell)

    def line_magic(self, name: str, line: str) -> Any:
        """`%time` runs its line among the caller's names. Other magics are skipped."""
        if name not in ("time", "prun"):
            return None
        caller = sys._getframe(1)
        try:
            code = compile(line.strip(), "<magic>", "eval")
        except SyntaxError:
            code = compile(line.strip(), "<magic>", "exec")
        return eval(code, caller.f_globals, caller.f_locals)

    def save_modules(self, modules: dict[str, str]) -> None:
        for name, source in modules.items():
            Path(name).write_text(source, encoding="utf-8")
        sys.path.insert(0, os.getcwd())

    def refer(self, value: Any) -> int:
        self.objects.append(value)
        return len(self.objects) - 1

    def mute(self, names: list[str]) -> None:
        self.names.update(dict.fromkeys(names, do_nothing))

    def run(self, source: str, first_line: int) -> None:
        if (source, first_line) not in self.compiled:
            padded, file = "\n" * (first_line - 1) + source, f"<statement {len(linecache.cache)}>"
            linecache.cache[file] = (len(padded), None, padded.split("\n"), file)
            code = compile(padded, file, "exec", self.flags, dont_inherit=True)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            self.compiled[source, first_line] = code
        try:
            exec(self.compiled[source, first_line], self.names)
        except ImportError:
            self.import_the_rest(source)
            raise

    def import_the_rest(self, source: str) -> None:
        """In `import absent, present`, the second does not wait on the first."""
        nodes = ast.parse(source).body
        if all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
            for node in nodes:
                for alias in getattr(node, "names", []):
                    vars(node)["names"] = [alias]
                    with contextlib.suppress(ImportError):
                        exec(ast.unparse(node), self.names)

    def trace_each(
        self, name: str, statements: list[Any], variants: list[Any], calls: list[Any]
    ) -> Any:
        """For each variant of these statements, the outcomes of the calls.

        Variants are many, so each is dropped at its first call that does not finish.
        """
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(DEEPEST_TRACED)
        try:
            if not variants:
                return [self.trace(name, statements, calls, MOST_UNFINISHED)]
            return [
                self.trace(name, [*statements[:start], new, *statements[end:]], calls, 1)
                for start, end, *new in variants
            ]
        finally:
            sys.setrecursionlimit(limit)

    def trace(
        self, name: str, statements: list[Any], calls: list[Any], most_unfinished: int
    ) -> Any:
        self.names.pop(name, None)
        for source, first_line in filter(None, statements):
            try:
                StepBudget(STEPS_TO_DEFINE).run(partial(self.run, source, first_line))
            except SyntaxError:
                return []
            except BaseException:
                continue  # the calls will show what it costs
        outcomes, runner = [], InProcess(self.names.get(name), keep=0)
        for call in (self.call_type(*fields) for fields in calls):
            budget = StepBudget(call.steps)
            outcome = runner.attempt(call, budget)
            outcomes.append(outcome._replace(lines=tuple(filter(None, budget.lines))))
            most_unfinished -= outcome.kind in ("unfinished", "limit")
            if not most_unfinished:
                break
        return outcomes

    def look_up(self, name: str) -> Any:
        if name not in self.names:
            raise NameError(f"name {name!r} is not defined")
        return pack(self.names[name], self.refer)

    def attempt(self, answer: int, call: list[Any]) -> Any:
        return InProcess(self.objects[answer], self.keep).attempt(self.call_type(*call))

    def attempt_each(self, answer: int, calls: list[list[Any]]) -> Any:
        """Up to one that does not finish, and without what they print."""
        outcomes, runner = [], InProcess(self.objects[answer], keep=0)
        for call in calls:
            outcomes.append(runner.attempt(self.call_type(*call)))
            if outcomes[-1].kind in ("unfinished", "limit"):
                break
        return outcomes

    def may_give_up(self, answer: int, call: list[Any]) -> bool:
        return InProcess(self.objects[answer]).may_give_up(self.call_type(*call))

    def operate(self, operation: str, packed: Any) -> Any:
        operands = unpack(packed, self.objects.__getitem__, writeable=True)
        with contextlib.redirect_stdout(KeptOutput(self.keep)) as output:
            return pack(OPERATIONS[operation](*operands), self.refer), output.text


def serve(channel: socket.socket, limits: Limits, call_type: Any, shell: object) -> None:
    """Requests go to the shell, if the fork server has one."""
    encode, clock, pid = json.JSONEncoder().encode, time.process_time, os.getpid()
    notebook = shell or Notebook(limits, call_type)
    if not shell:
        sys.stdout = sys.stderr = KeptOutput(0)
        make_repeatable()
    for line in channel.makefile("rb"):
        number, request, arguments = json.loads(line)
        start = clock()
        try:
            result, error = getattr(notebook, request)(*arguments), None
        except BaseException as caught:
            result, error = None, raised(caught)
        if os.getpid() != pid:  # a fork must not answer as well
            return
        channel.sendall(encode([number, result, error, clock() - start]).encode() + b"\n")
