"""Opening nbgrader's gradebook with sqlite3: importing nbgrader costs seconds."""

import contextlib
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path

from holy_queens.grader.course.folder import NAME
from holy_queens.grader.errors import Refusal


@contextlib.contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            yield db
    except sqlite3.DatabaseError as error:
        raise Refusal(
            f"{path} cannot be used ({error}), and is unchanged. Close what has it open, run "
            "`nbgrader db upgrade` if it is old, or restore it from a backup."
        ) from error


def insert(db: sqlite3.Connection, table: str, **values: object) -> str:
    values = {"id": uuid.uuid4().hex, **values}
    slots = ", ".join("?" * len(values))
    db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({slots})", [*values.values()])
    return str(values["id"])


def find_notebook(db: sqlite3.Connection) -> sqlite3.Row | None:
    found: sqlite3.Row | None = db.execute(
        "SELECT n.* FROM notebook n JOIN assignment a ON a.id = n.assignment_id"
        " WHERE n.name = ? AND a.name = ?",
        (NAME, NAME),
    ).fetchone()
    return found
