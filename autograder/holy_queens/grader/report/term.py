"""The term: every student's score in each assignment, and their total."""

from collections import defaultdict
from typing import NamedTuple

import msgspec

from holy_queens.grader.results import Result, points

from .sheets import as_csv, as_text

GRADED, WAITING, MISSING = "graded", "waiting", "missing"
NOT_ENROLLED, NOT_GRADED, OUTDATED = "not enrolled", "not graded", "outdated"


class Entry(NamedTuple):
    score: float | None
    status: str


class TermScores(msgspec.Struct):
    """One assignment's scores. They are stored, for when its master has changed since `grade`."""

    most: float
    has_roster: bool
    entries: dict[str, Entry]
    names: dict[str, str]
    emails: dict[str, str] = {}


def term_scores(results: dict[str, Result], most: float, has_roster: bool) -> TermScores:
    def entry(result: Result) -> Entry:
        holder = results[result.shares or result.student_id]
        has_final_score = result.set_score is not None  # which no question can change
        waits = result.flags or result.routine or (holder.waiting and not has_final_score)
        if result.status == "missing":
            return Entry(None, MISSING)
        return Entry(result.score, WAITING if waits or result.score is None else GRADED)

    entries = {student: entry(result) for student, result in results.items()}
    names = {student: result.name for student, result in results.items() if result.name}
    emails = {s: a.casefold() for s, result in results.items() for a in result.aliases if "@" in a}
    return TermScores(most, has_roster, entries, names, emails)


class Column(NamedTuple):
    name: str
    scores: TermScores | None  # None if none are known
    trouble: str = ""  # why they are unknown or outdated
    was_graded: bool = True
    is_in_the_course: bool = True  # if not, it is shown but does not count

    def entry(self, student: str) -> Entry:
        if not self.scores:
            return Entry(None, OUTDATED if self.was_graded else NOT_GRADED)
        if not self.is_in_the_course:
            return Entry(self.scores.entries.get(student, Entry(None, "")).score, "removed")
        if entry := self.scores.entries.get(student):
            return entry._replace(status=OUTDATED) if self.trouble else entry
        if self.trouble:  # they may be among the work that is not graded yet
            return Entry(None, OUTDATED)
        return Entry(None, NOT_ENROLLED if self.scores.has_roster else MISSING)

    def most_for(self, student: str) -> float:
        """Gives what the assignment adds to the most that this student could have."""
        if not (self.scores and self.is_in_the_course):
            return 0
        return (
            self.scores.most if student in self.scores.entries or not self.scores.has_roster else 0
        )


class Row(NamedTuple):
    student: str
    name: str
    ids: list[str]  # the student's in each assignment
    entries: list[Entry]
    total: float | None  # None if the scores of a graded assignment are unknown
    most: float | None

    @property
    def status(self) -> str:
        """Says whether the total can still change, apart from assignments that are yet to come."""
        statuses = {entry.status for entry in self.entries}
        return next((status for status in (OUTDATED, WAITING) if status in statuses), GRADED)


def rows_of(columns: list[Column], listed: dict[str, str]) -> list[Row]:
    """`listed` has the names of the students in nbgrader's own list, by their ids."""
    known = [column.scores for column in columns if column.scores]
    has_gap = any(column.was_graded and not column.scores for column in columns)
    names, rows = names_in(known, listed), []
    for own in people_among(sorted(names), known):
        ids = [
            next((s for s in own if c.scores and s in c.scores.entries), own[0]) for c in columns
        ]
        entries = [column.entry(student) for column, student in zip(columns, ids)]
        counting = [e.score or 0 for e, column in zip(entries, columns) if column.is_in_the_course]
        total = sum(round(score, 2) for score in counting)  # of the scores as they are shown
        most = sum(column.most_for(student) for column, student in zip(columns, ids))
        row = Row(own[0], names[own[0]], ids, entries, total, most)
        rows.append(row._replace(total=None, most=None) if has_gap else row)
    return rows


def names_in(known: list[TermScores], listed: dict[str, str]) -> dict[str, str]:
    """Gives every student a name: a roster's, or else nbgrader's, or else a download's."""
    names = dict.fromkeys([*listed, *(s for scores in known for s in scores.entries)], "")
    rosters = [scores.names for scores in known if scores.has_roster]
    for better in [*(scores.names for scores in known), listed, *rosters]:
        names |= {student: name for student, name in better.items() if name}
    return names


def people_among(students: list[str], known: list[TermScores]) -> list[list[str]]:
    """Joins the ids that have one address. Moodle's numbers hold for one assignment only."""
    emails = {student: email for scores in known for student, email in scores.emails.items()}
    people = defaultdict[object, list[str]](list)
    for student in students:
        same = people[emails.get(student, student.casefold() if "@" in student else student)]
        is_another = any(student in s.entries and s.entries.keys() & same for s in known)
        (people[student, "alone"] if is_another else same).append(student)
    return list(people.values())


def term_csv(columns: list[Column], rows: list[Row]) -> str:
    """The scores come first, and are numbers alone, so that a spreadsheet can weigh them."""
    own = ["student_id", "name", "total", "total_max", "total_status"]
    names = [f"{c.name} assignment" if c.name in own else c.name for c in columns]
    details = [f"{name}_{detail}" for name in names for detail in ("max", "status")]
    lines = [list(map(as_text, [*own[:2], *names, *own[2:], *details]))]
    for row in rows:
        line = [as_text(row.student), as_text(row.name), *(points(e.score) for e in row.entries)]
        line += [points(row.total), points(row.most), row.status]
        for column, entry in zip(columns, row.entries):
            line += [points(column.scores.most) if column.scores else "", entry.status]
        lines.append(line)
    return as_csv(lines)
