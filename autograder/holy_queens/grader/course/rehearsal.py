"""A copy of a course for a dry run."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holy_queens.grader.files import is_linked, write_whole

from .folder import Course


@contextlib.contextmanager
def rehearsal(course: Course) -> Iterator[Course]:
    """Gives the course with a copy of all that a run changes, which is thrown away afterwards."""

    def places(of: Course) -> list[Path]:
        work = [of.submitted(student).parent for student in course.students()]
        files = [of.format_file, of.database, of.gradebook, of.settings_file]
        folders = [of.rubric_file.parent, of.students_copy.parent, *work]
        return [of.state(""), *files, *folders]

    with tempfile.TemporaryDirectory() as spare:
        copy = replace(course, spare=Path(spare).resolve())
        for real, made in zip(places(course), places(copy)):
            if real.parent.parent == course.folder("submitted") and is_linked(real):
                made.parent.mkdir(parents=True)
                made.symlink_to(real.resolve())
            elif real.is_dir():
                shutil.copytree(real, made, symlinks=True)
            elif real.exists():
                write_whole(made, real.read_bytes())
        yield copy
