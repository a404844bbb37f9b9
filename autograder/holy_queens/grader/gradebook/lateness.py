"""The deadline, its penalty and its extensions, which the course remembers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from dateutil import tz

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.numbers import read_number
from holy_queens.grader.results import Result, counted
from holy_queens.grader.times import local_region, read_time, show_time, spell

from .database import EPOCH, find_notebook, loaded, transaction

DAY = 24 * 3600
WRITTEN = "due_written.json"  # so that a date of our own is not taken for one set in nbgrader
TWO_PENALTIES = (
    "Both course.toml and nbgrader's settings have a late penalty. Only that of course.toml is "
    "taken. To use nbgrader's, give --late-penalty 0."
)


@dataclass
class Policy:
    due: datetime | None = None
    region: str = ""  # of the deadline, if it names one
    percent: float = 0
    extensions: dict[str, datetime] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)  # to course.toml, from the flags
    grace: timedelta = timedelta()
    most_percent: float = 100
    best_counts: bool = False  # and not the latest attempt
    is_nbgraders: bool = False  # whether the deadline comes from the gradebook
    plugin: Callable[[str, float, float], float] | None = None  # nbgrader's, for each notebook

    @property
    def zone(self) -> tzinfo:
        """Also the zone of every time that is given without one."""
        if self.due and self.due.tzinfo and not self.is_nbgraders:
            return self.due.tzinfo
        return tz.tzlocal()

    def time_of(self, text: str) -> datetime:
        time = read_time(text)[0]
        return time if time.tzinfo else time.replace(tzinfo=self.zone)

    def time_or_day(self, text: str) -> date:
        time = self.time_of(text)
        is_day_alone = f"{time:%H%M%S}" == "235959" and "59:59" not in text
        return time.date() if is_day_alone else time

    def deadline(self, student: str = "") -> datetime | None:
        return max(self.due, self.extensions.get(student, self.due)) if self.due else None

    def describe(self, no_times: str = "") -> list[str]:
        """`no_times` is said in place of the penalty, if no hand-in time is known."""
        if not self.due:
            return []
        source = "as set in nbgrader" if self.is_nbgraders else self.region
        lines = [", ".join(filter(None, [f"Due {show_time(self.due)}", source])) + "."]
        if no_times:
            return [*lines, no_times]
        if self.percent:
            cap = f", up to {self.most_percent:g}%" if self.most_percent < 100 else ""
            lines[0] += f" Late work loses {self.percent:g}% for each day begun{cap}."
        if self.plugin:
            lines[0] += " Late work loses what nbgrader's late-penalty plugin says."
        if self.grace:
            lines[0] += f" There are {self.grace.total_seconds() / 60:g} minutes of grace."
        for student, time in self.extensions.items():
            lines.append(f"{student} has until {show_time(time.astimezone(self.zone))}.")
        return lines

    def days_late(self, handed_in: datetime | None, deadline: datetime | None) -> int:
        if not handed_in or not deadline:
            return 0
        seconds = handed_in.timestamp() - deadline.timestamp()
        return math.ceil(seconds / DAY) if seconds > self.grace.total_seconds() else 0

    def penalty(
        self,
        student: str,
        scores: list[float],
        handed_in: datetime | None,
        deadline: datetime | None,
    ) -> float:
        """`scores` are those of each notebook."""
        if not (handed_in and deadline and (days := self.days_late(handed_in, deadline))):
            return 0
        if self.plugin:
            seconds = handed_in.timestamp() - deadline.timestamp()
            return sum(self.plugin(student, score, seconds) for score in scores)
        return round(max(0, sum(scores)) * min(self.most_percent, days * self.percent) / 100, 2)

    def apply(self, result: Result, deadline: datetime | None, master: Master) -> None:
        """Sets the result's lateness, from the scores that it already has."""
        if days := self.days_late(result.handed_in, deadline):
            scores = master.by_notebook(result.scores)
            result.days_late = days
            result.late_penalty = self.penalty(
                result.student_id, scores, result.handed_in, deadline
            )
            result.notes.append(f"{counted(days, 'day')} late")
        elif deadline and not result.handed_in:
            result.notes.append("no hand-in time is known")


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
