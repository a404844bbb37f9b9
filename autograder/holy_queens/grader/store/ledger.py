"""One transaction on course.db and the gradebook, which first takes up what is new elsewhere."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.grades.adjustment import Adjustment
from holy_queens.grader.grades.decisions import Decision, Seen, together
from holy_queens.grader.grades.rows import changes_in
from holy_queens.grader.grades.scoring import Scorer

from .course_db import Store, open_store
from .formgrader import Written, edits_in, read_cells
from .gradebook_db import check_schema

RESTORED = (
    "gradebook.db was missing, or is an older copy. Its marks and dates are restored, but for any "
    "entered in formgrader since `grade` or the desk last ran."
)


class OlderCopy(msgspec.Struct):
    """Says that a student's cells, or an assignment's dates, may be older than what we wrote."""


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store, self.time = store, time.time()
        self.has_gradebook = store.course.gradebook.exists()
        if not self.has_gradebook:
            return
        check_schema(store.db, store.course.gradebook)
        # Both files count our writes, so a gradebook that is behind was put back from a backup.
        if self.number("gradebook.user_version") < self.number("user_version"):
            store.put_beside_each_record(OlderCopy())
            store.course.warnings.append(RESTORED)
            self.count_a_write()

    def number(self, name: str) -> int:
        return int(self.store.db.execute(f"PRAGMA {name}").fetchone()[0])

    def count_a_write(self) -> None:
        count = 1 + max(self.number("user_version"), self.number("gradebook.user_version"))
        for name in ("user_version", "gradebook.user_version"):
            self.store.db.execute(f"PRAGMA {name} = {count}")

    def take_up(
        self, scorer: Scorer, members: list[str], adjustments: dict[str, Adjustment]
    ) -> None:
        """Stores what is new about these students, first in formgrader and then in their rows."""
        known = self.store.decisions(members)

        def seen_now() -> dict[str, Seen]:
            return scorer.score(members, known)[members[0]].marks.seen

        for student in members:
            self.take_up_formgrader(student, scorer.scheme.names, seen_now)
            rows = adjustments.get(student, Adjustment()).on_questions
            self.add(changes_in(student, rows, known, scorer.scheme), seen_now)

    def take_up_formgrader(
        self, student: str, keys: Iterable[str], seen_now: Callable[[], dict[str, Seen]] = dict
    ) -> None:
        """Stores what a person has changed in these cells, and in those of the last run."""
        is_older_copy = self.has_gradebook and self.store.remove(OlderCopy, student)
        if self.has_gradebook and (cells := read_cells(self.store, student).get(student)):
            written = self.store.get(Written, student) or Written()
            own = {key: cells[key] for key in [*keys, *written.seen] if key in cells}
            self.add(edits_in(student, own, written, is_older_copy), seen_now)
            self.store.put(written, student)

    def add(self, decisions: Iterable[Decision], seen_now: Callable[[], dict[str, Seen]]) -> None:
        """Stores the decisions. One that does not say what was seen was made on the last run."""
        for decision in decisions:
            seen = decision.seen
            if seen == Seen():
                cells = (self.store.get(Written, decision.student) or Written()).seen
                cells = cells if cells.keys() & decision.cells else seen_now()
                known = [cells[cell] for cell in decision.cells if cell in cells]
                seen = together(known or [Seen()])
            when = decision.time if decision.revises else self.time
            self.store.add(msgspec.structs.replace(decision, seen=seen, time=when))
            if decision.source == "formgrader":
                self.count_a_write()


@contextlib.contextmanager
def open_ledger(course: Course) -> Iterator[Ledger]:
    with open_store(course, writes=True, gradebook=True) as store:
        yield Ledger(store)
