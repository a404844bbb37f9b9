"""Making a course: a new one, one inside an nbgrader course, or the next term of one."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course import config
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.locks import shared_with_group
from holy_queens.grader.course.rehearsal import rehearsal
from holy_queens.grader.course.rubric import rename_cells
from holy_queens.grader.course.settings import NAME, add_template, read_name, write_settings
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole
from holy_queens.grader.migrations.upgrade import upgrade
from holy_queens.grader.package import BUNDLED, FIRST_COURSE, PACKAGE
from holy_queens.grader.releasing.handout import release
from holy_queens.grader.similarity.known import last_terms_answers
from holy_queens.grader.store.registry import knows_assignment

FIRST_FILES = ("limits.toml", "explore/explore.ipynb", ".gitignore")
NO_GITIGNORE = (
    "Your .gitignore is unchanged. To keep students' work out of git, it should list originals/, "
    "unclaimed/, results/, adjustments/, known/, .holy-queens/, *.csv, "
    "feedback.zip and report.html."
)


def create_course(
    folder: Path, assignment: Assignment, name: str = "", old: Course | None = None
) -> Course:
    """`old` is last term's course."""
    root, name = folder.resolve(), name or (old.name if old else assignment.name)
    if not re.fullmatch(NAME, name):
        raise Refusal(
            f"--name takes letters, digits, spaces, _, - and ., like hw5, and not {name!r}."
        )
    course = Course(root, assignment.renamed(name), assignment.renamed(name))
    if read_name(course.settings_file):
        raise Refusal(
            f"{root} already has {assignment.title}, and init never overwrites. For a second copy, "
            "name a new folder. The course's other assignments need no init: grade them with "
            "--assignment NAME."
        )
    for path in (course.master.parent, course.students_copy.parent):
        if path.exists():
            raise Refusal(f"{path} already exists, and init never overwrites. Name a new folder.")
    if knows_assignment(course):
        raise Refusal(
            f"{course.gradebook} already has an assignment {name}. Choose another --name."
        )
    with undone_on_failure(root), contextlib.ExitStack() as stack:
        if old:  # a copy is brought up to date, and last term's course stays as it is
            upgrade(old := stack.enter_context(rehearsal(old)))
        added = write_config(course, old)
        write_course_settings(course, old)
        course = replace(course)  # with its config and settings
        for path, content in new_files(course, old).items():
            if not path.exists():
                write_whole(path, content)
        stack.enter_context(shared_with_group(course))
        upgrade(course)
        if old:
            rename_cells(course, old.name, course.name)
        release(course, with_checks=bool(old or added))
    if added:
        course.warnings.insert(0, "\n    ".join([f"Added to {config.NAME}:", *added]))
    return course


def write_config(course: Course, old: Course | None) -> list[str]:
    """Gives the lines that were added to a config that was there before."""
    if (path := course.root / config.NAME).exists():
        if (course.root / ".gitignore").exists():
            course.warnings.append(NO_GITIGNORE)
        return config.add_to_config(course.root)
    if old:
        write_whole(path, config.moved_config(old.root))
        config.add_to_config(course.root)
    elif course.gradebook.exists() or any(course.folder("source").glob("*")):
        write_whole(path, "c = get_config()\n")  # so that its settings stay nbgrader's, or global
        return config.add_to_config(course.root)
    else:
        write_whole(path, (BUNDLED / config.NAME).read_bytes())
    return []


def write_course_settings(course: Course, old: Course | None) -> None:
    changes: dict[str, object] = {"name": course.name, "title": old.title if old else course.title}
    if old:
        write_whole(course.settings_file, old.settings_file.read_bytes())
        changes["lateness"] = {"due": "", "extensions": None}
        changes |= {"assignments": None} if old.settings.assignments else {}
        if not old.settings.marking.credit_back:
            course.warnings.append("As last term, credit_back is off. Turn it on in course.toml.")
    add_template(course.settings_file)
    write_settings(course.settings_file, changes)


def new_files(course: Course, old: Course | None) -> dict[Path, bytes]:
    name, root, start = PACKAGE.name, course.root, FIRST_COURSE
    copies = {root / path: start / path for path in FIRST_FILES}
    copies[course.master] = start / "source" / name / f"{name}.ipynb"
    if not old:
        return {path: source.read_bytes() for path, source in copies.items() if source.exists()}
    for before, after in (
        (old.master.parent, course.master.parent),
        (old.root / "known", root / "known"),
        (old.root / "rubrics", root / "rubrics"),
    ):
        kept = (
            p for p in before.rglob("*") if p != old.master and ".ipynb_checkpoints" not in p.parts
        )
        copies |= {after / path.relative_to(before): path for path in kept}
    for path in old.rules.frames.values():
        if path.resolve().is_relative_to(old.root):
            copies[root / path.resolve().relative_to(old.root)] = path
    copies.pop(root / "rubrics" / old.rubric_file.name, None)
    copies[course.rubric_file] = old.rubric_file
    copies |= {course.master: old.master, root / "limits.toml": old.root / "limits.toml"}
    copies |= {
        course.state(name): old.state(name) for name in ("handed_out.json", "handed_out_ids.json")
    }
    files = {path: source.read_bytes() for path, source in copies.items() if source.is_file()}
    term = root / "known" / old.root.name
    while any(path.is_relative_to(term) for path in files):
        term = term.with_name(f"{term.name} again")
    return files | {
        term / f"{student}.py": code.encode() for student, code in last_terms_answers(old)
    }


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
                (path.rmdir if path.is_dir() else path.unlink)()
        for path, content in changed.items():
            write_whole(path, content)
        raise
