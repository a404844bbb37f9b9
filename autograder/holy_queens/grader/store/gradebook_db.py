"""Opening nbgrader's gradebook with sqlite3, so that a whole run is one transaction."""

import contextlib
import importlib.util
import sqlite3
import uuid
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.times import as_stamp

SCHEMA = "e43177bfe90b"  # the version of nbgrader's tables that the SQL in this folder is for
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)  # SQLAlchemy stores a span as a time after this
NOTEBOOKS = "SELECT n.* FROM notebook n JOIN assignment a ON a.id = assignment_id WHERE a.name = ?"


@contextlib.contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            check_schema(db, path)
            yield db
    except sqlite3.DatabaseError as error:
        raise Refusal(
            f"{path} cannot be used ({error}), and is unchanged. Close what has it open, run "
            "`nbgrader db upgrade` if it is old, or restore it from a backup."
        ) from error


def select(course: Course, query: str, *values: str) -> list[sqlite3.Row]:
    """Runs one query on the course's gradebook. Gives no rows if there is no gradebook."""
    if not course.gradebook.exists():
        return []
    with transaction(course.gradebook) as db:
        return db.execute(query, values).fetchall()


def start_gradebook(path: Path) -> None:
    """Makes a gradebook with only its version, so that nbgrader need not run its slow alembic."""
    nbgrader = importlib.util.find_spec("nbgrader")
    versions = Path(str(nbgrader and nbgrader.origin)).parent / "alembic" / "versions"
    is_newest = sum(SCHEMA in file.read_text() for file in versions.glob("*.py")) == 1
    if is_newest:
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            db.execute("INSERT INTO alembic_version VALUES (?)", [SCHEMA])


def check_schema(db: sqlite3.Connection, path: Path) -> None:
    versions = [row[0] for row in db.execute("SELECT version_num FROM alembic_version")]
    if versions != [SCHEMA]:
        raise Refusal(
            f"{path} has version {' '.join(versions)} of nbgrader's tables, and holy-queens writes "
            f"only to version {SCHEMA}. It is unchanged. If it is old, run `nbgrader db upgrade`. "
            "If it is new, upgrade holy-queens."
        )


def insert(db: sqlite3.Connection, table: str, **values: object) -> str:
    values = {"id": uuid.uuid4().hex, **values}
    slots = ", ".join("?" * len(values))
    db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({slots})", [*values.values()])
    return str(values["id"])


def notebooks_of(db: sqlite3.Connection, assignment: str) -> dict[str, sqlite3.Row]:
    """Gives the row of each of the assignment's notebooks, by its name."""
    return {row["name"]: row for row in db.execute(NOTEBOOKS, [assignment])}


def stored(time: datetime | None) -> str | None:
    return as_stamp(time).removesuffix(" UTC") if time else None


def loaded(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)
