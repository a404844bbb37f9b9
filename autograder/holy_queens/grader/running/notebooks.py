"""Judging the graded cells that run beside the student's own, as nbgrader runs them.

One run gives the scores. All that a student is shown comes from cells that ran before any hidden
test, or from a second run without those, so that no code can pass a hidden test on.
"""

import re
from typing import NamedTuple

from holy_queens.grader.checks.script import CLOCK
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.files import Files, files_in
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import Doubt, Output, Verdict
from holy_queens.grader.sandbox.cell_run import CellRun
from holy_queens.grader.sandbox.launcher import PACKAGE, Launcher

from .execution import ShellRun
from .restoring import Planned, restored
from .scoring import explained, own_line, scored

IMPORT = re.compile(r"(?m)^(?:from +([\w.]+) +import|import +([\w.]+)|%(matplotlib))")
SET_UP = "the lost points may be the fault of our set-up: "


class Trouble(NamedTuple):
    """A limit or a refusal, which nbgrader might not have met."""

    cell: Planned
    run: CellRun

    @property
    def is_limit(self) -> bool:
        return bool(self.run.error and self.run.error.kind == "limit")

    def __str__(self) -> str:
        error, name = self.run.error, self.cell.name[:60]
        if error and (self.is_limit or error.may_be_ours):
            return f"the cell {name} {error.described[:300]}"
        return f"the cell {name} could not start the command `{self.run.refused[:100]}`"


class Judged(NamedTuple):
    verdicts: dict[str, Verdict] = {}
    outputs: dict[int, list[Output]] = {}  # by the index of the student's cell
    doubts: list[Doubt] = []
    troubles: list[Trouble] = []  # that came before lost points
    seconds: float = 0

    @property
    def score(self) -> float:
        return sum(verdict.score or 0 for verdict in self.verdicts.values())


def imports_of(master: Master) -> list[str]:
    """The installed modules that its cells import."""
    code = [c.source for notebook in master.notebooks for c in notebook.cells if c.kind == "code"]
    local = {"", PACKAGE.name, *(path.stem for path in master.folder.iterdir())}
    imported = {"".join(names) for source in code for names in IMPORT.findall(source)}
    if any("np.testing" in source for source in code):  # which numpy imports on its first use
        imported.add("numpy.testing")
    return sorted(name for name in imported if name.split(".")[0] not in local)


class Beside:
    def __init__(self, master: Master, handed_out: HandedOut, launcher: Launcher) -> None:
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        cells = [cell for notebook in master.notebooks for cell in notebook.cells]
        code = [cell for cell in cells if cell.kind == "code"]
        self.has_real_clocks = any(CLOCK.search(c.source) for c in code if c.nbgrader.get("grade"))
        given = files_in(master.folder, with_links=True)
        given = {name: raw for name, raw in given.items() if not name.endswith(".ipynb")}
        self.given = master.rules.working_folder({}, given)
        self.warm = imports_of(master)

    def judge(
        self, notebook: Notebook, cells: list[Cell], files: Files, shown: set[int] | None = None
    ) -> Judged:
        """`shown` are the student's cells whose outputs are wanted. None asks only for scores."""
        checks = [check for check in self.master.checks_in(notebook) if check.is_beside]
        if not checks:
            return Judged()
        plan = restored(cells, notebook, self.master, self.handed_out.of(notebook.name))
        files = self.master.rules.working_folder(files, self.given)
        judged = self.in_order(plan, files, shown)
        as_handed_out = sorted(plan, key=lambda cell: cell.place)
        if as_handed_out != plan and any(v.message for v in judged.verdicts.values()):
            judged = max(judged, self.in_order(as_handed_out, files, shown), key=lambda j: j.score)
        return judged

    def in_order(self, plan: list[Planned], files: Files, shown: set[int] | None) -> Judged:
        wanted = [i for i, cell in enumerate(plan) if cell.own in (shown or ())]
        tests = {i: self.master.check(cell.check) for i, cell in enumerate(plan) if cell.check}
        if not (plan := plan[: max([*wanted, *tests], default=-1) + 1]):
            return Judged()
        is_secret = (cell.source.strip() != cell.visible.strip() for cell in plan)
        clean = next((i for i, is_hidden in enumerate(is_secret) if is_hidden), len(plan))
        first = self.shell(files).run(plan, {*tests, *(i for i in wanted if i < clean)}, False)
        verdicts = {
            i: scored(check, first.runs[i], self.master.rules) for i, check in tests.items()
        }
        failed = [i for i, verdict in verdicts.items() if verdict.message]
        runs, later = first.runs, [i for i in wanted if i >= clean]
        again = failed + [i for i in later if runs[i].outputs or runs[i].error]
        if again and shown is not None:
            second = self.shell(files)
            second.timeouts = 3 * first.timeouts
            seen = second.run(plan[: max(again) + 1], later, True).runs
            runs = {i: runs[i] if i < clean else seen.get(i, CellRun()) for i in wanted}
            for i in failed:
                verdict = verdicts[i]._replace(place=own_line(first.runs[i], plan))
                verdicts[i] = explained(verdict, i, plan, seen)
        doubts, troubles = self.doubts_on(plan, first, failed)
        return Judged(
            {tests[i].name: verdict for i, verdict in verdicts.items()},
            {plan[i].own or 0: outputs_of(runs[i]) for i in wanted},
            doubts,
            troubles,
            first.seconds,
        )

    def shell(self, files: Files) -> ShellRun:
        return ShellRun(self.launcher.of_shells(self.warm), files, self.has_real_clocks)

    def doubts_on(
        self, plan: list[Planned], shell: ShellRun, failed: list[int]
    ) -> tuple[list[Doubt], list[Trouble]]:
        doubts, troubles = [], {}
        for i, run in shell.runs.items():
            error = run.error
            is_limit = error and error.kind == "limit" and error.cause not in ("recursion", "input")
            if is_limit or run.refused or (error and error.may_be_ours):
                troubles[i] = Trouble(plan[i], run)
        for i in failed:
            for trouble in [troubles[key] for key in troubles if key <= i][:1]:
                text = str(trouble) if trouble.is_limit else f"{SET_UP}{trouble}"
                doubts.append(Doubt(self.master.check(plan[i].check).question, text))
        for name in shell.rigged:
            text = "the answer makes a test pass that must fail, so its checks may be rigged"
            doubts.append(Doubt(self.master.check(name).question, text))
        before_a_loss = [
            trouble for key, trouble in troubles.items() if key <= max(failed, default=-1)
        ]
        return list(dict.fromkeys(doubts)), before_a_loss


def outputs_of(run: CellRun) -> list[Output]:
    outputs = [Output(*output) for output in run.outputs]
    if error := run.error:
        outputs.append(Output("error", f"This cell {error.described[:600]}"))
    return outputs
