"""What the files in adjustments/ say about one student."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One filled cell of a row. In a row on a question, it is the score, which may be None."""

    file: str
    line: int
    student: str  # as typed
    column: str
    value: Any
    reason: str
    question: str = ""  # as typed

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass
class Adjustment:
    group: str = ""
    due: datetime | None = None
    handed_in: date | None = None  # a datetime, unless no hour was typed
    add: float = 0
    score: float | None = None
    reasons: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    on_questions: list[Entry] = field(default_factory=list)
