"""A `handed_in` in adjustments/ is about one attempt, and does not pass on to a later one."""

from typing import NamedTuple

import msgspec

from holy_queens.grader.grades.adjustment import Adjustment
from holy_queens.grader.intake.receipts import Receipt


class Typed(NamedTuple):
    """A student's latest attempt and their typed time, as the last run found them."""

    attempt: str
    row: str = ""  # the typed time, with its reasons
    written_for: str = ""  # an attempt


def key_of(receipt: Receipt) -> str:
    return f"{receipt.attempt} {receipt.time}"


class TypedTimes(msgspec.Struct):
    students: dict[str, Typed] = {}

    def follow(self, student: str, receipt: Receipt, own: Adjustment) -> None:
        """Notes which attempt a row is for. A new row was written for that of the last run."""
        last = self.students.get(student, Typed(key_of(receipt)))
        row = f"{own.handed_in} {own.reasons}" if own.handed_in else ""
        written_for = last.written_for if row and row == last.row else last.attempt
        self.students[student] = Typed(key_of(receipt), row, written_for if row else "")

    def is_about(self, student: str, receipt: Receipt | None) -> bool:
        """True if the typed time is for this attempt. Without a receipt, it is for the group's."""
        return not receipt or self.students[student].written_for == key_of(receipt)
