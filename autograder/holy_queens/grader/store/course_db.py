"""Opening course.db, alone or in one transaction with nbgrader's gradebook."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.decisions import Decision

TABLES = """
CREATE TABLE IF NOT EXISTS decision (id INTEGER PRIMARY KEY, assignment, student, content);
CREATE INDEX IF NOT EXISTS decision_by_student ON decision (assignment, student);
CREATE TABLE IF NOT EXISTS record (
    assignment, kind, student, content, PRIMARY KEY (assignment, kind, student)
)
"""
Record = TypeVar("Record")


class Store:
    """What course.db holds on one assignment. A record is filed under its class's name."""

    def __init__(self, db: sqlite3.Connection, course: Course) -> None:
        self.db, self.course = db, course

    def decisions(self, students: Iterable[str] = (), after: int = 0) -> list[Decision]:
        """Gives the decisions on these students, or on all, with ids above `after`, in order."""
        query = "SELECT id, student, content FROM decision WHERE assignment = ? AND id > ?"
        if students := list(students):
            query += f" AND student IN ({', '.join('?' * len(students))})"
        rows = self.db.execute(f"{query} ORDER BY id", [self.course.name, after, *students])
        read = ((row["id"], self.decoded(row, Decision)) for row in rows)
        return [msgspec.structs.replace(found, id=number) for number, found in read if found]

    def add(self, decision: Decision) -> int:
        """Stores a decision, and gives its id. One that has an id already is overwritten."""
        values = [decision.id or None, self.course.name, decision.student, encoded(decision)]
        return self.db.execute("REPLACE INTO decision VALUES (?, ?, ?, ?)", values).lastrowid or 0

    def get(self, kind: type[Record], student: str = "") -> Record | None:
        query = "SELECT * FROM record WHERE assignment = ? AND kind = ? AND student = ?"
        row = self.db.execute(query, [self.course.name, kind.__name__, student]).fetchone()
        return self.decoded(row, kind) if row else None

    def get_all(self, kind: type[Record]) -> dict[str, Record]:
        query = "SELECT * FROM record WHERE assignment = ? AND kind = ?"
        rows = self.db.execute(query, [self.course.name, kind.__name__])
        return {row["student"]: found for row in rows if (found := self.decoded(row, kind))}

    def of_every_assignment(self, kind: type[Record]) -> dict[str, Record]:
        query = "SELECT * FROM record WHERE kind = ? AND student = ''"
        rows = self.db.execute(query, [kind.__name__])
        return {row["assignment"]: found for row in rows if (found := self.decoded(row, kind))}

    def put(self, record: object, student: str = "") -> None:
        """Stores a record. One that is unchanged is not written, so the desk sees no change."""
        self.db.execute(
            "INSERT INTO record VALUES (?, ?, ?, ?) ON CONFLICT (assignment, kind, student)"
            " DO UPDATE SET content = excluded.content WHERE content != excluded.content",
            [self.course.name, type(record).__name__, student, encoded(record)],
        )

    def put_beside_each_record(self, record: object) -> None:
        """Stores the record for every assignment and student that has any record."""
        self.db.execute(
            "REPLACE INTO record SELECT DISTINCT assignment, ?, student, ? FROM record",
            [type(record).__name__, encoded(record)],
        )

    def remove(self, kind: type, student: str = "") -> bool:
        """Deletes that record, and says whether there was one."""
        query = "DELETE FROM record WHERE assignment = ? AND kind = ? AND student = ?"
        return bool(self.db.execute(query, [self.course.name, kind.__name__, student]).rowcount)

    def decoded(self, row: sqlite3.Row, kind: type[Record]) -> Record | None:
        try:
            return msgspec.json.decode(row["content"], type=kind)
        except (msgspec.MsgspecError, TypeError):
            self.course.warnings.append(
                f"A record in {self.course.database} is damaged, and is left out. Check the grade "
                f"of {row['student'] or 'each student'}."
            )
            return None


def encoded(record: Any) -> str:
    """Gives the record as JSON. A file's name in it may hold bytes that SQLite would refuse."""
    text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
    return text.encode(errors="replace").decode()


@contextlib.contextmanager
def open_store(course: Course, writes: bool = False, gradebook: bool = False) -> Iterator[Store]:
    """Opens one transaction. With `gradebook`, it also covers nbgrader's tables, if any."""
    course.database.parent.mkdir(parents=True, exist_ok=True)
    paths = [course.database, *([course.gradebook] if gradebook else [])]
    try:
        with contextlib.closing(sqlite3.connect(course.database, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.executescript(TABLES)
            if gradebook and course.gradebook.exists():
                db.execute("ATTACH ? AS gradebook", [str(course.gradebook)])
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            # All lock course.db before the gradebook, so that no two wait for each other.
            db.execute("SELECT 1 FROM record LIMIT 1").fetchall()
            yield Store(db, course)
    except sqlite3.DatabaseError as error:
        raise Refusal(
            f"{' or '.join(map(str, paths))} cannot be used ({error}), and is unchanged. Close "
            "what has it open, or restore it from a backup."
        ) from error
