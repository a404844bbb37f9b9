"""The interface of a site's module, and the plain data that it takes and gives."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol

from holy_queens.grader.directory import fold

LONGEST_NAME = 300  # of a file or a heading; patterns would be slow on longer ones
BY_STUDENT = "Its pages are named by student, for you to send on."  # of feedback.zip


class Entry(NamedTuple):
    """A file in a download."""

    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]  # raises Unreadable

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Claim(NamedTuple):
    """A site's word that a file is a student's, or is its own paperwork."""

    entry: Entry
    student_id: str = ""  # empty for paperwork that belongs to nobody
    file: str = ""  # as the student named it; empty for paperwork
    name: str = ""
    attempt: str = ""  # the same for files handed in together
    time: datetime | None = None  # naive if the site names no zone
    serial: int = 0  # rises with time, where the site gives no time
    late: bool = False
    aliases: tuple[str, ...] = ()  # ids that other systems know too
    assignment: str = ""
    folder: str = ""  # the student's, where the site wants feedback back in it
    team: str = ""  # if the file is a team's
    team_id: str = ""
    other_name: str = ""  # if the student may have named the file so instead


class Addressee(NamedTuple):
    """What a site's name for a feedback file is made from."""

    site_id: str
    name: str  # as in the download
    serial: int = 0
    late: bool = False
    folder: str = ""


class Column(NamedTuple):
    place: int
    title: str
    maximum: str = ""


class Row(NamedTuple):
    """A student in a gradebook export."""

    line: int
    site_id: str  # as in the site's download; empty if the export does not have it
    aliases: tuple[str, ...]
    names: tuple[str, ...]  # a full name, or a first and a last
    maximum: str = ""
    locked: bool = False
    handed_in: str = ""
    group: str = ""
    deadlines: tuple[str, ...] = ()  # that the site gives this student
    doubt: str = ""  # for a person


class Export(NamedTuple):
    rows: list[Row]
    columns: list[Column]
    fixed: bool = False  # the export is for this assignment alone


class Sheet:
    """The rows from a candidate header on. Headings match in any case and spacing."""

    def __init__(self, rows: list[list[str]], header: int) -> None:
        self.rows, self.header = rows, header
        self.headings = [" ".join(heading.split()) for heading in rows[header]]
        self.index = {fold(heading): i for i, heading in reversed(list(enumerate(self.headings)))}

    def has(self, *headings: str) -> bool:
        return all(fold(heading) in self.index for heading in headings)

    def lines(self) -> list[int]:
        return [i for i in range(self.header + 1, len(self.rows)) if "".join(self.rows[i]).strip()]

    def at(self, line: int, column: int) -> str:
        return self.rows[line][column].strip() if 0 <= column < len(self.rows[line]) else ""

    def is_overfull(self, line: int) -> bool:
        """True if that row has more cells than there are headings."""
        return bool("".join(self.rows[line][len(self.headings) :]).strip())

    def cell(self, line: int, heading: str) -> str:
        return self.at(line, self.index.get(fold(heading), -1))

    def cells(self, line: int, *headings: str) -> tuple[str, ...]:
        return tuple(filter(None, (self.cell(line, heading) for heading in headings)))

    def matching(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        for i, heading in enumerate(self.headings):
            if len(heading) <= LONGEST_NAME and (found := re.fullmatch(pattern, heading, re.I)):
                yield i, found


class Site(Protocol):
    NAME: str
    FEEDBACK: str  # what to do with feedback.zip

    def feedback_name(self, student: Addressee) -> str:
        """Names the student's file in feedback.zip. Empty if the site cannot take one for them."""

    def claim(self, entries: list[Entry]) -> Iterable[Claim]:
        """Says whose each file is, of those that are named as this site names them."""

    def read_export(self, sheet: Sheet) -> Export | None:
        """Reads a gradebook export. Gives None unless the headings are this site's."""


def named_for(student: Addressee) -> str:
    """The name of a feedback file that a person will send on."""
    name = re.sub(r"[^\w .@'()+-]|^\.", "_", f"{student.site_id} {student.name[:80]}".strip())
    return f"{name}.html"


def named_like(
    pattern: re.Pattern[str], entries: list[Entry]
) -> Iterator[tuple[Entry, re.Match[str], str]]:
    """Gives the entries with a file or folder name that fits, each with the path below it."""
    for entry in entries:
        for i, part in enumerate(entry.parts):
            if len(part) <= LONGEST_NAME and (found := pattern.fullmatch(part)):
                rest = [found.groupdict().get("file"), *entry.parts[i + 1 :]]
                yield entry, found, "/".join(filter(None, rest))
                break


def suffix(entry: Entry) -> str:
    return PurePosixPath(entry.parts[-1]).suffix.lower()
