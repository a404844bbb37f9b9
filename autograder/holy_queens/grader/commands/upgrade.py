"""Opening a course that the first release made, or that has lost its hidden state."""

from datetime import datetime

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.settings import has_our_settings, write_settings
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import load_state
from holy_queens.grader.gradebook.database import find_notebook, transaction
from holy_queens.grader.times import local_region, spell

UPGRADED = (
    "The course's settings now stand in course.toml. Its scores are as before: to charge each "
    "mistake only once, set credit_back = true there."
)
STATE_MISSING = (
    "The hidden folder .holy-queens is missing or empty, as after `cp -r course/* new/`. It held "
    "the roster, what each download said of its students, and the last run's scores. Copy it over, "
    "or give the download and --roster again."
)


class OldLateness(msgspec.Struct):
    due: str = ""
    region: str = ""
    percent: float = 0
    extensions: dict[str, str] = {}

    def spelled(self, time: str) -> str:
        region = local_region() if self.region == "local" else self.region
        return spell(datetime.fromisoformat(time), region) if time else ""


def has_late_penalties(course: Course) -> bool:
    if not course.gradebook.exists():
        return False
    with transaction(course.gradebook) as db:
        notebook = find_notebook(db, course.name, course.name)
        query = (
            "SELECT 1 FROM submitted_notebook WHERE notebook_id = ? AND late_submission_penalty > 0"
        )
        return bool(notebook and db.execute(query, [notebook["id"]]).fetchone())


def upgrade(course: Course, gives_deadline: bool) -> None:
    was_graded = course.output("report.html").exists() and course.folder("autograded").exists()
    if was_graded and not course.state("history.json").exists():
        course.warnings.append(STATE_MISSING)
    if course.assignment.is_plain or has_our_settings(course.settings_file):
        return
    old = load_state(course.state("lateness.json"), OldLateness, OldLateness())
    if was_graded and not (old.due or gives_deadline) and has_late_penalties(course):
        raise Refusal(
            "The gradebook holds late penalties, but the course has lost its deadline: it has "
            "neither course.toml nor .holy-queens/lateness.json. Restore one of them, or give "
            "--due and --late-penalty again (`--due none` drops the penalties)."
        )
    lateness: dict[str, object] = {"due": old.spelled(old.due), "percent_a_day": old.percent}
    if old.extensions:
        lateness["extensions"] = {s: old.spelled(t) for s, t in old.extensions.items()}
    marking = {"credit_back": False, "own_cells": "apart"}
    settings = {"name": course.name, "title": course.title, "marking": marking}
    write_settings(course.settings_file, {**settings, "lateness": lateness})
    course.state("lateness.json").unlink(missing_ok=True)
    if course.state("graded_with.json").exists():  # so a later release has been at work here
        course.warnings.append(
            "course.toml was missing, and is made anew with credit_back = false. Check it."
        )
    else:
        course.warnings.append(UPGRADED)
