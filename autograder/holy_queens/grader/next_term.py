"""Carrying a course's masters, settings and rubrics over into a new term."""

import os
import shutil
from pathlib import Path

import tomlkit

from .course.folder import Course
from .course.rehearsal import rehearsal
from .course.rubric import rename_cells
from .course.settings import (
    EXERCISES_OWN,
    AssignmentTable,
    Settings,
    above,
    read_limits,
    read_settings,
    read_toml,
    write_settings,
)
from .errors import Refusal
from .files import write_whole
from .migrations.upgrade import upgrade
from .sandbox.limits import ROOMY
from .similarity.known import last_terms_answers

LITTER = {".ipynb_checkpoints", "__pycache__"}
AT_THE_TOP = ("autotests.yml", ".gitignore", "limits.toml", "known", "rubrics")
STUDENTS_STEPS = ("submitted", "autograded", "feedback")
ABOUT_STUDENTS = ("adjustments", "originals", "results", "unclaimed", ".holy-queens")
EARLIER_HANDOUTS = ("handed_out.json", "handed_out_ids.json")
NO_CREDIT = "As last term, credit_back is off. Turn it on in course.toml."


class NextTerm:
    """Last term's course is only read. No file that the new one already has is replaced."""

    def __init__(self, old: Course, new: Course, keeps_exercise: bool) -> None:
        """Both courses have their exercise chosen. The new one has its nbgrader settings."""
        self.old, self.new, self.keeps_exercise = old, new, keeps_exercise
        self.names = {name: name for name in old.assignments}  # each with its name in the new term
        # Each path that goes to another place in the new course, or to none. The first counts.
        self.moved: dict[Path, Path | None] = {}
        if keeps_exercise:
            self.names[old.name] = new.name
            self.moved = {
                old.master: new.master,
                old.master.parent: new.master.parent,
                old.rubric_file: new.rubric_file,
            }
        elif old.has_exercise:
            del self.names[old.name]
            known = [p for p in old.root.glob("known/*") if not old.assignment_named(p.name)]
            self.moved = dict.fromkeys([old.master.parent, old.rubric_file, *known])
        students_own = [
            *map(old.folder, STUDENTS_STEPS),
            *(old.root / name for name in ABOUT_STUDENTS),
        ]
        self.moved |= dict.fromkeys(students_own)
        self.moved |= {old.folder("source"): new.folder("source"), old.root: new.root}
        self.seen: set[Path] = set()

    def carry_over(self) -> None:
        old = self.old
        settings = old.settings_file.read_bytes() if old.settings_file.exists() else None
        for name, new_name in self.names.items():
            if (before := old.choosing(name)).notebooks:
                with rehearsal(before) as copy:  # which is brought up to date in its place
                    upgrade(copy)
                    is_exercise = before.assignment == old.exercise
                    after = self.new if is_exercise else self.new.choosing(new_name)
                    self.carry_state(copy, after)
                    settings = copy.settings_file.read_bytes() if is_exercise else settings
        if settings is not None:
            self.carry_settings(settings)
        if old.has_exercise and not self.keeps_exercise:
            self.carry_higher_limits()
        readable = map(Path, read_limits(old.root / "limits.toml").get("read", ()))
        at_the_top = (path for pattern in AT_THE_TOP for path in old.root.glob(pattern))
        for path in [old.folder("source"), *at_the_top, *old.rules.frames.values(), *readable]:
            self.carry(Path(os.path.normpath(path)))
        if self.keeps_exercise:
            rename_cells(self.new, old.name, self.new.name)

    def place_of(self, path: Path) -> Path | None:
        """Gives its place in the new course. It has none if it is left out, or lies elsewhere."""
        for before, after in self.moved.items():
            if path.is_relative_to(before):
                return after and after / path.relative_to(before)
        return None

    def carry(self, path: Path) -> None:
        """A link stays a link. If it leads to a part of the old course, that comes along."""
        if path in self.seen or path.name in LITTER or path in (self.old.root, self.new.root):
            return
        self.seen.add(path)
        if not (place := self.place_of(path)):
            return
        if path.is_dir() and (path in self.moved or not path.is_symlink()):
            place.mkdir(parents=True, exist_ok=True)
            for inner in path.iterdir():
                self.carry(inner)
        elif os.path.lexists(path) and not os.path.lexists(place):
            place.parent.mkdir(parents=True, exist_ok=True)
            if not path.is_symlink():
                shutil.copy(path, place)
            elif target := self.place_of(path.resolve()):
                self.carry(path.resolve())
                place.symlink_to(os.path.relpath(target, place.parent))
            elif path.resolve().is_relative_to(self.old.root):
                self.new.warnings.append(f"The link {path} is left out, as is what it leads to.")
            else:
                place.symlink_to(path.resolve())

    def carry_state(self, before: Course, after: Course) -> None:
        """Carries one assignment's rubric and earlier handouts, and puts its answers in known/."""
        pairs = [(before.state(name), after.state(name)) for name in EARLIER_HANDOUTS]
        for path, place in [*pairs, (before.rubric_file, after.rubric_file)]:
            if path.exists() and not place.exists():
                write_whole(place, path.read_bytes())
        term = self.old.root.name
        while (before.input("known") / term).exists() or before.assignment_named(term):
            term += " again"
        folder = after.root / before.input("known").relative_to(before.root) / term
        try:
            for student, code in last_terms_answers(before) if before.students() else []:
                write_whole(folder / f"{student}.py", code)
        except Refusal as cause:
            after.warnings.append(
                f"Last term's answers to {before.name} are not in known/: {cause}"
            )

    def carry_settings(self, content: bytes) -> None:
        """Carries course.toml, without any deadline or extension, and with no answer revealed."""
        write_whole(path := self.new.settings_file, content)
        settings = read_settings(path)
        tables = {
            name: reset(table) for name, table in settings.assignments.items() if reset(table)
        }
        changes: dict[str, object] = {"assignments": tables} if tables else {}
        if self.keeps_exercise:
            changes |= reset(settings)
            if not settings.marking.credit_back:
                self.new.warnings.append(NO_CREDIT)
        else:
            changes |= dict.fromkeys(EXERCISES_OWN)
        write_settings(path, changes)

    def carry_higher_limits(self) -> None:
        """The tighter ones were meant for the exercise, and would now hold for all the others."""
        path, place = self.old.root / "limits.toml", self.new.root / "limits.toml"
        self.seen.add(path)
        if (kept := above(ROOMY._asdict(), read_limits(path))) and not place.exists():
            typed = {key: value for key, value in read_toml(path).items() if key.lower() in kept}
            write_whole(place, tomlkit.dumps(typed))


def reset(settings: Settings | AssignmentTable) -> dict[str, object]:
    """Gives the changes that take back what was set for one term alone."""
    changes: dict[str, object] = {"reveal": False} if settings.reveal else {}
    if settings.lateness.due or settings.lateness.extensions:
        changes["lateness"] = {"due": "", "extensions": None}
    return changes
