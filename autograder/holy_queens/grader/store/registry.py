"""Bringing the gradebook's cells into line with the master, which nbgrader refuses to do."""

import shutil
import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.rubric import in_renamed_notebook, rename_cells

from .course_db import Store
from .formgrader import Written, read_cells
from .gradebook_db import NOTEBOOKS, insert, notebooks_of, select, transaction
from .last_run import LastRun, Scores
from .ledger import open_ledger

TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
# Where each kind of cell keeps a student's marks.
MARKS = {"GradeCell": ["grade"], "SolutionCell": ["comment"], "TaskCell": ["grade", "comment"]}


def knows_assignment(course: Course) -> bool:
    return bool(select(course, NOTEBOOKS, course.name))


def is_in_line(course: Course, master: Master) -> bool:
    """True if the gradebook has just the master's notebooks, cells and points."""
    if not course.gradebook.exists():
        return False
    with transaction(course.gradebook) as db:
        rows = notebooks_of(db, course.name)
        if rows.keys() != {notebook.name for notebook in master.running_order}:
            return False
        return all(has_cells_of(db, rows[n.name]["id"], master, n) for n in master.running_order)


def has_cells_of(db: sqlite3.Connection, row_id: str, master: Master, notebook: Notebook) -> bool:
    sources = db.execute("SELECT name FROM source_cell WHERE notebook_id = ?", [row_id])
    if {name for (name,) in sources} != {c.grade_id for c in notebook.cells if c.grade_id}:
        return False
    found = db.execute(
        "SELECT name, coalesce(g.max_score, t.max_score) FROM base_cell LEFT JOIN grade_cells g"
        " USING (id) LEFT JOIN task_cells t USING (id) WHERE notebook_id = ?",
        [row_id],
    )
    wanted: set[tuple[str, float | None]] = {(c.name, c.points) for c in master.checks_in(notebook)}
    answers = (cell.grade_id for cell in notebook.cells if cell.nbgrader.get("solution"))
    wanted |= {(notebook.name_of(name), None) for name in answers}
    return {(notebook.name_of(name), points) for name, points in found} == wanted


def register(course: Course, model_path: Path) -> None:
    """Copies the master's cells from `model_path`, a new gradebook that nbgrader has just made."""
    if not course.gradebook.exists():
        shutil.move(model_path, course.gradebook)
        return
    with transaction(model_path) as model, open_ledger(course) as ledger:
        db = ledger.store.db
        for old, new in renamings(model, db, course.name):
            rename_notebook(ledger.store, old, new)
        leaving = cells_in(db, course.name) - cells_in(model, course.name)
        for student in read_cells(ledger.store) if leaving else []:
            ledger.take_up_formgrader(student, sorted(key for key, _ in leaving))
        for name, notebook in notebooks_of(db, course.name).items():
            if name not in notebooks_of(model, course.name):
                remove_notebook(db, notebook["id"])
        for made in model.execute("SELECT * FROM notebook").fetchall():
            copy_cells(model, made["id"], db, own_notebook(db, model, made, course.name))


def cells_in(db: sqlite3.Connection, assignment: str) -> set[tuple[str, str]]:
    """Gives the key and the kind of each of the assignment's cells."""
    query = "SELECT name, type FROM base_cell WHERE notebook_id = ?"
    return {
        (f"{notebook}/{name}", kind)
        for notebook, row in notebooks_of(db, assignment).items()
        for name, kind in db.execute(query, [row["id"]])
    }


