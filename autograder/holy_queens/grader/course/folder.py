"""Where things are in a course."""

import contextlib
import glob
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import Damaged, load_state
from holy_queens.grader.sandbox.limits import Limits

from .config import read_config
from .settings import Settings, read_limits, read_settings


@dataclass(frozen=True)
class Course:
    root: Path
    assignment: Assignment
    warnings: list[str] = field(default_factory=list, compare=False)  # for the instructor
    spare: Path | None = None  # in a dry run, the folder that takes all that is written

    @classmethod
    def at(cls, folder: Path, assignment: Assignment) -> "Course":
        course = cls(folder.resolve(), assignment)
        if not course.master.is_file() or not (course.root / "nbgrader_config.py").is_file():
            raise Refusal(
                f"{course.root} is not a course: it needs nbgrader_config.py and "
                f"{os.path.relpath(course.master, course.root)}. Make one with `holy-queens init "
                "DIR`, or name yours with --course DIR."
            )
        return course

    @property
    def home(self) -> Path:
        return self.spare or self.root

    @property
    def settings_file(self) -> Path:
        return self.home / "course.toml"

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.settings_file)

    @cached_property
    def limits(self) -> Limits:
        return read_limits(self.root / "limits.toml")

    @cached_property
    def config(self) -> Any:
        """nbgrader's."""
        return read_config(self.root)

    @property
    def name(self) -> str:
        """nbgrader's name for the assignment and for its notebook."""
        return self.settings.name or self.assignment.name

    @property
    def title(self) -> str:
        return self.settings.title or self.assignment.title

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def master(self) -> Path:
        return self.folder("source") / self.name / self.notebook

    @property
    def students_copy(self) -> Path:
        return self.folder("release") / self.name / self.notebook

    @property
    def gradebook(self) -> Path:
        url = self.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db"
        path = self.root / str(url).removeprefix("sqlite:///")
        return self.spare / path.name if self.spare else path

    def folder(self, step: str) -> Path:
        """Of one of nbgrader's steps: source, release, submitted, autograded or feedback."""
        if self.spare and step != "source":
            return self.spare / step
        return self.root / str(self.config.CourseDirectory.get(f"{step}_directory", step))

    def state(self, name: str) -> Path:
        return self.home / ".holy-queens" / name

    def input(self, name: str) -> Path:
        """A folder that people fill: adjustments or known."""
        return self.root / name

    def output(self, name: str) -> Path:
        return self.home / name

    def digest_of_master(self) -> str:
        return hashlib.sha256(self.master.read_bytes()).hexdigest()

    def students(self) -> list[str]:
        """Those with a folder for this assignment in submitted/."""
        folders = self.folder("submitted").glob(f"*/{glob.escape(self.name)}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())

    def recall(self, name: str, shape: Any, default: Any, loss: str = "") -> Any:
        """State that can be rebuilt. `loss` says what it costs if the file is damaged."""
        try:
            return load_state(self.state(name), shape, default)
        except Damaged:
            self.state(name).unlink()
            if loss:
                self.warnings.append(f"{self.state(name)} was damaged, and is rebuilt. {loss}")
            return default

    def submitted(self, student_id: str) -> Path:
        return self.folder("submitted") / student_id / self.name / self.notebook

    def autograded(self, student_id: str) -> Path:
        return self.folder("autograded") / student_id / self.name / self.notebook

    def feedback(self, student_id: str) -> Path:
        return self.folder("feedback") / student_id / self.name / f"{self.name}.html"

    @contextlib.contextmanager
    def rehearsal(self) -> "Iterator[Course]":
        """A copy of all that a run changes, which is thrown away afterwards."""

        def places(course: Course) -> list[Path]:
            work = [course.submitted(student).parent for student in self.students()]
            return [course.state(""), course.gradebook, course.students_copy.parent, *work]

        with tempfile.TemporaryDirectory() as spare:
            copy = replace(self, spare=Path(spare).resolve())
            if self.settings_file.exists():
                shutil.copy(self.settings_file, copy.settings_file)
            for real, made in zip(places(self), places(copy)):
                if real.is_dir():
                    shutil.copytree(real, made, symlinks=True)
                elif real.exists():
                    shutil.copy(real, made)
            yield copy

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One command at a time. The system frees the lock however the process ends."""
        self.state("lock").parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.state("lock")).acquire(blocking=False)
        except filelock.Timeout:
            raise Refusal(
                "Another holy-queens command is at work in this course. Let it finish."
            ) from None
        with lock:
            yield
