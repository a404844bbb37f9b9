"""Before a handout goes out: it runs alone, and `grade` will be able to grade it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from holy_queens.grader.checks.script import clock_warnings
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.document import read_cells
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.magics import as_python, open_cell_magics
from holy_queens.grader.results import points
from holy_queens.grader.sandbox.launcher import PACKAGE, Launcher, Sandbox

LONGEST_RUN = 300  # seconds
RUN_ALONE = f"""
import json, sys, unittest.mock
sys.modules["{PACKAGE.name}"] = None
names = dict(__name__="__main__", get_ipython=unittest.mock.MagicMock(), display=print)
errors = []
for cell, source in json.load(sys.stdin):
    try:
        exec(source, names)
    except BaseException as error:
        errors.append([cell, f"{{type(error).__name__}}: {{error}}"[:300]])
sys.__stdout__.write("\\n" + json.dumps(errors))
"""


def vet(course: Course, master: Master, handout: Path) -> None:
    if not course.assignment.is_plain:
        vet_exercise(course, master, handout)
    if sys.platform != "win32":  # where nothing can be graded
        check_model_answer(course, master, handout)
    course.warnings.extend([*clock_warnings(master), *stale_points(master)])


def vet_exercise(course: Course, master: Master, handout: Path) -> None:
    answers = {cell.grade_id: cell.source for cell in master.answer_cells()}
    if not re.search(rf"(?m)^{course.assignment.opening}\b", "\n".join(answers.values())):
        raise Refusal(
            f"The master's answer cell has to define `{course.assignment.opening}`, under that "
            "name: `grade` finds each student's answer by it."
        )
    sources = [
        (cell.grade_id or f"number {number}", answers.get(cell.grade_id, cell.source))
        for number, cell in enumerate(read_cells(handout), 1)
        if cell.kind == "code"
    ]
    run_alone(course, sources, handout.parent)
    for check in (check for check in master.checks_in(master.notebooks[0]) if not check.has_title):
        course.warnings.append(
            f"The graded cell {check.name} has no title, so students will see it as "
            f'"{check.title}". Start it with a comment, such as `# Counts the walls`.'
        )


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


def run_alone(course: Course, sources: list[tuple[str, str]], folder: Path) -> None:
    """With the model answer in place, and without this package."""
    cells = [(name, as_python(open_cell_magics(source))) for name, source in sources]
    quiet = {"MPLBACKEND": "agg", "NBGRADER_EXECUTION": "validate", "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryDirectory() as spare:  # the cells may write files
        try:
            done = subprocess.run(
                [sys.executable, "-c", RUN_ALONE],
                input=json.dumps(cells),
                cwd=shutil.copytree(folder, Path(spare, "handout")),
                env={**os.environ, **quiet},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=LONGEST_RUN,
            )
            errors = json.loads(done.stdout.rpartition("\n")[2])
        except (subprocess.TimeoutExpired, ValueError):
            raise Refusal(
                "The student's copy does not run to its end. Correct the master."
            ) from None
    for cell, error in errors:
        if PACKAGE.name in error:
            raise Refusal(
                f"The student's copy would not run alone: its cell {cell} needs the {PACKAGE.name} "
                "package. Import the hidden checks only between BEGIN and END HIDDEN TESTS. If the "
                "cell is a set-up cell, nbgrader_config.py lacks the lines that `init` adds."
            )
    for cell, error in errors[:1]:
        course.warnings.append(
            f"In the student's copy, even with the model answer, cell {cell} raises {error}"
        )


def check_model_answer(course: Course, master: Master, handout: Path) -> None:
    from holy_queens.grader.judge.assess import Assessor  # which Windows cannot import
    from holy_queens.grader.judge.model_answer import check_master

    handed_out = HandedOut(course.assignment, read_cells(handout))
    sandbox = Sandbox(course.limits, (course.root,), required=False)
    with Launcher(sandbox, course.assignment.call) as launcher:
        assessor = Assessor(master, handed_out, launcher, course.settings.marking)
        course.warnings.extend(check_master(assessor))
