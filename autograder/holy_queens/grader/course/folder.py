"""Where things are in a course."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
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
    def settings_file(self) -> Path:
        return self.root / "course.toml"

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
        return self.root / str(url).removeprefix("sqlite:///")

    def folder(self, step: str) -> Path:
        """Of one of nbgrader's steps: source, release, submitted, autograded or feedback."""
        return self.root / str(self.config.CourseDirectory.get(f"{step}_directory", step))

    def state(self, name: str) -> Path:
        return self.root / ".holy-queens" / name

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
    def locked(self) -> Iterator[None]:
        """One command at a time. The system frees the lock however the process ends."""
        self.state("lock").parent.mkdir(exist_ok=True)
        try:
            lock = filelock.FileLock(self.state("lock")).acquire(blocking=False)
        except filelock.Timeout:
            raise Refusal(
                "Another holy-queens command is at work in this course. Let it finish."
            ) from None
        with lock:
            yield
