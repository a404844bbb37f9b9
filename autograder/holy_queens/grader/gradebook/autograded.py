"""The notebook that formgrader shows: the student's answer, and each check with its result."""

import re
from collections.abc import Iterator
from typing import Any

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.files import write_whole
from holy_queens.grader.notebook.document import notebook_text
from holy_queens.grader.notebook.outputs import as_html
from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.times import as_stamp

MISSING = "This answer is missing."
UNTOUCHED = "The answer cell is untouched."


def write_autograded(
    course: Course, master: Master, result: Result, assessment: Assessment
) -> None:
    path = course.autograded(result.student_id)
    for notebook in master.notebooks:
        cells = list(cells_of(notebook, master, assessment))
        write_whole(path.with_name(notebook.file), notebook_text(cells))
    if result.handed_in:  # by which nbgrader knows that this attempt is graded
        write_whole(path.with_name("timestamp.txt"), as_stamp(result.handed_in))
    else:
        path.with_name("timestamp.txt").unlink(missing_ok=True)


def made(kind: str, source: str, **nbgrader: Any) -> dict[str, Any]:
    metadata = {"nbgrader": nbgrader} if nbgrader else {}
    more: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **more}


def as_text(words: str) -> str:
    """Formgrader would run any HTML in a student's text, and has no use for a picture's link."""
    return re.sub("<(?=[A-Za-z/!?])", "&lt;", re.sub(r"!\[", "[picture: ", words))


def cells_of(
    notebook: Notebook, master: Master, assessment: Assessment
) -> Iterator[dict[str, Any]]:
    """Of a plain notebook, all the text is there too. Of an exercise's own, only the questions."""
    checks = {check.name: check for check in master.checks}
    is_plain = master.assignment.is_plain or notebook is not master.notebooks[0]
    for cell in notebook.cells:
        name, is_task = notebook.name_of(cell.grade_id), cell.nbgrader.get("task")
        words = assessment.written.get(name)
        if name in checks and checks[name].prompt and not (is_plain or is_task):
            yield made("markdown", checks[name].prompt)
        if cell is master.main_answer():
            source = assessment.code or f"# {assessment.unreadable or UNTOUCHED}"
        elif cell.nbgrader.get("solution"):
            source = words or f"# {MISSING}" if cell.kind == "code" else as_text(words or MISSING)
        elif name in checks or (is_plain and cell.kind == "markdown"):
            source = cell.source
        else:
            continue
        own = made(cell.kind, source, **cell.nbgrader)
        yield own
        if is_task:
            yield made("markdown", as_text(words or MISSING))
        shown = [
            {
                "output_type": "display_data",
                "data": {"text/html": as_html([output])},
                "metadata": {},
            }
            for output in assessment.shown.get(name, [])
        ]
        if (verdict := assessment.verdicts.get(name)) and verdict.score is not None:
            text = verdict.printed + (verdict.message or "Passed.")
            shown.append({"output_type": "stream", "name": "stdout", "text": text})
        if cell.kind == "code":
            own["outputs"] = shown
        elif name in assessment.shown:
            yield made("code", "") | {"outputs": shown}
