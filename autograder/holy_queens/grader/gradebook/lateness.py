"""The deadline, its penalty and its extensions, which the course remembers."""

import math
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone, tzinfo

from dateutil import tz

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import load_state, save_state
from holy_queens.grader.results import Result, counted
from holy_queens.grader.times import read_time, show_time, zone_named

DAY = 24 * 3600


@dataclass
class Policy:
    due: str = ""  # ISO 8601 with an offset
    region: str = ""  # the deadline's zone: a name, "local", or empty for its fixed offset
    percent: float = 0
    extensions: dict[str, str] = field(default_factory=dict)
    is_set: bool = False  # until it is, the gradebook's own due date is left alone

    @property
    def zone(self) -> tzinfo:
        """Also the zone of every time that a site gives without one."""
        if not self.due or self.region == "local":
            return tz.tzlocal()
        if self.region:
            return zone_named(self.region)
        return datetime.fromisoformat(self.due).tzinfo or timezone.utc

    def deadline(self, student: str = "") -> datetime | None:
        times = [self.due, self.extensions.get(student, self.due)] if self.due else []
        return max(map(datetime.fromisoformat, times), default=None)

    def describe(self) -> list[str]:
        def shown(time: str) -> str:
            return show_time(datetime.fromisoformat(time).astimezone(self.zone))

        if not self.due:
            return []
        region = {"local": ", this computer's zone", "": ""}.get(self.region, f", {self.region}")
        lines = [
            f"Due {shown(self.due)}{region}. Late work loses {self.percent:g}% for each day begun."
        ]
        return lines + [
            f"{student} has until {shown(time)}." for student, time in self.extensions.items()
        ]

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
    """The remembered policy, with whatever is given anew."""
    policy = Policy(**load_state(course.state("lateness.json"), {}))
    if due is not None:
        policy.due, policy.region = read_deadline(due)
        policy.is_set = True
    if penalty is not None:
        policy.percent = read_percent(penalty)
    for extension in extend:
        student, equals, time = (part.strip() for part in extension.rpartition("="))
        if not (student and equals and time):
            raise Refusal(
                f"--extend takes STUDENT=TIME, like 'ada=2026-03-05 23:59', not {extension!r}."
            )
        policy.extensions[student] = read_deadline(time)[0]
    policy.extensions = {student: time for student, time in policy.extensions.items() if time}
    if not policy.due and ((penalty and policy.percent) or (extend and policy.extensions)):
        raise Refusal("A late penalty or an extension needs a deadline. Give one with --due.")
    return policy


def save_policy(course: Course, policy: Policy) -> None:
    save_state(course.state("lateness.json"), asdict(policy))


def read_deadline(text: str) -> tuple[str, str]:
    if text.strip().lower() == "none":
        return "", ""
    time, region = read_time(text)
    return (time.isoformat(), region) if time.tzinfo else (time.astimezone().isoformat(), "local")


def read_percent(text: str) -> float:
    try:
        percent = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise Refusal(f"--late-penalty is a percentage from 0 to 100, like 10, not {text!r}.")
    return percent
