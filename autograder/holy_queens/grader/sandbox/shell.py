"""A student's process that runs whole cells, in IPython's own shell, and keeps their outputs."""

import base64
import builtins
import contextlib
import importlib
import io
import os
import re
import signal
import sys
import traceback
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from . import asserts
from .cell_run import FORMATS, LARGEST_PICTURE, LONGEST_TEXT, CellRun, Recording
from .chance import make_repeatable
from .outcome import Outcome, described, without_addresses

CELL_FILE = re.compile(r"<ipython-input-(\d+)-")
recording = Recording()  # of the cell that is running


class Stream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        recording.write(self.name, text)
        return len(text)


def show(data: dict[str, Any]) -> None:
    """In the richest of its forms that is not too large."""
    for kind in FORMATS:
        content = data.get(kind)
        if isinstance(content, bytes):
            content = base64.b64encode(content).decode()
        most = LARGEST_PICTURE if kind.startswith("image") else LONGEST_TEXT
        if kind == "text/plain" and isinstance(content, str):
            recording.write("stdout", content + "\n")
        elif isinstance(content, str) and len(content) <= most and recording.add(kind, content):
            return


class Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        recording.result = str(format_dict.get("text/plain", ""))[:200]
        show(format_dict)


class Displays(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        show(data)

    def clear_output(self, wait: bool = False) -> None:
        recording.clear()


class Kernel(InteractiveShell):
    """What ipykernel adds to the shell, without its sockets."""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        recording.error = (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        """IPython 9 colours each traceback for its history, which takes longer than most cells."""
        return {}

    def system(self, cmd: str) -> None:
        """A command that cannot start does not end its cell, as one that fails would not."""
        try:
            self.system_piped(cmd)  # type: ignore[no-untyped-call]
        except Exception:
            recording.refused = cmd[:100]


class Shell:
    """Made once in the fork server, so that each student's process finds it ready."""

    def __init__(self, modules: list[str]) -> None:
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.kernel: Any = Kernel.instance(
            config=Config(HistoryManager={"enabled": False}),
            displayhook_class=Results,
            display_pub_class=Displays,
        )
        self.keys: dict[int, int] = {}  # by execution count, the judge's number for that cell
        self.is_running = False
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
        for module in modules:
            with contextlib.suppress(Exception):  # the cell that imports it will show why
                importlib.import_module(module)
        if "matplotlib" in sys.modules:  # its first picture takes ten times as long as the next
            self.execute("__import__('matplotlib.pyplot').pyplot.plot([0]);", False)
        sys.stderr = sys.__stderr__

    def begin(self, has_real_clocks: bool) -> None:
        def interrupt(*_: object) -> None:
            if self.is_running:
                raise KeyboardInterrupt

        make_repeatable(has_real_clocks)
        signal.signal(signal.SIGINT, interrupt)
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
        packages = (i for i, folder in enumerate(sys.path) if folder.endswith("-packages"))
        sys.path.insert(next(packages, 0), "")
        vars(builtins)[asserts.MESSAGE] = asserts.compared

    def run(self, key: int, source: str, is_shown: bool, shows_values: bool) -> CellRun:
        """No picture is made of a figure that nobody will see."""
        kernel, formatter = self.kernel, self.kernel.display_formatter
        formatter.active_types = formatter.format_types if is_shown else ["text/plain"]
        # pyplot draws each open figure after a cell. One that is shown first is closed by then.
        kernel.events.callbacks["post_execute"].sort(key=lambda c: shows_figures(c) != is_shown)
        self.keys[kernel.execution_count] = key
        kernel.ast_transformers += (added := [asserts.ShowValues()] if shows_values else [])
        try:
            error = self.execute(source, True)
        finally:
            kernel.ast_transformers = [t for t in kernel.ast_transformers if t not in added]
        outputs = [(kind, without_addresses(text)) for kind, text in recording.outputs]
        run = CellRun(outputs, recording.stderr, recording.result, recording.refused)
        if error is None:
            return run
        cause = getattr(error.args[0], "cause", "") if error.args else ""
        return run._replace(error=as_outcome(error), lines=self.lines_of(error, key), cause=cause)

    def fails(self, source: str) -> bool:
        return self.execute(source, False) is not None

    def execute(self, source: str, is_counted: bool) -> BaseException | None:
        """An error counts whether or not its traceback is shown."""
        recording.start()
        try:
            self.is_running = True
            done = self.kernel.run_cell(source, store_history=is_counted)
            errors = [done.error_before_exec, done.error_in_exec, recording.error]
            return next((error for error in errors if error is not None), None)
        except KeyboardInterrupt as interrupt:
            return interrupt
        finally:
            self.is_running = False

    def lines_of(self, error: BaseException, key: int) -> list[tuple[int, int]]:
        """The cells and lines that the error passed through, the innermost last."""
        frames = traceback.walk_tb(error.__traceback__)
        found = [(CELL_FILE.match(frame.f_code.co_filename), line) for frame, line in frames]
        lines = [(self.keys.get(int(file[1]), -1), line) for file, line in found if file and line]
        if isinstance(error, SyntaxError) and not lines:
            return [(key, error.lineno or 1)]
        return lines[-20:]


def shows_figures(callback: object) -> bool:
    return getattr(callback, "__module__", "") == "matplotlib_inline.backend_inline"


def as_outcome(error: BaseException) -> Outcome:
    name, outcome = type(error).__name__[:60], described(error)
    if isinstance(error, SyntaxError):
        return outcome._replace(detail=f"{name}: {error.msg}")
    if isinstance(error, AssertionError):  # numpy's and unittest's have several lines
        return outcome._replace(cause="AssertionError", detail=str(error).strip()[:600])
    # A library may wrap the refusal that it met.
    chain = [error, error.__cause__, error.__context__]
    is_refused = any(isinstance(link, OSError | ImportError) for link in chain)
    return outcome._replace(may_be_ours=outcome.may_be_ours or is_refused)
