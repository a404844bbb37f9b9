"""Credit given back, kept in nbgrader's "extra credit" so that its export and formgrader count it.

A person can type in that field too. So a table of our own notes what each field held after the
last run, and whose value that was.
"""

import sqlite3

TABLE = "holy_queens_credit"


def prepare(db: sqlite3.Connection) -> None:
    db.execute(
        f"CREATE TABLE IF NOT EXISTS {TABLE} (id TEXT PRIMARY KEY, value FLOAT, ours BOOLEAN)"
    )


def extra_by_hand(db: sqlite3.Connection, grade: sqlite3.Row) -> float | None:
    """What a person entered. One who empties the field of our credit has entered 0."""
    value: float | None = grade["extra_credit"]
    last = db.execute(f"SELECT * FROM {TABLE} WHERE id = ?", [grade["id"]]).fetchone()
    if not last:
        return value or None
    if value == last["value"]:
        return None if last["ours"] else value
    return (value or 0) if last["ours"] else value


def note_extra(db: sqlite3.Connection, grade: str, value: float | None, ours: bool) -> None:
    if value is None:
        db.execute(f"DELETE FROM {TABLE} WHERE id = ?", [grade])
    else:
        db.execute(f"INSERT OR REPLACE INTO {TABLE} VALUES (?, ?, ?)", [grade, value, ours])


def withdraw(db: sqlite3.Connection, condition: str, *values: object) -> None:
    """Takes our credit out of the grades that fit the SQL condition. A person's stays."""
    prepare(db)
    for grade in db.execute(f"SELECT * FROM grade WHERE {condition}", values).fetchall():
        if grade["extra_credit"] is not None and extra_by_hand(db, grade) is None:
            db.execute("UPDATE grade SET extra_credit = NULL WHERE id = ?", [grade["id"]])
            note_extra(db, grade["id"], None, ours=False)
