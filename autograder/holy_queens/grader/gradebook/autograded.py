"""The notebook that formgrader shows: the student's answer, and each check with its result."""

import re
from typing import Any

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.files import write_whole
from holy_queens.grader.notebook.document import notebook_text
from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.times import as_stamp

MISSING = "This answer is missing."


def write_autograded(
    course: Course, master: Master, result: Result, assessment: Assessment
) -> None:
    checks = {check.name: check for check in master.checks}
    cells: list[dict[str, Any]] = []
    for cell in master.cells:
        name = cell.grade_id
        if name in checks and checks[name].prompt:
            cells.append({"cell_type": "markdown", "metadata": {}, "source": checks[name].prompt})
        if cell is master.main_answer():
            source = (
                assessment.code or f"# {assessment.unreadable or 'The answer cell is untouched.'}"
            )
        elif cell.nbgrader.get("solution") and cell.kind == "code":
            source = assessment.written.get(name) or f"# {MISSING}"
        elif cell.nbgrader.get("solution"):
            # Formgrader would run any HTML in a student's text.
            source = re.sub("<(?=[A-Za-z/!?])", "&lt;", assessment.written.get(name) or MISSING)
        elif name in checks:
            source = cell.source
        else:
            continue
        made: dict[str, Any] = {
            "cell_type": cell.kind,
            "metadata": {"nbgrader": cell.nbgrader},
            "source": source,
        }
        if cell.kind == "code":
            made |= {"execution_count": None, "outputs": outputs(assessment, name)}
        cells.append(made)
    path = course.autograded(result.student_id)
    write_whole(path, notebook_text(cells))
    if result.handed_in:  # by which nbgrader knows that this attempt is graded
        write_whole(path.with_name("timestamp.txt"), as_stamp(result.handed_in))
    else:
        path.with_name("timestamp.txt").unlink(missing_ok=True)


def outputs(assessment: Assessment, name: str) -> list[dict[str, Any]]:
    if not (verdict := assessment.verdicts.get(name)) or verdict.score is None:
        return []
    return [{"output_type": "stream", "name": "stdout", "text": verdict.message or "Passed."}]
