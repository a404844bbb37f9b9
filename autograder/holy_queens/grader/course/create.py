"""Making a new course."""

import contextlib
from pathlib import Path

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole

from .folder import Course
from .release import release
from .settings import write_settings


def create_course(folder: Path, assignment: Assignment) -> Course:
    course = Course(folder.resolve(), assignment)
    copies = {
        course.master: course.notebook,
        course.root / "nbgrader_config.py": "nbgrader_config.py",
        course.root / "limits.toml": "limits.toml",
        course.root / "explore" / "explore.ipynb": "explore.ipynb",
    }
    for path in (*copies, course.settings_file, course.students_copy, course.gradebook):
        if path.exists():
            raise Refusal(f"{path} already exists, and init never overwrites. Name a new folder.")
    if not (course.root / ".gitignore").exists():
        copies[course.root / ".gitignore"] = "gitignore"
    before = {course.root, *course.root.rglob("*")} if course.root.exists() else set()
    try:
        for path, name in copies.items():
            if (assignment.files / name).exists():
                write_whole(path, (assignment.files / name).read_bytes())
        write_settings(course.settings_file, {"name": course.name, "title": course.title})
        release(course := Course(course.root, assignment), with_vetting=False)
    except BaseException:
        remove_all_but(before, course.root)
        raise
    return course


def remove_all_but(kept: set[Path], root: Path) -> None:
    for path in sorted({root, *root.rglob("*")} - kept, reverse=True):
        with contextlib.suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()
