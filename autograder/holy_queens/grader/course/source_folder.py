"""What stands in an assignment's source folder, and what of it students may see."""

import filecmp
import itertools
import os
import re
from pathlib import Path

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import LARGEST_FILE
from holy_queens.grader.notebook.document import Cell

from .folder import GRADED, Course
from .nbgrader_rules import Rules

TESTS_ONLY = "tests_only"
WITHHELD = "Not handed out, for the marked solutions, hidden tests or tests_only/ files in them: {}"
COPY = re.compile(r"(?i)(?:copy[ _]of[ _])?(.*?)(?:-copy\d*| copy(?: \d+)?| ?\(\d+\))?")


def is_for_tests(name: str) -> bool:
    return TESTS_ONLY in name.lower().split("/")


def withhold_secrets(source: Path, handout: Path, rules: Rules) -> list[str]:
    """Deletes what nbgrader has copied and must not hand out. Gives the surprising ones."""
    markers = (rules.hiders[0].begin_test_delimeter, rules.solution_marks[0])
    surprising = []
    for path in sorted(handout.rglob("*"), reverse=True):
        name = path.relative_to(handout).as_posix()
        is_linked = is_for_tests(os.path.relpath((source / name).resolve(), source.resolve()))
        is_copied = (source / name).is_file() and (path.suffix != ".ipynb" or "/" in name)
        if is_for_tests(name):
            (path.rmdir if path.is_dir() else path.unlink)()
        elif is_copied and path.is_file() and (is_linked or holds_any(path, markers)):
            path.unlink()
            surprising.append(name)
    return surprising


def holds_any(path: Path, words: tuple[str, ...]) -> bool:
    if path.stat().st_size > LARGEST_FILE:
        return False
    content = path.read_bytes()
    return any(word.encode() in content for word in words)


def every_file(course: Course) -> dict[str, Path]:
    """Lists the files of the run that scores. A folder that only tests may read is not linked."""
    files, waiting = {}, list(course.rules.files_in(course.master.parent).items())
    for name, path in waiting:
        if path.is_dir() and is_for_tests(name):
            waiting += [(f"{name}/{n}", p) for n, p in course.rules.files_in(path).items()]
        elif path.suffix != ".ipynb" and path.exists():
            files[name] = path
    return files


def public_files(course: Course, files: dict[str, Path]) -> dict[str, Path]:
    """Lists the files of the run that is shown: those in the release folder, and linked folders."""
    public = {name: path for name, path in files.items() if path.is_dir()}
    for name, path in course.rules.files_in(course.students_copy.parent).items():
        if path.is_file() and path.suffix != ".ipynb" and not is_for_tests(name):
            is_same = name in files and filecmp.cmp(path, files[name], shallow=False)
            public[name] = files[name] if is_same else path
    return public


def refuse_copies(course: Course, notebooks: dict[str, list[Cell]]) -> None:
    """A spare copy of a master would be handed out, and would double the points."""
    tests = {
        name: {(cell.grade_id, cell.source) for cell in cells if cell.nbgrader.get("grade")}
        for name, cells in notebooks.items()
    }
    for first, second in itertools.combinations(sorted(tests, key=len), 2):
        shared = len(tests[first] & tests[second])
        is_named_so = (found := COPY.fullmatch(second)) and found[1] == first
        if is_named_so or 2 * shared > max(len(tests[first]), len(tests[second])):
            raise Refusal(
                f"{second}.ipynb looks like a copy of {first}.ipynb, so nothing was done. If it "
                f"is, move it out of {course.master.parent}. If both are to be graded, give it a "
                "name and cell ids of its own."
            )


def left_out_notebooks(course: Course) -> list[str]:
    return [
        f"{name} has graded cells, but nbgrader neither hands out nor grades a notebook in a "
        f"subfolder. For it to count, move it up into {course.master.parent}."
        for name, path in course.rules.files_in(course.master.parent).items()
        if "/" in name and path.suffix == ".ipynb" and not is_for_tests(name)
        if GRADED.search(path.read_bytes())
    ]
