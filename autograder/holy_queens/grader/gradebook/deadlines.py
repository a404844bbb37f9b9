"""Due dates and extensions as nbgrader's gradebook holds them."""

from datetime import datetime, timezone

from holy_queens.grader.course.folder import Course
from holy_queens.grader.times import as_stamp

from .database import find_notebook, transaction

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)  # SQLAlchemy stores a span as a time after this
WRITTEN = "due_written.json"  # so that a date of our own is not taken for one set in nbgrader


def stored(time: datetime | None) -> str | None:
    return as_stamp(time).removesuffix(" UTC") if time else None


def loaded(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def nbgraders_deadlines(course: Course) -> tuple[datetime | None, dict[str, datetime]]:
    """The due date that a person set in nbgrader, and each student's extended one."""
    if not course.gradebook.exists():
        return None, {}
    with transaction(course.gradebook) as db:
        if not (notebook := find_notebook(db, course.name)):
            return None, {}
        key = [notebook["assignment_id"]]
        [due] = db.execute("SELECT duedate FROM assignment WHERE id = ?", key).fetchone()
        if not due or due == course.recall(WRITTEN, str | None, None):
            return None, {}
        rows = db.execute(
            "SELECT student_id, extension FROM submitted_assignment"
            " WHERE assignment_id = ? AND extension IS NOT NULL",
            key,
        )
        return loaded(due), {
            student: loaded(due) + (loaded(span) - EPOCH) for student, span in rows
        }
