"""Running a student's notebooks in one folder, and going on after a cell that ends a kernel."""

import copy
import itertools
from collections.abc import Collection

from nbformat import NotebookNode

from holy_queens.grader.calls.outcome import Outcome, past_limit
from holy_queens.grader.course.rules import Rules
from holy_queens.grader.kernel.client import Failure, Kernel
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.process import NeedsColdStart
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.scratch import Contents
from holy_queens.grader.sandbox.watchdog import Allowance

from .restoring import Planned, words_in

MOST_RESTARTS, LEAST_SHARE = 6, 1 / 8
SECONDS_AFTER_A_TIMEOUT = 2
SKIPPED = past_limit("skipped", "was not run, because earlier cells ended the kernel too often")


class Execution:
    """After `run`, `cells` and `failures` have what each cell of the plan gave."""

    def __init__(self, launcher: Launcher, rules: Rules, plan: list[Planned], is_visible: bool):
        """With `is_visible`, no kernel sees a hidden part."""
        self.launcher, self.rules, self.plan, self.is_visible = launcher, rules, plan, is_visible
        self.full = Allowance(launcher.limits.cpu_seconds, launcher.limits.wait_seconds)
        secrets = (key for key, cell in enumerate(plan) if cell.is_secret and not is_visible)
        self.first_secret = next(secrets, len(plan))
        self.cells: dict[int, NotebookNode] = {}
        self.before_secrets: dict[int, NotebookNode] = {}  # a hidden test can update a display
        self.failures: dict[int, Failure] = {}
        self.rigged: list[str] = []  # the checks after which a test that must fail passed
        self.timeouts = 0
        self.seconds = 0.0

    def run(self, folder: Contents, left_out: Collection[int] = ()) -> "Execution":
        """A cell that ends its kernel is left out, and all the others run again."""
        ended: dict[int, Outcome] = {}
        while len(ended) <= MOST_RESTARTS:
            self.cells = {key: planned.cell.as_node() for key, planned in enumerate(self.plan)}
            self.before_secrets = {}
            self.failures, self.rigged = dict.fromkeys([*left_out], Failure()), []
            self.failures |= {key: Failure(error) for key, error in ended.items()}
            try:
                stop = self.run_notebooks(folder)
            except NeedsColdStart:
                self.launcher.is_cold = True
                continue
            if not stop:
                break
            ended[stop[0]] = stop[1]
            self.failures[stop[0]] = Failure(stop[1])
            if stop[1].cause == "deadline":
                break
        for key, planned in enumerate(self.plan):
            if key not in self.failures and planned.source.strip():
                ended[key] = SKIPPED
            self.failures.setdefault(key, Failure(ended.get(key)))
            if key in ended:
                self.cells[key].outputs.append(as_output(ended[key]))
            if key in ended or key not in self.before_secrets:
                self.before_secrets[key] = self.cells[key]
            self.rules.tidy(self.cells[key])
            self.rules.tidy(self.before_secrets[key])
        return self

    def key_of(self, check: str) -> int:
        return next(key for key, planned in enumerate(self.plan) if planned.check == check)

    def run_notebooks(self, folder: Contents) -> tuple[int, Outcome] | None:
        """Gives the cell that ended a kernel, and how."""
        waiting = [i for i, cell in enumerate(self.plan) if cell.source and i not in self.failures]
        if waiting:
            self.launcher.fill(folder)
        for _, keys in itertools.groupby(waiting, lambda key: self.plan[key].notebook):
            kernel = Kernel(self.launcher, self.rules, self.cells)
            try:
                for key in keys:
                    self.run_cell(kernel, key)
            except LimitHit as hit:
                self.timeouts += hit.is_timeout
                return key, hit.outcome
            finally:
                kernel.process.stop()
                self.seconds += kernel.process.seconds
        return None

    def stalled_in(self, notebook: str) -> set[str]:
        """The student's functions that were running when a cell's time was up."""
        stops = (failure for failure in self.failures.values() if failure.is_timeout)
        names: set[str] = set()
        for key, line in (place for failure in stops for place in failure.lines):
            if 0 <= key < len(self.plan) and self.plan[key].notebook == notebook:
                above = [s for s in split_cell(self.plan[key].source.lstrip()) if s.line <= line]
                names.update(*(s.binds for s in above[-1:] if s.source.startswith("def ")))
        return names

    def run_cell(self, kernel: Kernel, key: int) -> None:
        planned, share = self.plan[key], max(LEAST_SHARE, 0.5**self.timeouts)
        if planned.check and self.stalled_in(planned.notebook) & words_in(planned.source):
            share = min(share, SECONDS_AFTER_A_TIMEOUT / self.full.cpu)
        allowance = self.full.times(share)
        source = planned.visible if self.is_visible else planned.source
        if key >= self.first_secret and not self.before_secrets:
            self.before_secrets = copy.deepcopy(
                {i: self.cells[i] for i in range(self.first_secret)}
            )
        failure = self.failures[key] = kernel.run(key, source, allowance, bool(planned.check))
        self.timeouts += failure.is_timeout
        is_passed = planned.check and not (failure.error or self.is_visible)
        if is_passed and kernel.is_rigged(source, allowance):
            self.rigged.append(planned.check)


def as_output(error: Outcome) -> NotebookNode:
    text = f"This cell {error.described}."
    return NotebookNode(output_type="error", ename="Stopped", evalue=text, traceback=[text])
