"""The deadline, its penalty and its extensions, which the course remembers."""

import math
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from dateutil import tz

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.settings import write_settings
from holy_queens.grader.errors import Refusal
from holy_queens.grader.results import Result, counted
from holy_queens.grader.times import local_region, read_time, show_time, spell

DAY = 24 * 3600


@dataclass
class Policy:
    due: datetime | None = None
    region: str = ""  # of the deadline, if it names one
    percent: float = 0
    extensions: dict[str, datetime] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)  # to course.toml, from the flags

    @property
    def zone(self) -> tzinfo:
        """Also the zone of every time that is given without one."""
        return self.due.tzinfo if self.due and self.due.tzinfo else tz.tzlocal()

    @property
    def is_set(self) -> bool:
        """Until it is, the gradebook's own due date is left alone."""
        return bool(self.due) or "due" in self.changes

    def time_of(self, text: str) -> datetime:
        time = read_time(text)[0]
        return time if time.tzinfo else time.replace(tzinfo=self.zone)

    def deadline(self, student: str = "") -> datetime | None:
        return max(self.due, self.extensions.get(student, self.due)) if self.due else None

    def describe(self) -> list[str]:
        if not self.due:
            return []
        due = f"{show_time(self.due)}, {self.region}" if self.region else show_time(self.due)
        lines = [f"Due {due}. Late work loses {self.percent:g}% for each day begun."]
        for student, time in self.extensions.items():
            lines.append(f"{student} has until {show_time(time.astimezone(self.zone))}.")
        return lines

    def apply(self, result: Result, marked_late: bool) -> None:
        """Sets the result's lateness, from the scores that it already has."""
        deadline = self.deadline(result.student_id)
        if not result.handed_in:
            if marked_late:
                result.flags.append(
                    "marked late by the site, which gives no time, so no penalty is applied"
                )
            elif deadline:
                result.notes.append("no hand-in time is known")
        elif deadline and result.handed_in > deadline:
            days = result.days_late = math.ceil((result.handed_in - deadline).total_seconds() / DAY)
            earned = max(0, sum(result.scores.values()))
            result.late_penalty = round(earned * min(1, days * self.percent / 100), 2)
            result.notes.append(f"{counted(days, 'day')} late")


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
    policy.percent = settings.percent_a_day
    if due is not None:
        policy.due, policy.region = read_deadline(due)
        policy.changes["due"] = spell(policy.due, policy.region) if policy.due else ""
    if penalty is not None:
        policy.percent = policy.changes["percent_a_day"] = read_percent(penalty)
    for extension in extend:
        extend_policy(policy, extension)
    if not policy.due and ((penalty and policy.percent) or (extend and policy.extensions)):
        raise Refusal("A late penalty or an extension needs a deadline. Give one with --due.")
    return policy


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
        write_settings(course.settings_file, {"lateness": policy.changes})


def read_deadline(text: str) -> tuple[datetime | None, str]:
    if text.strip().lower() in ("", "none"):
        return None, ""
    time, region = read_time(text)
    return (time, region) if time.tzinfo else (time.replace(tzinfo=tz.tzlocal()), local_region())


def read_percent(text: str) -> float:
    try:
        percent = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise Refusal(f"--late-penalty is a percentage from 0 to 100, like 10, not {text!r}.")
    return percent
