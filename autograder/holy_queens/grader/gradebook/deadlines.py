"""Reading the rules on lateness from course.toml, the flags and nbgrader's gradebook."""

import math
from datetime import datetime, timedelta

from dateutil import tz

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.numbers import read_number
from holy_queens.grader.times import local_region, read_time, spell

from .database import EPOCH, find_notebook, loaded, transaction

WRITTEN = "due_written.json"  # so that a date of our own is not taken for one set in nbgrader
TWO_PENALTIES = (
    "Both course.toml and nbgrader's settings have a late penalty. Only that of course.toml is "
    "taken. To use nbgrader's, give --late-penalty 0."
)


def read_policy(
    course: Course, due: str | None, penalty: str | None, extend: tuple[str, ...]
) -> Policy:
    """The policy in course.toml, with whatever the flags give anew."""
    settings, policy = course.settings.lateness, Policy()
    try:
        policy.due, policy.region = read_deadline(settings.due)
        policy.extensions = {who: policy.time_of(time) for who, time in settings.extensions.items()}
    except Refusal as refusal:
        raise Refusal(f"{course.settings_file}: {refusal}") from None
    policy.percent, policy.most_percent = settings.percent_a_day, settings.most_percent
    policy.grace = timedelta(minutes=settings.grace_minutes)
    policy.best_counts = settings.attempt.lower() == "best"
    if due is not None:
        policy.due, policy.region = read_deadline(due)
        policy.changes["due"] = spell(policy.due, policy.region) if policy.due else ""
    elif not policy.due:
        policy.due, extensions = nbgraders_deadlines(course)
        policy.is_nbgraders = bool(policy.due)
        policy.extensions = extensions | policy.extensions
    if penalty is not None:
        policy.percent = policy.changes["percent_a_day"] = read_percent(penalty)
    for extension in extend:
        extend_policy(policy, extension)
    if course.rules.penalizer and policy.percent:
        course.warnings.append(TWO_PENALTIES)
    elif course.rules.penalizer:
        policy.plugin = course.rules.late_penalty
    if not policy.due and ((penalty and policy.percent) or (extend and policy.extensions)):
        raise Refusal("A late penalty or an extension needs a deadline. Give one with --due.")
    return policy


def nbgraders_deadlines(course: Course) -> tuple[datetime | None, dict[str, datetime]]:
    """The due date that a person set in nbgrader, and each student's extended one."""
    if not course.gradebook.exists():
        return None, {}
    with transaction(course.gradebook) as db:
        if not (notebook := find_notebook(db, course.name, course.notebooks[0])):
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


def extend_policy(policy: Policy, extension: str) -> None:
    student, equals, text = (part.strip() for part in extension.rpartition("="))
    if not (student and equals and text):
        raise Refusal(
            f"--extend takes STUDENT=TIME, like 'ada=2026-03-05 23:59', not {extension!r}."
        )
    changes = policy.changes.setdefault("extensions", {})
    if text.lower() == "none":
        policy.extensions.pop(student, None)
        changes[student] = None
    else:
        policy.extensions[student] = policy.time_of(text)
        changes[student] = spell(policy.extensions[student], policy.region)


def save_policy(course: Course, policy: Policy) -> None:
    if policy.changes:
        course.change_settings({"lateness": policy.changes})


def read_deadline(text: str) -> tuple[datetime | None, str]:
    if text.strip().lower() in ("", "none"):
        return None, ""
    time, region = read_time(text)
    return (time, region) if time.tzinfo else (time.replace(tzinfo=tz.tzlocal()), local_region())


def read_percent(text: str) -> float:
    try:
        percent = read_number(text.strip().removesuffix("%"))
    except Refusal:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise Refusal(f"--late-penalty is a percentage from 0 to 100, like 10, not {text!r}.")
    return percent
