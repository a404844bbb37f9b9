"""The course keeps the last roster, so that upload.csv never falls behind grades.csv."""

from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import save_state, write_whole

from . import moodle
from .roster import LARGEST_ROSTER, Roster, read_roster

REUSED = (
    "upload.csv is made from the roster of an earlier run. If other grades have changed on the "
    "course site since, give a new export with --roster."
)


def choose_roster(course: Course, path: Path | None, column: str, assignment: str) -> Roster | None:
    kept = course.state("roster.csv")
    if not path and kept.exists() and not kept.read_bytes().strip(b"\0 \r\n"):
        kept.unlink()
        course.warnings.append("The course's copy of the roster was empty. Give --roster again.")
    if not path and not kept.exists():
        if column:
            raise Refusal("--column names a column of the roster. Give that file with --roster.")
        return None
    if (path or kept).stat().st_size > LARGEST_ROSTER:
        raise Refusal(
            f"The roster is past the limit of {LARGEST_ROSTER >> 20} MB. Export fewer columns."
        )
    last_column = course.recall("column.json", str, "")
    titles = [course.title, course.name, assignment]
    roster = read_roster((path or kept).read_bytes(), column, titles, last_column)
    if not path:
        course.warnings.append(moodle.STALE if roster.site == moodle.NAME else REUSED)
    return roster


def remember_roster(course: Course, roster: Roster) -> None:
    write_whole(course.state("roster.csv"), roster.table.with_cells({}))
    save_state(course.state("column.json"), roster.heading)
