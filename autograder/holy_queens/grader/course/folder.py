"""Where things are in a course."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from holy_queens.grader.errors import Refusal

NAME = "holy_queens"  # of the assignment and of its notebook
NOTEBOOK = f"{NAME}.ipynb"
BUNDLED = Path(__file__).resolve().parents[2] / "bundled"


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Course":
        course = cls(folder.resolve())
        if not course.master.is_file() or not (course.root / "nbgrader_config.py").is_file():
            raise Refusal(
                f"{course.root} is not a course: it needs nbgrader_config.py and source/{NAME}/"
                f"{NOTEBOOK}. Make one with `holy-queens init DIR`, or name yours with "
                "--course DIR."
            )
        return course

    @property
    def master(self) -> Path:
        return self.root / "source" / NAME / NOTEBOOK

    @property
    def students_copy(self) -> Path:
        return self.root / "assignment" / NAME / NOTEBOOK

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    def state(self, name: str) -> Path:
        return self.root / ".holy-queens" / name

    def submitted(self, student_id: str) -> Path:
        return self.root / "submitted" / student_id / NAME / NOTEBOOK

    def autograded(self, student_id: str) -> Path:
        return self.root / "autograded" / student_id / NAME / NOTEBOOK

    def feedback(self, student_id: str) -> Path:
        return self.root / "feedback" / student_id / NAME / f"{NAME}.html"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One command at a time. The system frees the lock however the process ends."""
        if sys.platform == "win32":  # where nothing grades
            yield
            return
        import fcntl

        self.state("lock").parent.mkdir(exist_ok=True)
        with self.state("lock").open("w") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise Refusal(
                    "Another holy-queens command is at work in this course. Let it finish."
                ) from None
            yield
