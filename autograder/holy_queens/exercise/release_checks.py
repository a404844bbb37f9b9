"""Checking, before Holy Queens is handed out, that the student's copy runs alone."""

import re
from typing import TYPE_CHECKING

from holy_queens.exercise.reading.check_calls import answer_cells
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.releasing.checks import ReleaseChecks
from holy_queens.grader.running.restoring import Planned

if TYPE_CHECKING:
    from holy_queens.grader.kernel.launcher import Launcher


class ExerciseReleaseChecks(ReleaseChecks):
    def check(self) -> None:
        self.check_the_text()
        super().check()

    def check_the_text(self) -> None:
        course, master = self.course, self.master
        answers = "\n".join(cell.source for cell in answer_cells(master.notebooks[0]))
        if not re.search(rf"(?m)^{course.assignment.opening}\b", answers):
            raise Refusal(
                f"The master's answer cell has to define `{course.assignment.opening}`, under "
                "that name: `grade` finds each student's answer by it."
            )
        for number, cell in enumerate(self.handout, 1):
            imports = [s for s in split_cell(cell.source) if s.is_import and cell.kind == "code"]
            if any(re.search(rf"\b{PACKAGE.name}\b", statement.source) for statement in imports):
                raise Refusal(
                    f"The student's copy would not run alone: its cell {cell.grade_id or number} "
                    f"needs the {PACKAGE.name} package. Import the hidden checks only between "
                    "BEGIN and END HIDDEN TESTS. If the cell is a set-up cell, nbgrader_config.py "
                    "lacks the lines that `init` adds."
                )
        for check in (
            check for check in master.checks_in(master.notebooks[0]) if not check.has_title
        ):
            course.warnings.append(
                f"The graded cell {check.name} has no title, so students will see it as "
                f'"{check.title}". Start it with a comment, such as `# Counts the walls`.'
            )

    def run_model_answer(self, launcher: "Launcher") -> None:
        """Also runs the whole lesson, which grading skips, with the model answer in place."""
        from holy_queens.grader.running.execution import Execution  # which Windows cannot import

        super().run_model_answer(launcher)
        master, lesson, plan = self.master, self.master.notebooks[0], []
        answers = {cell.grade_id: cell.source for cell in answer_cells(lesson)}
        for place, cell in enumerate(self.handout):
            source = answers.get(cell.grade_id, cell.source) if cell.kind == "code" else ""
            plan.append(Planned(lesson.name, cell, source, source, place))
        run = Execution(launcher, master.rules, plan, is_visible=True).run(dict(master.public))
        for place, (error, *_) in sorted(run.failures.items()):
            if error:
                self.course.warnings.append(
                    f"In the student's copy, even with the model answer, cell {plan[place].name} "
                    f"{error.described}"
                )
                return
