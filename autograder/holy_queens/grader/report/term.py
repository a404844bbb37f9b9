"""The term: every student's score in each assignment, and their total."""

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


def term_scores(results: dict[str, Result], most: float, has_roster: bool) -> TermScores:
    def entry(result: Result) -> Entry:
        holder = results[result.shares or result.student_id]
        has_final_score = result.set_score is not None  # which no question can change
        waits = result.flags or result.routine or (holder.waiting and not has_final_score)
        if result.status == "missing":
            return Entry(None, MISSING)
        return Entry(result.score, WAITING if waits or result.score is None else GRADED)

    entries = {student: entry(result) for student, result in results.items()}
    return TermScores(most, has_roster, entries, {s: r.name for s, r in results.items() if r.name})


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
    names, rows = dict(listed), []
    has_gap = any(column.was_graded and not column.scores for column in columns)
    for scores in (column.scores for column in columns if column.scores):
        names = dict.fromkeys(scores.entries, "") | names | scores.names
    for student, name in sorted(names.items()):
        entries = [column.entry(student) for column in columns]
        counting = [e.score or 0 for e, column in zip(entries, columns) if column.is_in_the_course]
        total = sum(round(score, 2) for score in counting)  # of the scores as they are shown
        row = Row(student, name, entries, total, sum(c.most_for(student) for c in columns))
        rows.append(row._replace(total=None, most=None) if has_gap else row)
    return rows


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
