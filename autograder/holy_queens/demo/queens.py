"""The sample class's answers to Holy Queens, as nbgrader would have collected them."""

import json
import tempfile
import textwrap
from pathlib import Path

from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.commands.grade import Options, grade
from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import write_whole
from holy_queens.grader.package import BUNDLED


def sample_notebook(course: Course, methods: str) -> str:
    """Gives the student's copy, with these in place of the two unwritten methods."""
    notebook = json.loads(course.students_copy.read_bytes())
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            given = "".join(cell["source"]).split("    def propagate")[0]
            cell["source"] = given + textwrap.indent(methods, "    ")
    return json.dumps(notebook)


def grade_the_queens(course: Course, options: Options) -> None:
    with tempfile.TemporaryDirectory() as download:
        for sample in (BUNDLED / "samples").glob("*.txt"):
            path = Course.of_exercise(Path(download), HOLY_QUEENS).submitted(sample.stem)
            write_whole(path, sample_notebook(course, sample.read_text(encoding="utf-8")))
        grade(course, Path(download, "submitted"), options)
