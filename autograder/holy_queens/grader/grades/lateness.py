"""A deadline, its extensions, and what it costs to miss it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from dateutil import tz

from holy_queens.grader.course.master import Master
from holy_queens.grader.results import Result, counted
from holy_queens.grader.times import read_time, show_time

DAY = 24 * 3600
MARKED_LATE = (
    "marked late by the site, which gives no time, so no penalty is applied; to apply one, give "
    "the time as `handed_in` in adjustments/"
)


@dataclass
class Policy:
    due: datetime | None = None
    region: str = ""  # of the deadline, if it names one
    percent: float = 0
    extensions: dict[str, datetime] = field(default_factory=dict)
    nbgraders_extensions: dict[str, datetime] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)  # to course.toml, from the flags
    grace: timedelta = timedelta()
    most_percent: float = 100
    best_counts: bool = False  # and not the latest attempt
    is_nbgraders: bool = False  # whether the deadline comes from the gradebook
    plugin: Callable[[str, float, float], float] | None = None  # nbgrader's, for each notebook

    @property
    def zone(self) -> tzinfo:
        """The deadline's zone, which is also that of every time that is given without one."""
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

    def describe(self, no_times: str = "") -> list[str]:
        """Gives the rules in words. `no_times` stands in for the penalty if no time is known."""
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
        sources = {"": self.extensions, ", as set in nbgrader": self.nbgraders_extensions}
        for where, own in sources.items():
            for student, time in own.items():
                lines.append(f"{student} has until {show_time(time.astimezone(self.zone))}{where}.")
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
        """Gives the points that lateness costs. `scores` are those of each notebook."""
        if not (handed_in and deadline and (days := self.days_late(handed_in, deadline))):
            return 0
        if self.plugin:
            seconds = handed_in.timestamp() - deadline.timestamp()
            return sum(self.plugin(student, score, seconds) for score in scores)
        return round(max(0, sum(scores)) * min(self.most_percent, days * self.percent) / 100, 2)

    def apply(self, result: Result, deadline: datetime | None, master: Master) -> None:
        """Sets the result's lateness, from the scores that it already has."""
        if days := self.days_late(result.handed_in, deadline):
            student, scores = result.student_id, master.by_notebook(result.scores)
            result.days_late = days
            result.late_penalty = self.penalty(student, scores, result.handed_in, deadline)
            result.notes.append(f"{counted(days, 'day')} late")
        elif deadline and not result.handed_in:
            result.notes.append("no hand-in time is known")
