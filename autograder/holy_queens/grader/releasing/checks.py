"""Checking, before a handout goes out, that `grade` will be able to grade it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.document import read_cells
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import points

if TYPE_CHECKING:
    from holy_queens.grader.kernel.launcher import Launcher

CLOCK = re.compile(
    r"\b(process_time|perf_counter|monotonic|time\.time|thread_time)(_ns)?\(|\btimeit\b"
)


class ReleaseChecks:
    def __init__(self, course: Course, master: Master, made: dict[str, Path]) -> None:
        """`made` are the files of the new handout."""
        self.course, self.handout = course, read_cells(made[course.notebook])
        self.master = master._replace(
            public={n: p for n, p in made.items() if p.suffix != ".ipynb"}
        )

    def check(self) -> None:
        if sys.platform != "win32":  # where nothing can be graded
            self.start_a_kernel()
        self.course.warnings.extend([*clock_warnings(self.master), *stale_points(self.master)])

    def start_a_kernel(self) -> None:
        # Windows cannot import these.
        from holy_queens.grader.kernel.environment import sandbox_for
        from holy_queens.grader.kernel.kernelspec import BrokenKernel
        from holy_queens.grader.kernel.launcher import Launcher

        try:
            sandbox = sandbox_for(self.course, self.master)
        except BrokenKernel as cause:  # a handout needs no kernel
            self.course.warnings.append(f"The model answer was not checked. {cause}")
            return
        with Launcher(sandbox._replace(required=False)) as launcher:
            self.run_model_answer(launcher)

    def run_model_answer(self, launcher: "Launcher") -> None:
        from holy_queens.grader.judge.assess import Assessor
        from holy_queens.grader.judge.model_answer import check_master

        course, assignment = self.course, self.course.assignment
        handed_out = assignment.stage(HandedOut)(assignment, self.handout)
        assessor = assignment.stage(Assessor)(self.master, handed_out, launcher, None)
        course.alerts.extend(check_master(assessor))
        if assignment.model_must_pass and course.alerts:
            raise Refusal("\n".join(["Nothing is handed out.", *course.alerts]))


def clock_warnings(master: Master) -> list[str]:
    return [
        f"The graded cell {check.name} reads a clock, so its score may differ from one machine to "
        "the next."
        for check in master.checks
        if check.is_in_kernel and CLOCK.search(check.code.rest)
    ]


def stale_points(master: Master) -> Iterator[str]:
    """Tells where the text names points, as in "(25 points)", that the graded cells do not give."""
    questions = {name: master.points_of(name) for name in master.questions()}
    anything = {master.max_score, *questions.values(), *(check.points for check in master.checks)}
    text = "\n".join(cell.source for cell in master.cells if cell.kind == "markdown")
    for found in re.finditer(r"(?im)^(.*?)\((\d+(?:\.\d+)?) *(?:points?|pts?|marks?)\)", text):
        named = [name for name in questions if re.search(rf"`{re.escape(name)}\b", found[1])]
        if float(found[2]) not in ({questions[named[0]]} if named else anything):
            fact = "no question is worth that"
            if named:
                fact = f"{named[0]} is worth {points(questions[named[0]])}"
            yield f'The master\'s text says "{found[0].strip()[-70:]}", but {fact}.'
