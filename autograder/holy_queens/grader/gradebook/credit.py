"""Opening a gradebook in which release 1.1 kept credit back as nbgrader's "extra credit".

Credit is now a part of a cell's automatic score. So a person's score replaces it, just as
formgrader shows, and so does a score from `nbgrader autograde`.
"""

import sqlite3

TABLE = "holy_queens_credit"  # what each field held after the last run, and whether that was ours


def move_old_credit(db: sqlite3.Connection, credit_back: bool) -> None:
    """Every score stays what that release would have made it."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [TABLE]).fetchone():
        return
    grades = db.execute(
        f"SELECT grade.*, value, ours, max_score FROM grade LEFT JOIN {TABLE} USING (id)"
        " JOIN grade_cells cell ON cell.id = cell_id JOIN submitted_notebook n"
        " ON n.id = grade.notebook_id WHERE auto_score IS NOT NULL AND n.notebook_id IN"
        " (SELECT s.notebook_id FROM submitted_notebook s JOIN grade g ON g.notebook_id = s.id"
        f" JOIN {TABLE} credit ON credit.id = g.id)"
    ).fetchall()
    for grade in grades:
        auto, manual, extra = grade["auto_score"], grade["manual_score"], grade["extra_credit"]
        if grade["ours"] and extra == grade["value"]:
            auto, extra = auto + extra, None
        elif (extra or grade["value"] is not None) and credit_back and auto < grade["max_score"]:
            manual = auto if manual is None else manual  # a person's entry stood in for credit
        db.execute(
            "UPDATE grade SET auto_score = ?, manual_score = ?, extra_credit = ? WHERE id = ?",
            [auto, manual, extra, grade["id"]],
        )
    db.execute(f"DROP TABLE {TABLE}")
