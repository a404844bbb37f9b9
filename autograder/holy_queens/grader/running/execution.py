"""Running a student's notebooks in one folder, and going on after a cell that ends a kernel."""

import contextlib
import copy
import itertools
from collections.abc import Collection

from nbformat import NotebookNode

from holy_queens.grader.calls.outcome import Outcome, past_limit
from holy_queens.grader.course.nbgrader_rules import Rules
from holy_queens.grader.kernel.client import Failure, Kernel
from holy_queens.grader.kernel.inside.protocol import START_KERNEL
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.process import NeedsColdStart, StudentProcess
from holy_queens.grader.kernel.spare import NoSpare, Spare, holdings_at_the_start, leave_a_spare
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
        self.spare: Spare | None = None

    def run(
        self, folder: Contents, left_out: Collection[int] = (), wants_spare: bool = False
    ) -> "Execution":
        """A cell that ends its kernel is left out, and all the others run again.

        With `wants_spare`, a copy of the kernel is left before the first hidden test, if it can be.
        """
        ended: dict[int, Outcome] = {}
        while len(ended) <= MOST_RESTARTS:
            spent = self.seconds, self.timeouts
            self.begin(left_out, {key: Failure(error) for key, error in ended.items()})
            try:
                if self.waiting():
                    self.launcher.fill(folder)
                stop = self.run_notebooks(wants_spare)
            except NeedsColdStart:
                self.launcher.is_cold = True
                continue
            except NoSpare:
                wants_spare, (self.seconds, self.timeouts) = False, spent
                continue
            if not stop:
                break
            ended[stop[0]] = stop[1]
            self.failures[stop[0]] = Failure(stop[1])
            if stop[1].cause == "deadline":
                break
        self.finish(ended)
        return self

    def run_on_from(self, first: "Execution", left_out: Collection[int]) -> bool:
        """Goes on in the spare kernel that `first` has left. False if it has to be run anew."""
        if not (first.spare and (woken := first.spare.wake())):
            return False
        timeouts = self.timeouts
        self.begin(left_out, {key: first.failures[key] for key in range(first.first_secret)})
        with contextlib.suppress(NeedsColdStart):
            stop = self.run_notebooks(woken={self.plan[first.first_secret].notebook: woken})
            # A copy may lack something, such as a lock, so no error is believed of it alone.
            errors = {
                i: failure.error.cause for i, failure in self.failures.items() if failure.error
            }
            known = {
                i: failure.error.cause for i, failure in first.failures.items() if failure.error
            }
            if not stop and errors.items() <= known.items() and self.timeouts == timeouts:
                self.finish({})
                return True
        self.timeouts = timeouts
        return False

    def drop_spare(self) -> None:
        if self.spare:
            self.spare.drop()
            self.spare = None

    def begin(self, left_out: Collection[int], known: dict[int, Failure]) -> None:
        self.drop_spare()
        self.cells = {key: planned.cell.as_node() for key, planned in enumerate(self.plan)}
        self.before_secrets, self.rigged = {}, []
        self.failures = dict.fromkeys(left_out, Failure()) | known

    def finish(self, ended: dict[int, Outcome]) -> None:
        """`ended` says how each cell that ended a kernel did so."""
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

    def waiting(self) -> list[int]:
        return [i for i, cell in enumerate(self.plan) if cell.source and i not in self.failures]

    def key_of(self, check: str) -> int:
        return next(key for key, planned in enumerate(self.plan) if planned.check == check)

    def run_notebooks(
        self, wants_spare: bool = False, woken: dict[str, StudentProcess] | None = None
    ) -> tuple[int, Outcome] | None:
        """Gives the cell that ended a kernel, and how. `woken` has any kernel that runs."""
        for name, group in itertools.groupby(self.waiting(), lambda key: self.plan[key].notebook):
            keys = list(group)
            process = (woken or {}).get(name) or StudentProcess(self.launcher, START_KERNEL)
            kernel = Kernel(process, self.rules, self.cells)
            has_secret = wants_spare and self.first_secret in keys
            try:
                holdings = holdings_at_the_start(process) if has_secret else None
                for key in keys:
                    if holdings and key == self.first_secret and not kernel.has_widgets:
                        self.spare = leave_a_spare(process, holdings)
                    self.run_cell(kernel, key)
            except LimitHit as hit:
                self.timeouts += hit.is_timeout
                return key, hit.outcome
            finally:
                kernel.process.stop()
                self.seconds += kernel.process.seconds
        return None

    def stalled_in(self, notebook: str) -> set[str]:
        """Names the student's functions that were running when a cell's time was up."""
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
