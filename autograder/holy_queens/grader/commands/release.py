"""Making the student's copy, through nbgrader."""

import glob
import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import remember_copy
from holy_queens.grader.course.master import read_master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole
from holy_queens.grader.gradebook.database import start_gradebook
from holy_queens.grader.gradebook.registry import register

from .release_checks import vet

# jsonschema takes seconds to load this checker of web addresses, and notebooks need none.
NBGRADER = (
    "import sys; sys.modules['rfc3987_syntax'] = None;"
    "from nbgrader.apps.generateassignmentapp import GenerateAssignmentApp as App;"
    "App.launch_instance()"
)


def release(course: Course, replace_copy: bool = True, with_vetting: bool = True) -> None:
    """nbgrader works in a spare folder and gradebook, so a failure leaves the course as it was."""
    master = read_master(course)
    with tempfile.TemporaryDirectory() as folder:
        spare = Path(folder)
        generate_assignment(course, spare)
        if replace_copy and with_vetting:
            vet(course, master, spare / course.name / course.notebook)
        register(course, spare / "gradebook.db")
        if replace_copy:
            remember_copy(course)
            for made in (path for path in (spare / course.name).rglob("*") if path.is_file()):
                place = course.students_copy.parent / made.relative_to(spare / course.name)
                is_notebook = made.suffix == ".ipynb"
                write_whole(
                    place, without_model_pictures(made) if is_notebook else made.read_bytes()
                )
            remember_copy(course)


def without_model_pictures(handout: Path) -> bytes:
    """nbgrader takes a model answer's text out, and leaves the pictures that were pasted in it."""
    notebook = json.loads(raw := handout.read_bytes())
    if not [cell for cell in notebook.get("cells", []) if drop_unused_pictures(cell)]:
        return raw
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def drop_unused_pictures(cell: dict[str, Any]) -> bool:
    """Says whether there were any."""
    text = unquote("".join(cell["source"]))
    unused = [name for name in cell.get("attachments", {}) if f"attachment:{name}" not in text]
    for name in unused:
        del cell["attachments"][name]
    return bool(unused)


def generate_assignment(course: Course, spare: Path) -> None:
    # nbgrader looks for alembic on PATH, and no virtual environment need be active.
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", f"{os.name}_user")]
    root = course.root
    if glob.has_magic(str(root)):  # nbgrader would read the path as a pattern
        (root := spare / "the course").symlink_to(course.root)
        course.warnings.append(
            "nbgrader's own commands and formgrader cannot find files under a folder with [, * "
            "or ? in its name. To use them, rename it."
        )
    start_gradebook(spare / "gradebook.db")
    done = subprocess.run(
        [
            *(sys.executable, "-c", NBGRADER, "--force"),
            f"--CourseDirectory.assignment_id={course.name}",
            f"--CourseDirectory.root={root}",
            f"--CourseDirectory.release_directory={spare}",
            f"--CourseDirectory.db_url=sqlite:///{spare / 'gradebook.db'}",
        ],
        cwd=course.root,
        env={**os.environ, "PATH": os.pathsep.join([*folders, os.environ.get("PATH", "")])},
        capture_output=True,
        text=True,
    )
    if done.returncode or not (spare / course.name / course.notebook).exists():
        causes = re.findall(r"(?m)^\s*[\w.]+(?:Error|Exception|Refusal): (.*)", done.stderr)
        cause = causes[-1].strip() if causes else done.stderr[-1500:]
        if "nbgrader update" in done.stderr:
            folder = course.master.parent.relative_to(course.root)
            cause = f"Its metadata is of an older nbgrader. Run `nbgrader update {folder}`."
        raise Refusal(f"nbgrader could not make the student's copy from {course.master}.\n{cause}")
