"""A `handed_in` in adjustments/ is about one attempt, and does not pass on to a later one."""

from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import save_state
from holy_queens.grader.sites.receipts import Receipt

from .adjustments import Adjustment

FILE = "typed_times.json"


class Seen(NamedTuple):
    """By the last run."""

    attempt: str
    row: str = ""  # the typed time, with its reasons
    written_for: str = ""  # an attempt


def key_of(receipt: Receipt) -> str:
    return f"{receipt.attempt} {receipt.time}"


class TypedTimes:
    def __init__(
        self, course: Course, receipts: dict[str, Receipt], adjustments: dict[str, Adjustment]
    ) -> None:
        """A row that is new since the last run was written for the attempt of that run."""
        self.path, self.students = course.state(FILE), dict[str, Seen]()
        before: dict[str, Seen] = course.recall(FILE, dict[str, Seen], {})
        for student, receipt in receipts.items():
            last = before.get(student, Seen(key_of(receipt)))
            own = adjustments.get(student, Adjustment())
            row = f"{own.handed_in} {own.reasons}" if own.handed_in else ""
            written_for = last.written_for if row and row == last.row else last.attempt
            self.students[student] = Seen(key_of(receipt), row, written_for if row else "")

    def is_about(self, student: str, receipt: Receipt | None) -> bool:
        """A student who handed in nothing can only mean the group's work."""
        return not receipt or self.students[student].written_for == key_of(receipt)

    def save(self) -> None:
        save_state(self.path, self.students)