def renamings(
    model: sqlite3.Connection, db: sqlite3.Connection, assignment: str
) -> Iterator[tuple[str, str]]:
    """Pairs each notebook that is gone with the new one that has most of its cells, if any has."""

    def cells_of(book: sqlite3.Connection, other: sqlite3.Connection) -> dict[str, set[object]]:
        query = "SELECT name, source FROM source_cell WHERE notebook_id = ?"
        found = {}
        for name in notebooks_of(book, assignment).keys() - notebooks_of(other, assignment).keys():
            rows = book.execute(query, [notebooks_of(book, assignment)[name]["id"]]).fetchall()
            found[name] = {row["name"] for row in rows} | {tuple(row) for row in rows}
        return found

    gone, new = cells_of(db, model), cells_of(model, db)
    shared = {(old, name): len(gone[old] & new[name]) for old in gone for name in new}
    for (old, name), count in shared.items():
        rivals = [n for (a, b), n in shared.items() if (a == old) != (b == name)]
        if count > max([len(gone[old]) / 2, *rivals]):
            yield old, name


def rename_notebook(store: Store, old: str, new: str) -> None:
    """Renames a notebook wherever its cells are named. The rubric is first: it can be redone."""
    renamed = partial(in_renamed_notebook, old=old, new=new)
    rename_cells(store.course, old, new)
    notebook = notebooks_of(store.db, store.course.name)[old]
    store.db.execute("UPDATE notebook SET name = ? WHERE id = ?", [new, notebook["id"]])
    for decision in store.decisions():
        store.add(replace(decision, cells=tuple(map(renamed, decision.cells))))
    for student, written in store.get_all(Written).items():
        cells = {renamed(key): cell for key, cell in written.cells.items()}
        store.put(Written(cells, {renamed(k): seen for k, seen in written.seen.items()}), student)
    if run := store.get(LastRun):
        for student, (total, scores) in run.scores.items():
            run.scores[student] = Scores(total, [(tuple(map(renamed, k)), s) for k, s in scores])
        store.put(run)


def copy_cells(model: sqlite3.Connection, made: str, db: sqlite3.Connection, notebook: str) -> None:
    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    for row in model.execute("SELECT * FROM source_cell WHERE notebook_id = ?", [made]):
        insert(db, "source_cell", **{**row, "notebook_id": notebook})
    query = "SELECT * FROM base_cell WHERE notebook_id = ?"
    old = {(row["name"], row["type"]): row["id"] for row in db.execute(query, [notebook])}
    new = {(row["name"], row["type"]): row["id"] for row in model.execute(query, [made])}
    for name, kind in old.keys() - new.keys():
        remove_cell(db, old[name, kind], kind)
    for (name, kind), model_id in new.items():
        if not (cell := old.get((name, kind))):
            cell = insert(db, "base_cell", name=name, notebook_id=notebook, type=kind)
            add_empty_marks(db, notebook, cell, kind)
        details = model.execute(f"SELECT * FROM {TABLES[kind]} WHERE id = ?", [model_id]).fetchone()
        db.execute(f"DELETE FROM {TABLES[kind]} WHERE id = ?", [cell])
        insert(db, TABLES[kind], **{**details, "id": cell})


def own_notebook(
    db: sqlite3.Connection, model: sqlite3.Connection, made: sqlite3.Row, name: str
) -> str:
    if notebook := notebooks_of(db, name).get(made["name"]):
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


def remove_notebook(db: sqlite3.Connection, notebook: str) -> None:
    for cell in db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook]).fetchall():
        remove_cell(db, cell["id"], cell["type"])
    for table in ("source_cell", "submitted_notebook"):
        db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", [notebook])
    db.execute("DELETE FROM notebook WHERE id = ?", [notebook])


def remove_cell(db: sqlite3.Connection, cell: str, kind: str) -> None:
    """Removes a cell from the gradebook. Its marks stay in course.db, and return with it."""
    for table in MARKS[kind]:
        db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [cell])
    for table in (TABLES[kind], "base_cell"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", [cell])


def add_empty_marks(db: sqlite3.Connection, notebook: str, cell: str, kind: str) -> None:
    query = "SELECT id FROM submitted_notebook WHERE notebook_id = ?"
    for (submission,) in db.execute(query, [notebook]).fetchall():
        for table in MARKS[kind]:
            values = {"needs_manual_grade": True} if table == "grade" else {}
            insert(db, table, notebook_id=submission, cell_id=cell, **values)
