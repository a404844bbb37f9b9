"""A sample class, as nbgrader would have collected it."""

import json
import os
import tempfile
import textwrap
from pathlib import Path

from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.commands.grade import Options, grade
from holy_queens.grader.commands.init import create_course
from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import save_state, write_whole
from holy_queens.grader.package import BUNDLED

MENDED = "sample_05_seven_directions"


def sample_notebook(course: Course, methods: str) -> str:
    """Gives the student's copy, with these in place of the two unwritten methods."""
    notebook = json.loads(course.students_copy.read_bytes())
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            given = "".join(cell["source"]).split("    def propagate")[0]
            cell["source"] = given + textwrap.indent(methods, "    ")
    return json.dumps(notebook)


def run_demo(folder: Path, jobs: int) -> None:
    course = Course.of_exercise(folder.resolve(), HOLY_QUEENS)
    if not course.state("demo.json").exists():
        if course.master.exists():
            raise Refusal(f"{course.root} is a course of your own. Name a new folder for the demo.")
        course = create_course(folder, HOLY_QUEENS)
        save_state(course.state("demo.json"), True)
    with tempfile.TemporaryDirectory() as download:
        for sample in (BUNDLED / "samples").glob("*.txt"):
            path = Course.of_exercise(Path(download), HOLY_QUEENS).submitted(sample.stem)
            write_whole(path, sample_notebook(course, sample.read_text(encoding="utf-8")))
        grade(course, Path(download, "submitted"), Options(jobs, own_samples=True))
    page = os.path.relpath(course.feedback(MENDED))
    print(f"\nOne slip fails many checks, and is charged once. For an example, open\n{page}")
