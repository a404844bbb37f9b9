"""`init`: making a new course, joining an nbgrader course, or starting the next term of one."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course import config
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.locks import shared_with_group
from holy_queens.grader.course.settings import (
    EXAMPLE,
    NAME,
    add_template,
    is_untouched,
    read_name,
    read_settings,
    write_settings,
)
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole
from holy_queens.grader.migrations.upgrade import upgrade
from holy_queens.grader.next_term import NextTerm
from holy_queens.grader.package import BUNDLED, FIRST_COURSE
from holy_queens.grader.releasing.handout import release
from holy_queens.grader.store.registry import knows_assignment

NO_GITIGNORE = (
    "Your .gitignore is unchanged. To keep students' work out of git, it should list originals/, "
    "unclaimed/, results/, adjustments/, known/, .holy-queens/, *.csv, "
    "feedback.zip and report.html."
)
KEEPS_ITS_OWN = (
    "This course was there before, so it keeps its own nbgrader settings, and every file that it "
    "had, such as a header. Copy what you want of those from {old}."
)


def create_course(
    folder: Path,
    exercise: Assignment,
    name: str = "",
    last_term: Path | None = None,
    wants_exercise: bool = True,
) -> Course:
    """Gives the course with its exercise chosen, even if it has none. `name` is the exercise's."""
    config.refuse_source_folder(folder.resolve())
    old = old_course(last_term, exercise) if last_term else None
    adds_exercise = wants_exercise and (old.has_exercise if old else True)
    if name and not adds_exercise:
        raise Refusal(f"--name is for {exercise.title}, which this course will not have.")
    if name and not re.fullmatch(NAME, name):
        raise Refusal(
            f"--name takes letters, digits, spaces, _, - and ., like hw5, and not {name!r}."
        )
    named = exercise.renamed(name or (old.name if old else exercise.name))
    course = Course(folder.resolve(), named, named)
    if adds_exercise and read_name(course.settings_file):
        raise Refusal(
            f"{course.root} already has {exercise.title}, and init never overwrites. For a second "
            "copy, name a new folder. The course's other assignments need no init: grade them "
            "with --assignment NAME."
        )
    if old and not is_untouched(course.settings_file):
        raise Refusal(
            f"{course.root} has a course.toml, and init never overwrites. Name a new folder."
        )
    carried = (
        [n for n in old.assignments if not (n == old.name and old.has_exercise)] if old else []
    )
    if adds_exercise and course.name in carried:
        raise Refusal(
            f"Last term's course has another assignment {course.name}. Choose another --name."
        )
    for wanted in [course.name, *carried] if adds_exercise else carried:
        refuse_to_overwrite(course, wanted)

    with undone_on_failure(course.root):
        added = write_config(course, old, adds_exercise)
        course = replace(course)  # with its config read anew
        if old:
            NextTerm(old, course, adds_exercise).carry_over()
        copy_if_missing(FIRST_COURSE / ".gitignore", course.root / ".gitignore")
        if adds_exercise:
            course = add_exercise(course, exercise, with_checks=bool(old or added))
        else:
            copy_if_missing(EXAMPLE, course.settings_file)
            course.folder("source").mkdir(parents=True, exist_ok=True)
    if b".holy-queens" not in (course.root / ".gitignore").read_bytes():
        course.warnings.insert(0, NO_GITIGNORE)
    if added:
        course.warnings.insert(
            0,
            "\n    ".join(
                [
                    f"Added to {config.NAME}, to keep hidden tests out of nbgrader's own files:",
                    *added,
                ]
            ),
        )
    return course


def next_steps(course: Course) -> list[str]:
    course = Course.of_exercise(course.root, course.exercise)
    lines, others = [], course.assignments
    if course.has_exercise:
        lines += [f"Hand out  {course.students_copy}", f"Edit      {course.master}"]
        lines.append("After an edit, run `holy-queens release` in the course.")
        others = [name for name in others if name != course.name]
    if others:
        command = course.choosing(others[0]).command("release")
        lines.append(f"The masters of {', '.join(others)} are in {course.folder('source')}.")
        lines.append(f"To make a student's copy, run a command like `{command}` in the course.")
    return lines or [
        f"Put each assignment's master notebooks in {course.folder('source')}/NAME/.",
        "To make the student's copy, run `holy-queens release` in the course.",
    ]


def old_course(folder: Path, exercise: Assignment) -> Course:
    old = Course.of_exercise(folder.resolve(), exercise)
    if not old.assignments:
        raise Refusal(
            f"--from takes last term's course, and there is no master in {old.folder('source')}."
        )
    return old


def refuse_to_overwrite(course: Course, name: str) -> None:
    advice = "Choose another --name" if name == course.name else "Name a new folder"
    for path in (course.folder(step) / name for step in ("source", "release")):
        if path.exists():
            raise Refusal(f"{path} already exists, and init never overwrites. {advice}.")
    if knows_assignment(course.choosing(name)):
        raise Refusal(f"{course.gradebook} already has an assignment {name}. {advice}.")


def write_config(course: Course, old: Course | None, adds_exercise: bool) -> list[str]:
    """Gives the lines that were added to the settings of a course that was there before."""
    path = course.root / config.NAME
    is_joined = path.exists() or course.gradebook.exists() or any(course.folder("source").glob("*"))
    if old and is_joined:
        course.warnings.append(KEEPS_ITS_OWN.format(old=old.root))
    elif old:
        for name, content in config.moved_configs(old.root).items():
            if not (course.root / name).exists():
                write_whole(course.root / name, content)
    elif adds_exercise and not is_joined:
        copy_if_missing(BUNDLED / config.NAME, path)
    if not path.exists():
        write_whole(path, "c = get_config()\n")  # so that its settings stay nbgrader's, or global
    added = config.add_to_config(course.root, has_grades_csv=adds_exercise)
    return added if is_joined else []


def add_exercise(course: Course, exercise: Assignment, with_checks: bool) -> Course:
    """Adds whichever of its files last term's course has not given, and hands it out."""
    title = read_settings(course.settings_file).title or exercise.title
    if not course.master.exists():
        add_template(course.settings_file)
    write_settings(course.settings_file, {"name": course.name, "title": title})
    for path in ("limits.toml", "explore/explore.ipynb"):
        copy_if_missing(FIRST_COURSE / path, course.root / path)
    copy_if_missing(
        FIRST_COURSE / "source" / exercise.name / f"{exercise.name}.ipynb", course.master
    )
    course = replace(course)  # with its settings and notebooks read anew
    with shared_with_group(course):
        upgrade(course)
        release(course, with_checks)
    return course


def copy_if_missing(path: Path, place: Path) -> None:
    if not place.exists():
        write_whole(place, path.read_bytes())


@contextlib.contextmanager
def undone_on_failure(root: Path) -> Iterator[None]:
    before = {root, *root.rglob("*")} if root.exists() else set()
    changed = {
        path: path.read_bytes() for path in {root / config.NAME, root / "course.toml"} & before
    }
    try:
        yield
    except BaseException:
        for path in sorted({root, *root.rglob("*")} - before, reverse=True):
            with contextlib.suppress(OSError):
                (path.rmdir if path.is_dir() and not path.is_symlink() else path.unlink)()
        for path, content in changed.items():
            write_whole(path, content)
        raise
