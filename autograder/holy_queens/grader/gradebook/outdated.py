"""Grades from an earlier master must not pass for current ones while a regrade is unfinished."""

import hashlib
import shutil

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import save_state

from .credit import move_old_credit
from .database import find_notebook, transaction

OUTPUTS = ("grades.csv", "mistakes.csv", "upload.csv", "upload.xls", "feedback.zip", "report.html")
FOLDER = "outdated-grades"
OUR_GRADES = "notebook_id IN (SELECT id FROM submitted_notebook WHERE notebook_id = ?)"


def digest_of_master(course: Course) -> str:
    return hashlib.sha256(course.master.read_bytes()).hexdigest()


def set_aside_old_grades(course: Course) -> None:
    """If the master has changed since the last finished run, or we cannot tell."""
    sheet = course.root / "grades.csv"
    if sheet.is_file() and sheet.read_bytes().startswith(b"assignment,"):
        sheet.replace(kept := sheet.with_name("nbgrader_grades.csv"))
        course.warnings.append(f"grades.csv came from `nbgrader export`, and is now {kept.name}.")
    if course.recall("graded_with.json", str, "") == digest_of_master(course):
        return
    for name in (name for name in OUTPUTS if (course.root / name).exists()):
        if (course.root / "report.html").exists():  # else a grades.csv is not ours
            (course.root / FOLDER).mkdir(exist_ok=True)
            (course.root / name).replace(course.root / FOLDER / name)
    if not course.gradebook.exists():
        return
    with transaction(course.gradebook) as db:
        if notebook := find_notebook(db, course.name):
            move_old_credit(db, course.settings.marking.credit_back)
            db.execute(
                "UPDATE grade SET auto_score = NULL, needs_manual_grade = manual_score IS NULL"
                f" WHERE {OUR_GRADES}",
                [notebook["id"]],
            )


def note_finished_run(course: Course) -> None:
    save_state(course.state("graded_with.json"), digest_of_master(course))
    shutil.rmtree(course.root / FOLDER, ignore_errors=True)


def has_late_penalties(course: Course) -> bool:
    if not course.gradebook.exists():
        return False
    with transaction(course.gradebook) as db:
        notebook = find_notebook(db, course.name)
        query = (
            "SELECT 1 FROM submitted_notebook WHERE notebook_id = ? AND late_submission_penalty > 0"
        )
        return bool(notebook and db.execute(query, [notebook["id"]]).fetchone())
