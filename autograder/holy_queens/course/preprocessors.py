"""What nbgrader itself runs for a course. nbgrader_config.py names these, so the names stay."""

import filecmp
import itertools
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_locked, is_solution
from traitlets import Bool

from holy_queens.exercise.cases.practice import practice_cases
from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import read_master
from holy_queens.grader.course.nbgrader_rules import Rules
from holy_queens.grader.course.source_folder import TESTS_ONLY, WITHHELD, withhold_secrets
from holy_queens.grader.intake.no_site import SECRET, STAMP
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.releasing.handout import catch_up, drop_unused_pictures
from holy_queens.grader.store.registry import is_in_line
from holy_queens.handout.packing import inline


class InlineHelpers(NbGraderPreprocessor):  # type: ignore[misc]
    """Makes the student's copy work without this package, and keeps hidden files out of it."""

    withholds = Bool(True).tag(config=True)

    def withhold(self, assignment: str) -> None:
        """nbgrader copies the other files before it converts a notebook."""
        folders = self.parent.parent.coursedir
        source, handout = (
            Path(folders.format_path(step, ".", assignment))
            for step in (folders.source_directory, folders.release_directory)
        )
        if names := withhold_secrets(source, handout, Rules(self.config, Path.cwd())):
            self.log.warning(WITHHELD.format(", ".join(names)))

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        make_room_in_gradebook(resources["nbgrader"])
        if self.withholds:
            self.withhold(resources["nbgrader"]["assignment"])
        lesson = itertools.takewhile(lambda cell: not is_solution(cell), nb.cells)
        resources["lesson_outputs"] = {
            cell.source: cell.outputs
            for cell in lesson
            if cell.get("outputs") and not is_grade(cell)
        }
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        tests = [cell for cell in code if is_grade(cell) and not is_solution(cell)]
        visible_part = Rules(self.config, Path.cwd()).visible_part
        visible = {cell.metadata.nbgrader["grade_id"]: visible_part(cell.source) for cell in tests}
        checks = {name: source for name, source in visible.items() if has_code(source)}
        for cell in tests if our_course(resources["nbgrader"]) else []:
            # JupyterLab's Run All goes on past a cell with this tag.
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})
        data = {"VISIBLE_CHECKS": checks, "PRACTICE": practice_cases()}
        for cell in code:
            if cell not in tests:
                cell.source = inline(cell.source, data)
        return nb, resources


class KeepPictures(NbGraderPreprocessor):  # type: ignore[misc]
    """Puts back the outputs of the cells above the answer, which nbgrader has cleared."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if cell.get("attachments") and our_course(resources["nbgrader"]):
            drop_unused_pictures(cell)
        if cell.cell_type == "code" and our_course(resources["nbgrader"]):
            cell.outputs = resources.get("lesson_outputs", {}).get(cell.source, [])
        return cell, resources


def our_course(job: dict[str, str]) -> Course | None:
    """Gives the course, if nbgrader is at work on our assignment there and not on another."""
    course = Course.of_exercise(Path.cwd(), HOLY_QUEENS)
    if not course.master.exists():
        course = Course.of_exercise(
            Path(job["db_url"].removeprefix("sqlite:///")).parent, HOLY_QUEENS
        )
    return course if course.master.exists() and job["assignment"] == course.name else None


def make_room_in_gradebook(job: dict[str, str]) -> None:
    """Once work is graded, nbgrader refuses a changed list of cells, and deletes the handout."""
    course, gradebook = our_course(job), Path(job["db_url"].removeprefix("sqlite:///"))
    is_real = course and gradebook.resolve() == course.gradebook.resolve()
    if course and is_real and course.students():
        with opened(course) as course:
            if not is_in_line(course, read_master(course)):
                catch_up(course)


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.splitlines())


class HideHiddenTests(NbGraderPreprocessor):  # type: ignore[misc]
    """Keeps hidden tests and mark schemes out of nbgrader's feedback, for every assignment."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Any output from the first hidden test on may quote one."""
        rules = Rules(self.config, Path.cwd())
        folder = rules.root / rules.folders.source_directory / resources["nbgrader"]["assignment"]
        folders, student = rules.folders, resources["nbgrader"]["student"]
        feedback = folders.format_path(folders.feedback_directory, student, folder.name)
        withhold_secrets(folder, Path(feedback), rules)  # nbgrader has copied them there
        is_tainted = (folder / TESTS_ONLY).exists()
        for cell in nb.cells:
            visible = rules.visible_part(cell.source) if is_locked(cell) else cell.source.strip()
            if visible != cell.source.strip():
                cell.source = visible
                is_tainted |= cell.cell_type == "code"
            if is_tainted and cell.cell_type == "code":
                cell.outputs = []
        if is_tainted and (names := withhold_written_files(folders, student, folder.name)):
            self.log.warning(f"Left out, as a hidden test may have written them: {names}")
        return nb, resources


def withhold_written_files(folders: Any, student: str, assignment: str) -> list[str]:
    """Deletes the feedback's copy of each file that nbgrader's run has made or changed."""
    source = Path(folders.format_path(folders.source_directory, ".", assignment))
    handed_in, executed, feedback = (
        Path(folders.format_path(getattr(folders, f"{step}_directory"), student, assignment))
        for step in ("submitted", "autograded", "feedback")
    )
    withheld = []
    for path in sorted(filter(Path.is_file, feedback.rglob("*"))):
        name = path.relative_to(feedback).as_posix()
        is_given = is_copy(path, source / name) or is_copy(path, handed_in / name)
        if is_copy(path, executed / name) and not (is_given or name in (STAMP, SECRET)):
            path.unlink()
            withheld.append(name)
    return withheld


def is_copy(path: Path, original: Path) -> bool:
    return original.is_file() and filecmp.cmp(path, original, shallow=False)
