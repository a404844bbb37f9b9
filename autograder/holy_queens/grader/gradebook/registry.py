"""Bringing the gradebook's cells into line with the master, which nbgrader refuses to do."""

import shutil
import sqlite3
from pathlib import Path
from typing import Any

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.files import load_state, save_state

from .database import find_notebook, insert, transaction

TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
# Where each kind of cell keeps a student's marks, and the columns that a person fills in.
MARKS = {"GradeCell": ["grade"], "SolutionCell": ["comment"], "TaskCell": ["grade", "comment"]}
BY_HAND = {"grade": ("manual_score", "extra_credit"), "comment": ("manual_comment",)}


def retired_marks(course: Course) -> dict[str, dict[str, dict[str, Any]]]:
    """Manual marks on cells that have left the master, by student, notebook/cell and column."""
    shape = dict[str, dict[str, dict[str, Any]]]
    marks: dict[str, dict[str, dict[str, Any]]] = load_state(
        course.state("retired.json"), shape, {}
    )
    return marks


def knows_assignment(course: Course) -> bool:
    if not course.gradebook.exists():
        return False
    with transaction(course.gradebook) as db:
        return bool(notebooks_of(db, course.name))


def is_in_line(course: Course, master: Master) -> bool:
    if not course.gradebook.exists():
        return False
    with transaction(course.gradebook) as db:
        return len(notebooks_of(db, course.name)) == len(master.running_order) and all(
            has_cells_of(db, course, master, notebook) for notebook in master.running_order
        )


def notebooks_of(db: sqlite3.Connection, assignment: str) -> dict[str, str]:
    """Their ids, by name."""
    query = (
        "SELECT n.name, n.id FROM notebook n JOIN assignment a ON a.id = assignment_id"
        " WHERE a.name = ?"
    )
    return dict(db.execute(query, [assignment]).fetchall())


def has_cells_of(
    db: sqlite3.Connection, course: Course, master: Master, notebook: Notebook
) -> bool:
    if not (row := find_notebook(db, course.name, notebook.name)):
        return False
    known = db.execute("SELECT name FROM source_cell WHERE notebook_id = ?", [row["id"]])
    names, ours = {"", *(name for (name,) in known)}, {cell.grade_id for cell in notebook.cells}
    found = db.execute(
        "SELECT name, coalesce(g.max_score, t.max_score) FROM base_cell LEFT JOIN grade_cells g"
        " USING (id) LEFT JOIN task_cells t USING (id) WHERE notebook_id = ?",
        [row["id"]],
    )
    wanted: set[tuple[str, float | None]] = {(c.name, c.points) for c in master.checks_in(notebook)}
    answers = (cell.grade_id for cell in notebook.cells if cell.nbgrader.get("solution"))
    wanted |= {(notebook.name_of(name), None) for name in answers}
    is_same = {(notebook.name_of(name), points) for name, points in found} == wanted
    return is_same and names == {"", *ours}


def register(course: Course, model_path: Path) -> None:
    """`model_path` is a new gradebook in which nbgrader has just recorded the master."""
    if not course.gradebook.exists():
        shutil.move(model_path, course.gradebook)
        return
    retired = retired_marks(course)
    with transaction(model_path) as model, transaction(course.gradebook) as db:
        follow_renamings(model, db, course.name)
        for name, notebook in notebooks_of(db, course.name).items():
            if name not in notebooks_of(model, course.name):
                retire_notebook(db, notebook, retired)
        for made in model.execute("SELECT * FROM notebook").fetchall():
            copy_cells(model, made["id"], db, own_notebook(db, model, made, course.name), retired)
        # Until the gradebook is written, the marks that return to it are kept here too.
        both = retired_marks(course)
        for student, cells in retired.items():
            for name, marks in cells.items():
                both.setdefault(student, {}).setdefault(name, {}).update(marks)
        save_state(course.state("retired.json"), both)
    save_state(course.state("retired.json"), retired)


def follow_renamings(model: sqlite3.Connection, db: sqlite3.Connection, assignment: str) -> None:
    """A notebook that is gone has become the new one with which it shares most of its cells."""

    def cells_of(book: sqlite3.Connection, other: sqlite3.Connection) -> dict[str, set[object]]:
        query = "SELECT name, source FROM source_cell WHERE notebook_id = ?"
        found = {}
        for name in notebooks_of(book, assignment).keys() - notebooks_of(other, assignment).keys():
            rows = book.execute(query, [notebooks_of(book, assignment)[name]]).fetchall()
            found[name] = {row["name"] for row in rows} | {tuple(row) for row in rows}
        return found

    gone, new = cells_of(db, model), cells_of(model, db)
    shared = {(old, name): len(gone[old] & new[name]) for old in gone for name in new}
    for (old, name), count in shared.items():
        rivals = [n for (a, b), n in shared.items() if (a == old) != (b == name)]
        if count > max([len(gone[old]) / 2, *rivals]):
            notebook = notebooks_of(db, assignment)[old]
            db.execute("UPDATE notebook SET name = ? WHERE id = ?", [name, notebook])


