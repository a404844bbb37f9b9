"""The due date and the extensions in the gradebook, and which of them a person set there."""

import msgspec

from .ledger import Ledger, OlderCopy

DUE = ""  # in place of a student, for the assignment's own date
DATES = """
SELECT id, '', duedate FROM assignment WHERE name = :name UNION ALL
SELECT s.id, student_id, extension FROM submitted_assignment s
JOIN assignment a ON a.id = s.assignment_id WHERE a.name = :name
"""


class Dates(msgspec.Struct):
    """The gradebook's due date and extensions, spelled as it stores them."""

    given: dict[str, str] = {}  # those that a person set in nbgrader, by student
    written: dict[str, str | None] = {}  # what we last left there, by the id of its row


def read_dates(ledger: Ledger) -> Dates:
    """Takes up any date that we did not write as a person's, unless the gradebook is older."""
    store = ledger.store
    dates = store.get(Dates) or Dates()
    if not ledger.has_gradebook:
        return dates
    is_older_copy = store.remove(OlderCopy)
    for row, student, date in store.db.execute(DATES, {"name": store.course.name}).fetchall():
        if date != dates.written.get(row):
            if not (is_older_copy and row in dates.written):
                dates.given[student] = date
            dates.written[row] = date
    dates.given = {student: date for student, date in dates.given.items() if date}
    save_dates(ledger, dates)
    return dates


def save_dates(ledger: Ledger, dates: Dates) -> None:
    if dates != (ledger.store.get(Dates) or Dates()):
        ledger.store.put(dates)
        ledger.count_a_write()
