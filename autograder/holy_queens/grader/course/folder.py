"""Where things are in a course."""

import glob
import hashlib
import os
import re
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from holy_queens.grader.assignment import Assignment, ordinary
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import (
    Damaged,
    Files,
    is_real_file,
    load_state,
)
from holy_queens.grader.sandbox.limits import ROOMY, Limits

from .config import read_config, refuse_source_folder
from .nbgrader_rules import Rules
from .settings import (
    Settings,
    above,
    read_limits,
    read_name,
    read_settings,
    write_settings,
)

GRADED = re.compile(rb'"(grade|task)"\s*:\s*true')


@dataclass(frozen=True)
class Course:
    """A course's folder, with one of its assignments chosen."""

    root: Path
    assignment: Assignment
    exercise: Assignment  # the one that this package brings, whether or not the course has it
    warnings: list[str] = field(default_factory=list, compare=False)  # for the instructor
    alerts: list[str] = field(default_factory=list, compare=False)  # which come before all else
    spare: Path | None = None  # in a dry run, the folder that takes all that is written

    @classmethod
    def of_exercise(cls, root: Path, exercise: Assignment) -> "Course":
        """Chooses the exercise, under the name that course.toml gives it. It need not be there."""
        exercise = exercise.renamed(read_name(root / "course.toml") or exercise.name)
        return cls(root, exercise, exercise)

    @classmethod
    def at(cls, folder: Path, exercise: Assignment, name: str = "") -> "Course":
        """Chooses the assignment of that name, or else the one that needs no name."""
        refuse_source_folder(folder.resolve())
        course = cls.of_exercise(folder.resolve(), exercise)
        if not (names := course.assignments):
            raise Refusal(
                f"{course.root} is not a course with an assignment: it has no notebook in "
                f"{os.path.relpath(course.folder('source'), course.root)}/NAME/. Put a master "
                "there, make a course with `holy-queens init DIR`, or name yours with --course DIR."
            )
        if (chosen := name or course.default_assignment) not in names:
            lead = f"no assignment {name!r}" if name else "several assignments"
            raise Refusal(
                f"The course has {lead}. Name one of these with --assignment: {', '.join(names)}."
            )
        course = course.choosing(chosen)
        if not course.notebooks:
            raise Refusal(f"No notebook of {chosen} has a graded cell.")
        is_astray = not (name or course.has_exercise) and exercise.opening
        if is_astray and exercise.opening.encode() in course.master.read_bytes():
            raise Refusal(
                f"{course.master} looks like {exercise.title}, but by `name` in course.toml that "
                f"is source/{course.exercise.name}/{course.exercise.name}.ipynb. Make them agree."
            )
        return course

    def choosing(self, name: str) -> "Course":
        """Gives this course with another of its assignments chosen."""
        if name == self.exercise.name and self.has_exercise:
            return replace(self, assignment=self.exercise)
        # Where the exercise is or was, the tighter limits of limits.toml are meant for it alone.
        is_shared = self.has_exercise or read_name(self.settings_file)
        least_limits = ROOMY._asdict() if is_shared else {}
        return replace(self, assignment=replace(ordinary(name), least_limits=least_limits))

    @property
    def has_exercise(self) -> bool:
        return replace(self, assignment=self.exercise).master.is_file()

    @cached_property
    def default_assignment(self) -> str:
        """The exercise, or else the only assignment with graded cells. Empty if there is none."""
        if self.has_exercise:
            return self.exercise.name
        graded = [name for name in self.assignments if self.choosing(name).notebooks]
        candidates = graded or self.assignments
        return candidates[0] if len(candidates) == 1 else ""

    @property
    def home(self) -> Path:
        return self.spare or self.root

    @property
    def settings_file(self) -> Path:
        return self.home / "course.toml"

    @cached_property
    def settings(self) -> Settings:
        settings = read_settings(self.settings_file)
        match self.assignment.places.settings:
            case ["assignments", name]:
                typed = [key for key in settings.assignments if self.assignment_named(key) == name]
                if typed[1:]:
                    raise Refusal(
                        f"{self.settings_file} has both {' and '.join(typed)}. Join them."
                    )
                return settings.of_table(typed[0] if typed else name)
        return settings

    def change_settings(self, changes: dict[str, Any]) -> None:
        for key in reversed(self.assignment.places.settings):
            changes = {key: changes}
        write_settings(self.settings_file, changes)

    @cached_property
    def limits(self) -> Limits:
        timeout = self.rules.timeout
        usual = ROOMY._replace(cpu_seconds=timeout, wait_seconds=timeout)
        given = above(self.assignment.least_limits, read_limits(self.root / "limits.toml"))
        return usual._replace(**self.assignment.limits | given)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.config, self.root, self.name)

    @cached_property
    def config(self) -> Any:
        """nbgrader's settings for this course."""
        return read_config(self.root)

    @property
    def name(self) -> str:
        return self.assignment.name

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
        """The names of the notebooks that have graded cells."""
        frames = [path for path in self.rules.frames.values() if path.exists()]
        folder = self.folder("source") / self.name
        graded = [
            name
            for name in self.all_notebooks
            if any(GRADED.search(p.read_bytes()) for p in (folder / f"{name}.ipynb", *frames))
        ]
        return list(dict.fromkeys([*self.assignment.notebooks, *graded]))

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
        """The file of the first graded notebook."""
        return f"{(self.assignment.notebooks or self.notebooks)[0]}.ipynb"

    def work_among(self, files: Files) -> bytes:
        """Joins the assignment's notebooks among these files. It is empty if there is none."""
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
        """Gives the folder of one of nbgrader's steps, such as source, release or submitted."""
        if self.spare and not step.startswith("source"):
            return self.spare / step
        return self.root / str(getattr(self.rules.folders, f"{step}_directory"))

    @property
    def rubric_file(self) -> Path:
        return self.home / "rubrics" / f"{self.name}.toml"

    def command(self, name: str) -> str:
        """Gives that command for this assignment, as it can be pasted in the course's folder."""
        is_default = self.name == self.default_assignment
        option = "" if is_default else f" --assignment {shlex.quote(self.name)}"
        return f"holy-queens {name}{option}"

    @property
    def format_file(self) -> Path:
        return self.home / ".holy-queens/format.json"

    @property
    def database(self) -> Path:
        return self.home / ".holy-queens/course.db"

    def state(self, name: str) -> Path:
        return self.home / ".holy-queens" / self.assignment.places.state / name

    def input(self, name: str) -> Path:
        """Gives its folder in adjustments/ or known/, which people may type in any letter case."""
        usual, folders = (
            self.root / name / self.assignment.places.inputs,
            self.root.glob(f"{name}/*"),
        )
        alike = (path for path in folders if self.assignment_named(path.name) == self.name)
        return usual if usual.exists() else min(alike, default=usual)

    @cached_property
    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.folder("source").glob("[!.]*/*.ipynb")})

    def assignment_named(self, typed: str) -> str:
        """Gives the name of the assignment that is typed in any letter case, if there is one."""
        alike = [name for name in self.assignments if name.casefold() == typed.casefold()]
        return typed if typed in alike else alike[0] if len(alike) == 1 else ""

    def output(self, name: str) -> Path:
        return self.home / self.assignment.places.results / name

    def digest_of_master(self) -> str:
        paths = (self.master.with_name(f"{name}.ipynb") for name in self.notebooks)
        return hashlib.sha256(b"".join(p.read_bytes() for p in paths if p.is_file())).hexdigest()

    def students(self) -> list[str]:
        """Lists the students with a folder for this assignment in submitted/, unless excluded."""
        folders = self.folder("submitted").glob(f"*/{glob.escape(self.name)}")
        names = {folder.parent.name for folder in folders if folder.is_dir()}
        return sorted(names - {*self.rules.excluded_students})

    def recall(self, name: str, shape: Any, default: Any, loss: str = "") -> Any:
        """Reads state that can be rebuilt. `loss` says what it costs if the file is damaged."""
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
