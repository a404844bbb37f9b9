"""Before a handout goes out: it runs alone, and `grade` will be able to grade it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.document import Cell, read_cells
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.package import PACKAGE
from holy_queens.grader.results import points

CLOCK = re.compile(
    r"\b(process_time|perf_counter|monotonic|time\.time|thread_time)(_ns)?\(|\btimeit\b"
)


def check_release(course: Course, master: Master, made: dict[str, Path]) -> None:
    """`made` are the files of the new handout."""
    cells = read_cells(made[course.notebook])
    master = master._replace(public={n: p for n, p in made.items() if p.suffix != ".ipynb"})
    if master.main_notebook:
        check_exercise(course, master, cells)
    if sys.platform != "win32":  # where nothing can be graded
        run_model_answer(course, master, cells)
    course.warnings.extend([*clock_warnings(master), *stale_points(master)])


def check_exercise(course: Course, master: Master, handout: list[Cell]) -> None:
    answers = "\n".join(cell.source for cell in master.answer_cells())
    if not re.search(rf"(?m)^{course.assignment.opening}\b", answers):
        raise Refusal(
            f"The master's answer cell has to define `{course.assignment.opening}`, under that "
            "name: `grade` finds each student's answer by it."
        )
    for number, cell in enumerate(handout, 1):
        imports = [s for s in split_cell(cell.source) if s.is_import and cell.kind == "code"]
        if any(re.search(rf"\b{PACKAGE.name}\b", statement.source) for statement in imports):
            raise Refusal(
                f"The student's copy would not run alone: its cell {cell.grade_id or number} needs "
                f"the {PACKAGE.name} package. Import the hidden checks only between BEGIN and END "
                "HIDDEN TESTS. If the cell is a set-up cell, nbgrader_config.py lacks the lines "
                "that `init` adds."
            )
    for check in (check for check in master.checks_in(master.notebooks[0]) if not check.has_title):
        course.warnings.append(
            f"The graded cell {check.name} has no title, so students will see it as "
            f'"{check.title}". Start it with a comment, such as `# Counts the walls`.'
        )


def clock_warnings(master: Master) -> list[str]:
    return [
        f"The graded cell {check.name} reads a clock, so its score may differ from one machine to "
        "the next."
        for check in master.checks
        if check.is_in_kernel and CLOCK.search(check.code.rest)
    ]


def stale_points(master: Master) -> Iterator[str]:
    """Where the text names points, as in "(25 points)", that the graded cells do not give."""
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


def run_model_answer(course: Course, master: Master, handout: list[Cell]) -> None:
    # Windows cannot import these.
    from holy_queens.grader.judge.assess import Assessor
    from holy_queens.grader.judge.model_answer import check_master, errors_in_handout
    from holy_queens.grader.kernel.environment import sandbox_for
    from holy_queens.grader.kernel.kernelspec import BrokenKernel
    from holy_queens.grader.kernel.launcher import Launcher

    try:
        sandbox = sandbox_for(course, master)
    except BrokenKernel as cause:  # a handout needs no kernel
        course.warnings.append(f"The model answer was not checked. {cause}")
        return
    with Launcher(sandbox._replace(required=False)) as launcher:
        handed_out = HandedOut(course.assignment, handout)
        assessor = Assessor(master, handed_out, launcher, course.settings.marking)
        course.alerts.extend(check_master(assessor))
        if master.main_notebook and course.alerts:
            raise Refusal("\n".join(["Nothing is handed out.", *course.alerts]))
        if master.main_notebook:
            course.warnings.extend(errors_in_handout(assessor)[:1])
