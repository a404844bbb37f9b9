"""Making the student's copy, through nbgrader."""

import contextlib
import copy
import glob
import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SchemaTooOldError

from holy_queens.grader.course.config import importing_from
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import remember_copy
from holy_queens.grader.course.master import read_master
from holy_queens.grader.course.source_folder import WITHHELD, withhold_secrets
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole
from holy_queens.grader.store.gradebook_db import start_gradebook
from holy_queens.grader.store.registry import register

from .checks import ReleaseChecks


def release(course: Course, with_checks: bool = True) -> None:
    """Afterwards the release folder holds what the source makes, and nothing else."""
    master = read_master(course)
    with generated(course) as (made, gradebook):
        if with_checks:
            course.assignment.stage(ReleaseChecks)(course, master, made).check()
        register(course, gradebook)
        remember_copy(course)
        withdraw(course, made)
        write_copies(course, made, only_missing=False)


def catch_up(course: Course) -> None:
    """Makes the gradebook follow the master, for `grade`. Only a copy that is missing is made."""
    with generated(course) as (made, gradebook):
        register(course, gradebook)
        if course.students_copy.parent.exists():  # a file may have been kept out on purpose
            made = {name: path for name, path in made.items() if path.suffix == ".ipynb"}
        write_copies(course, made, only_missing=True)


@contextlib.contextmanager
def generated(course: Course) -> Iterator[tuple[dict[str, Path], Path]]:
    """nbgrader works in a spare folder and gradebook, so a failure leaves the course as it was."""
    with tempfile.TemporaryDirectory() as folder:
        generate_assignment(course, spare := Path(folder))
        if names := withhold_secrets(course.master.parent, spare / course.name, course.rules):
            course.warnings.append(WITHHELD.format(", ".join(names)))
        yield paths_in(spare / course.name), spare / "gradebook.db"


def paths_in(folder: Path) -> dict[str, Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() or path.is_symlink())
    return {path.relative_to(folder).as_posix(): path for path in found}


def withdraw(course: Course, made: dict[str, Path]) -> None:
    """Moves aside what is no longer handed out. A person may have put it there, so it is kept."""
    folder, kept = (
        course.students_copy.parent,
        course.state(f"withdrawn/{datetime.now():%F %H%M%S}"),
    )
    if gone := [name for name in paths_in(folder) if name not in made]:
        for name in gone:
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / name, kept / name)
        course.warnings.append(f"No longer handed out, and moved to {kept}: {', '.join(gone)}")
    for inner in sorted(folder.rglob("*"), reverse=True):
        if inner.is_dir() and not any(inner.iterdir()):
            inner.rmdir()


def write_copies(course: Course, made: dict[str, Path], only_missing: bool) -> None:
    for name, path in made.items():
        place = course.students_copy.parent / name
        if not (only_missing and place.exists()):
            is_notebook = path.suffix == ".ipynb"
            write_whole(place, without_model_pictures(path) if is_notebook else path.read_bytes())
    remember_copy(course)


def without_model_pictures(handout: Path) -> bytes:
    """nbgrader takes a model answer's text out, and leaves the pictures that were pasted in it."""
    notebook = json.loads(raw := handout.read_bytes())
    if not [cell for cell in notebook.get("cells", []) if drop_unused_pictures(cell)]:
        return raw
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def drop_unused_pictures(cell: dict[str, Any]) -> bool:
    """Deletes the attachments that the cell's text does not show. True if there were any."""
    text = unquote("".join(cell["source"]))
    unused = [name for name in cell.get("attachments", {}) if f"attachment:{name}" not in text]
    for name in unused:
        del cell["attachments"][name]
    return bool(unused)


class Errors(logging.Handler):
    """nbgrader logs what went wrong, and then raises an error that does not say."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.found: list[BaseException | str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.found.append(sys.exc_info()[1] or record.getMessage())


def generate_assignment(course: Course, spare: Path) -> None:
    root = course.root
    if glob.has_magic(str(root)):  # nbgrader would read the path as a pattern
        (root := spare / "the course").symlink_to(course.root)
        course.warnings.append(
            "nbgrader's own commands and formgrader cannot find files under a folder with [, * "
            "or ? in its name. To use them, rename it."
        )
    start_gradebook(spare / "gradebook.db")
    config, log = copy.deepcopy(course.config), logging.Logger("nbgrader")
    log.addHandler(errors := Errors())
    config.InlineHelpers.withholds = False  # we do, and say so
    config.CourseDirectory.update(assignment_id=course.name, root=str(root))
    config.CourseDirectory.update(
        release_directory=str(spare), db_url=f"sqlite:///{spare / 'gradebook.db'}"
    )
    try:
        with importing_from(course.root):
            GenerateAssignment(
                CourseDirectory(config=config), config=config, log=log, force=True
            ).start()
    except (NbGraderException, ImportError) as error:
        cause = [*errors.found, error][0]
        if isinstance(cause, SchemaTooOldError):
            folder = course.master.parent.relative_to(course.root)
            cause = f"Its metadata is of an older nbgrader. Run `nbgrader update {folder}`."
        raise Refusal(
            f"nbgrader could not make the student's copy from {course.master}.\n{cause}"
        ) from error