def full_name(db: sqlite3.Connection, cell: str) -> str:
    """Two notebooks may each have a cell of one id."""
    query = (
        "SELECT n.name || '/' || c.name FROM base_cell c JOIN notebook n ON n.id = c.notebook_id"
        " WHERE c.id = ?"
    )
    return str(db.execute(query, [cell]).fetchone()[0])


def copy_cells(
    model: sqlite3.Connection, made: str, db: sqlite3.Connection, notebook: str, retired: Any
) -> None:
    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    for row in model.execute("SELECT * FROM source_cell WHERE notebook_id = ?", [made]):
        insert(db, "source_cell", **{**row, "notebook_id": notebook})
    query = "SELECT * FROM base_cell WHERE notebook_id = ?"
    old = {(row["name"], row["type"]): row["id"] for row in db.execute(query, [notebook])}
    new = {(row["name"], row["type"]): row["id"] for row in model.execute(query, [made])}
    for name, kind in old.keys() - new.keys():
        retire_cell(db, old[name, kind], kind, retired)
    for (name, kind), model_id in new.items():
        if not (cell := old.get((name, kind))):
            cell = insert(db, "base_cell", name=name, notebook_id=notebook, type=kind)
            add_marks(db, notebook, cell, kind, retired)
        details = model.execute(f"SELECT * FROM {TABLES[kind]} WHERE id = ?", [model_id]).fetchone()
        db.execute(f"DELETE FROM {TABLES[kind]} WHERE id = ?", [cell])
        insert(db, TABLES[kind], **{**details, "id": cell})


def own_notebook(
    db: sqlite3.Connection, model: sqlite3.Connection, made: sqlite3.Row, name: str
) -> str:
    if notebook := find_notebook(db, name, made["name"]):
        return str(notebook["id"])
    assignment = model.execute("SELECT * FROM assignment").fetchone()
    db.execute("INSERT OR IGNORE INTO course (id) VALUES (?)", [assignment["course_id"]])
    known = db.execute("SELECT id FROM assignment WHERE name = ?", [name]).fetchone()
    parent = known["id"] if known else insert(db, "assignment", **assignment)
    added = insert(db, "notebook", **{**made, "assignment_id": parent})
    query = "SELECT id FROM submitted_assignment WHERE assignment_id = ?"
    for (submission,) in db.execute(query, [parent]).fetchall():
        insert(db, "submitted_notebook", assignment_id=submission, notebook_id=added, flagged=False)
    return added


def submissions(db: sqlite3.Connection, notebook: str) -> list[sqlite3.Row]:
    return db.execute(
        "SELECT n.id, student_id FROM submitted_notebook n"
        " JOIN submitted_assignment a ON a.id = n.assignment_id WHERE n.notebook_id = ?",
        [notebook],
    ).fetchall()


def retire_notebook(db: sqlite3.Connection, notebook: str, retired: Any) -> None:
    for cell in db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook]).fetchall():
        retire_cell(db, cell["id"], cell["type"], retired)
    for table in ("source_cell", "submitted_notebook"):
        db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", [notebook])
    db.execute("DELETE FROM notebook WHERE id = ?", [notebook])


def retire_cell(db: sqlite3.Connection, cell: str, kind: str, retired: Any) -> None:
    name = full_name(db, cell)
    for table in MARKS[kind]:
        for row in db.execute(
            f"SELECT m.*, student_id FROM {table} m JOIN submitted_notebook n ON n.id = "
            "m.notebook_id"
            " JOIN submitted_assignment a ON a.id = n.assignment_id WHERE cell_id = ?",
            [cell],
        ):
            marks = {column: row[column] for column in BY_HAND[table]}
            if marks := {column: value for column, value in marks.items() if value is not None}:
                retired.setdefault(row["student_id"], {}).setdefault(name, {}).update(marks)
        db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [cell])
    for table in (TABLES[kind], "base_cell"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", [cell])


def add_marks(db: sqlite3.Connection, notebook: str, cell: str, kind: str, retired: Any) -> None:
    """Rows for a new cell, with any manual marks that it had before it left the master."""
    for submission, student in submissions(db, notebook):
        kept = retired.get(student, {}).get(full_name(db, cell), {})
        for table in MARKS[kind]:
            values = {column: kept.pop(column, None) for column in BY_HAND[table]}
            values |= {"needs_manual_grade": True} if table == "grade" else {}
            insert(db, table, notebook_id=submission, cell_id=cell, **values)
