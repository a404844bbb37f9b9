"""Where things are in a course."""

import glob
import hashlib
import os
import re
import shlex
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import (
    Damaged,
    Files,
    is_real_file,
    load_state,
)
from holy_queens.grader.sandbox.limits import ROOMY, Limits

from .config import read_config
from .rules import Rules
from .settings import (
    Settings,
    has_our_settings,
    read_limits,
    read_name,
    read_settings,
    write_settings,
)

GRADED = re.compile(rb'"(grade|task)"\s*:\s*true')


@dataclass(frozen=True)
class Course:
    root: Path
    assignment: Assignment
    warnings: list[str] = field(default_factory=list, compare=False)  # for the instructor
    alerts: list[str] = field(default_factory=list, compare=False)  # which come before all else
    spare: Path | None = None  # in a dry run, the folder that takes all that is written
    exercise: Assignment | None = None  # the course's own, if this is another assignment

    @classmethod
    def at(cls, folder: Path, assignment: Assignment, name: str = "") -> "Course":
        """`name` is that of any of the course's assignments. Without it, it is the one given."""
        course = cls(folder.resolve(), assignment)
        is_ours = course.master.is_file() and (course.root / "nbgrader_config.py").is_file()
        if is_ours and name in ("", course.name):
            return course
        names = course.assignments
        if name in names:
            other = cls(course.root, Assignment(name, name), exercise=assignment)
            if not other.notebooks:
                raise Refusal(f"No notebook of {name} has a graded cell.")
            return other
        if names:
            lead = (
                f"The course has no assignment {name!r}"
                if name
                else f"{assignment.title} is not set up"
            )
            raise Refusal(f"{lead}. Name one of these with --assignment: {', '.join(names)}.")
        raise Refusal(
            f"{course.root} is not a course: it needs nbgrader_config.py and "
            f"{os.path.relpath(course.master, course.root)}. Make one with `holy-queens init "
            "DIR`, or name yours with --course DIR."
        )

    @property
    def home(self) -> Path:
        return self.spare or self.root

    @property
    def settings_file(self) -> Path:
        return self.home / "course.toml"

    @cached_property
    def settings(self) -> Settings:
        settings = read_settings(self.settings_file)
        if not self.assignment.is_plain:
            return settings
        typed = [key for key in settings.assignments if self.assignment_named(key) == self.name]
        if typed[1:]:
            raise Refusal(f"{self.settings_file} has both {' and '.join(typed)}. Join them.")
        return settings.of_other(typed[0] if typed else self.name)

    def change_settings(self, changes: dict[str, Any]) -> None:
        own = {"assignments": {self.name: changes}} if self.assignment.is_plain else changes
        write_settings(self.settings_file, own)

    @cached_property
    def limits(self) -> Limits:
        given = read_limits(self.root / "limits.toml")
        if not self.assignment.is_plain:
            return Limits(**given)
        if has_our_settings(self.settings_file):  # then the file's tighter limits are for ours
            given = {n: v for n, v in given.items() if n == "read" or v > getattr(ROOMY, n)}
        timeout = self.rules.timeout
        return ROOMY._replace(cpu_seconds=timeout, wait_seconds=timeout)._replace(**given)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.config, self.root, self.name)

    @cached_property
    def config(self) -> Any:
        """nbgrader's."""
        return read_config(self.root)

    @cached_property
    def name(self) -> str:
        """nbgrader's name for the assignment and for its notebook."""
        own = "" if self.assignment.is_plain else read_name(self.settings_file)
        return own or self.assignment.name

    @property
    def title(self) -> str:
        return self.settings.title or self.assignment.title

    @cached_property
    def all_notebooks(self) -> list[str]:
        """The names of those that nbgrader hands out, in the order in which it runs them."""
        files = self.rules.files_in(self.folder("source") / self.name)
        return [name[:-6] for name in files if re.fullmatch(r"[^./][^/]*\.ipynb", name)]

    @cached_property
    def notebooks(self) -> list[str]:
        """The names of those with graded cells. An exercise's own comes first."""
        frames = [path for path in self.rules.frames.values() if path.exists()]
        folder, own = (
            self.folder("source") / self.name,
            [] if self.assignment.is_plain else [self.name],
        )
        graded = [
            name
            for name in self.all_notebooks
            if any(GRADED.search(p.read_bytes()) for p in (folder / f"{name}.ipynb", *frames))
        ]
        return list(dict.fromkeys([*own, *graded]))

    @cached_property
    def own_files(self) -> dict[str, int]:
        """The sizes of the files beside the master that take the place of a student's."""
        return {
            name: path.stat().st_size if path.exists() else 0
            for name, path in self.rules.files_in(self.folder("source") / self.name).items()
            if not name.endswith(".ipynb") and name not in self.rules.students_own
        }

    @property
    def notebook(self) -> str:
        """The file of the first."""
        return f"{self.notebooks[0] if self.assignment.is_plain else self.name}.ipynb"

    def work_among(self, files: Files) -> bytes:
        """The assignment's notebooks, joined. It is empty if there is none."""
        return b"".join(files.get(f"{name}.ipynb", b"") for name in self.notebooks)

    def work_in(self, folder: Path) -> bytes:
        paths = (folder / f"{name}.ipynb" for name in self.notebooks)
        return b"".join(path.read_bytes() for path in paths if is_real_file(path))

    @property
    def master(self) -> Path:
        return self.folder("source") / self.name / self.notebook

    @property
    def students_copy(self) -> Path:
        return self.folder("release") / self.name / self.notebook

    @property
    def gradebook(self) -> Path:
        path = self.root / str(self.rules.folders.db_url).removeprefix("sqlite:///")
        return self.spare / path.name if self.spare else path

    def folder(self, step: str) -> Path:
        """Of one of nbgrader's steps: source, release, submitted, autograded or feedback."""
        if self.spare and not step.startswith("source"):
            return self.spare / step
        return self.root / str(getattr(self.rules.folders, f"{step}_directory"))

    @property
    def rubric_file(self) -> Path:
        return self.home / "rubrics" / f"{self.name}.toml"

    def command(self, name: str) -> str:
        """As it can be pasted in the course's folder."""
        option = f" --assignment {shlex.quote(self.name)}" if self.assignment.is_plain else ""
        return f"holy-queens {name}{option}"

    @property
    def format_file(self) -> Path:
        return self.home / ".holy-queens/format.json"

    @property
    def database(self) -> Path:
        return self.home / ".holy-queens/course.db"

    def state(self, name: str) -> Path:
        own = f"assignments/{self.name}" if self.assignment.is_plain else ""
        return self.home / ".holy-queens" / own / name

    def input(self, name: str) -> Path:
        """A folder that people fill: adjustments or known. They may type it in any letter case."""
        if not self.assignment.is_plain:
            return self.root / name
        usual = self.root / name / self.name
        alike = (p for p in usual.parent.glob("*") if self.assignment_named(p.name) == self.name)
        return usual if usual.exists() else min(alike, default=usual)

    @cached_property
    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.folder("source").glob("[!.]*/*.ipynb")})

    def assignment_named(self, typed: str) -> str:
        """Empty if the course has none of that name, in any letter case."""
        alike = [name for name in self.assignments if name.casefold() == typed.casefold()]
        return typed if typed in alike else alike[0] if len(alike) == 1 else ""

    def output(self, name: str) -> Path:
        return self.home / (f"results/{self.name}" if self.assignment.is_plain else "") / name

    def digest_of_master(self) -> str:
        paths = (self.master.with_name(f"{name}.ipynb") for name in self.notebooks)
        return hashlib.sha256(b"".join(p.read_bytes() for p in paths if p.is_file())).hexdigest()

    def students(self) -> list[str]:
        """Those with a folder for this assignment in submitted/, unless they are excluded."""
        folders = self.folder("submitted").glob(f"*/{glob.escape(self.name)}")
        names = {folder.parent.name for folder in folders if folder.is_dir()}
        return sorted(names - {*self.rules.excluded_students})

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
        return self.folder("feedback") / student_id / self.name / f"{self.notebook[:-6]}.html"
