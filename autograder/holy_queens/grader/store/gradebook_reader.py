"""What the gradebook says of a course's students and assignments, apart from single marks."""

from typing import NamedTuple

from holy_queens.grader.course.folder import Course

from .course_db import Store
from .gradebook_db import select

STUDENTS = """
SELECT id, lms_user_id, email, first_name, last_name, id IN (
    SELECT student_id FROM submitted_assignment s
    JOIN assignment a ON a.id = s.assignment_id WHERE a.name = ?
) FROM student
"""
FLAGGED = """
SELECT DISTINCT student_id FROM submitted_notebook n
JOIN submitted_assignment s ON s.id = n.assignment_id JOIN assignment a ON a.id = s.assignment_id
WHERE flagged AND a.name = ?
"""
MARKED = """
SELECT DISTINCT assignment.name FROM assignment
JOIN submitted_assignment s ON s.assignment_id = assignment.id
JOIN submitted_notebook n ON n.assignment_id = s.id
WHERE n.id IN (SELECT notebook_id FROM grade WHERE coalesce(manual_score, extra_credit) IS NOT NULL)
OR n.id IN (SELECT notebook_id FROM comment WHERE manual_comment != '')
"""


class KnownStudent(NamedTuple):
    id: str
    lms_id: str | None
    email: str | None
    first_name: str | None
    last_name: str | None
    has_work: bool  # in this assignment


def known_students(course: Course) -> list[KnownStudent]:
    return [KnownStudent(*row) for row in select(course, STUDENTS, course.name)]


def marked_assignments(course: Course) -> list[str]:
    """Gives the names of all assignments in which a person has given a mark or a comment."""
    return [name for (name,) in select(course, MARKED)]


def flagged_students(store: Store) -> list[str]:
    """Gives the students whose work a person has flagged in formgrader."""
    return [student for (student,) in store.db.execute(FLAGGED, [store.course.name])]
