"""Running a notebook's cells in a confined shell, and going on after one that ends the process."""

import re
from collections.abc import Collection

import msgspec

from holy_queens.grader.files import Files
from holy_queens.grader.sandbox.cell_run import CellRun
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.outcome import past_limit
from holy_queens.grader.sandbox.process import StudentError, StudentProcess
from holy_queens.grader.sandbox.watchdog import Allowance

from .restoring import Planned

MOST_RESTARTS, LEAST_SHARE = 6, 1 / 8
SKIPPED = past_limit("skipped", "was not run, because earlier cells ended the process too often")
COMPARERS = re.compile(
    r"(?<![\w.)])((?:\w+\.)*(?:assert_\w*(?:equal|close)|(?:all|is)close|array_equal))\("
)


def must_fail(test: str) -> list[str]:
    """Tests that no honest notebook passes, made with the same tools as this one."""
    tools = sorted(name for name in set(COMPARERS.findall(test)) if "not" not in name)
    calls = [f"{name}(1, 2)" if "assert_" in name else f"assert {name}(1, 2)" for name in tools]
    return ["assert 1 == 2", *calls]


class ShellRun:
    """`runs` has what each cell of the plan gave."""

    def __init__(self, launcher: Launcher, files: Files, has_real_clocks: bool) -> None:
        self.launcher, self.files, self.has_real_clocks = launcher, files, has_real_clocks
        self.full = Allowance(launcher.limits.cpu_seconds, launcher.limits.wait_seconds)
        self.runs: dict[int, CellRun] = {}
        self.rigged: list[str] = []  # the checks after which a test that must fail passed
        self.timeouts = 0
        self.seconds = 0.0

    def run(self, plan: list[Planned], shown: Collection[int], is_visible: bool) -> "ShellRun":
        """With `is_visible`, the process never sees a hidden part, and asserts show values."""
        dropped: dict[int, CellRun] = {}
        while len(dropped) <= MOST_RESTARTS:
            process = self.start()
            try:
                for key, cell in enumerate(plan):
                    if key not in dropped:
                        self.runs[key] = self.run_cell(process, key, cell, key in shown, is_visible)
                break
            except LimitHit as hit:
                self.timeouts += hit.is_timeout
                dropped[key] = self.runs[key] = CellRun(error=hit.outcome)
            finally:
                process.stop()
                self.seconds += process.seconds
        self.runs = {key: self.runs.get(key, CellRun(error=SKIPPED)) for key in range(len(plan))}
        return self

    def start(self) -> StudentProcess:
        process = StudentProcess(self.launcher)
        try:
            process.give(self.files)
            process.ask(self.full, "begin", self.has_real_clocks)
        except (StudentError, LimitHit) as error:
            raise GraderFault(f"the shell {error}") from None
        return process

    def run_cell(
        self, process: StudentProcess, key: int, cell: Planned, is_shown: bool, is_visible: bool
    ) -> CellRun:
        allowance = self.full.times(max(LEAST_SHARE, 0.5**self.timeouts))
        source = cell.visible if is_visible else cell.source
        try:
            arguments = key, source, is_shown, is_visible and bool(cell.check)
            run = msgspec.convert(process.ask(allowance, "run", *arguments), CellRun)
            if hit := process.interrupted:
                self.timeouts += 1
                return run._replace(error=hit.outcome)
            if cell.check and not (run.error or is_visible):
                fails = (process.ask(allowance, "fails", test) for test in must_fail(source))
                self.rigged += [] if all(fails) else [cell.check]
        except (StudentError, msgspec.ValidationError):
            raise LimitHit("tampering", "broke the shell that runs it") from None
        return run
