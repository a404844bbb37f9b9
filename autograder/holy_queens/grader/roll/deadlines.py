"""Reading the rules on lateness from course.toml, the flags and nbgrader's gradebook."""

import math
from datetime import datetime, timedelta, timezone

from dateutil import tz

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.numbers import read_number
from holy_queens.grader.store.dates import DUE, read_dates
from holy_queens.grader.store.gradebook_db import EPOCH, loaded
from holy_queens.grader.store.ledger import open_ledger
from holy_queens.grader.times import local_region, read_time, show_time, spell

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
    add_nbgraders_dates(course, policy)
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


def add_nbgraders_dates(course: Course, policy: Policy) -> None:
    """Adds the dates that a person set in nbgrader.

    Its due date counts if we have none. Its extensions run from the date that it shows.
    """
    with open_ledger(course) as ledger:
        given = {student: loaded(date) for student, date in read_dates(ledger).given.items()}
    due = given.pop(DUE, None)
    if due and not policy.due:
        policy.due, policy.is_nbgraders = due, True
    elif due and policy.due and due != policy.due:
        course.warnings.append(
            f"nbgrader has the due date {show_time(due)}, but that of course.toml counts: "
            f"{show_time(policy.due)}. To use nbgrader's, give --due none."
        )
    if shown := due or policy.due:
        start = shown.astimezone(timezone.utc)
        policy.nbgraders_extensions = {s: start + (span - EPOCH) for s, span in given.items()}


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
