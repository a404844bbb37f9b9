"""Every decision that a person has made on an answer, with its time. Lines are only added.

The desk writes here and nowhere else, so a decision is safe at once, whatever else is at work.
"""

import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from holy_queens.grader.course.folder import Course

GRADEBOOK = "formgrader"  # the source of a mark that stands in gradebook.db


class Entry(msgspec.Struct, omit_defaults=True, frozen=True):
    time: float
    student: str
    part: str
    source: str  # where it stands: the gradebook, or a file in adjustments/
    score: float | None = None  # None if the score stands
    text: str = ""  # for the student
    cells: str = ""  # the marks on a question's tests, as the gradebook holds them
    is_withdrawn: bool = False
    rival: float = 0  # the time of a decision that may have come before or after this one
    # The rest is known only of a decision at the desk.
    marker: str = ""
    answer: str = ""  # the digest of what was seen
    sameness: str = ""  # likewise, of this part alone
    flags: tuple[str, ...] = ()  # likewise
    items: tuple[int, ...] = ()
    comment: str = ""  # the text without the items
    start: float = 0  # the score that the items changed
    is_open: bool = False  # whether the rubric sets that, and not the machine
    is_typed: bool = False  # whether the score was typed, and so does not follow the items

    @property
    def key(self) -> tuple[str, str, str]:
        return self.student, self.part, self.source

    @property
    def value(self) -> object:
        """What its source holds."""
        return None if self.is_withdrawn else self.cells or (self.score, self.text.strip())


class Journal:
    def __init__(self, course: Course) -> None:
        self.path = course.state("decisions.jsonl")
        self.entries: list[Entry] = []
        self.by_student = defaultdict[str, list[Entry]](list)
        self.size, self.reading = 0, threading.Lock()
        self.read_on()

    def read_on(self) -> None:
        """What any process has added. A line that a crash cut short is passed over."""
        with self.reading, contextlib.suppress(FileNotFoundError), self.path.open("rb") as file:
            file.seek(self.size)
            whole, end, _ = file.read().rpartition(b"\n")
            self.size += len(whole + end)
            for line in filter(None, whole.split(b"\n")):
                with contextlib.suppress(msgspec.MsgspecError):
                    self.entries.append(entry := msgspec.json.decode(line, type=Entry))
                    self.by_student[entry.student].append(entry)

    def add(self, entries: Iterable[Entry]) -> None:
        if lines := b"".join(msgspec.json.encode(entry) + b"\n" for entry in entries):
            with self.path.open("ab") as file:
                file.write(b"\n" + lines)
                file.flush()
                os.fsync(file.fileno())
        self.read_on()

    def of(self, students: Iterable[str]) -> list[Entry]:
        """The earliest first."""
        found = (entry for student in students for entry in self.by_student.get(student, []))
        return sorted(found, key=lambda entry: entry.time)

    def standing(self, students: Iterable[str]) -> list[Entry]:
        """What each source holds, the earliest first."""
        latest = {entry.key: entry for entry in self.of(students)}
        held = (entry for entry in latest.values() if not entry.is_withdrawn)
        return sorted(held, key=lambda entry: entry.time)
