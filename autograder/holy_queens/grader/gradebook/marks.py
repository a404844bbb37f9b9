"""Writing results into nbgrader's gradebook, and reading what people entered in formgrader."""

import sqlite3
from collections import defaultdict
from datetime import datetime

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.results import Assessment, Result

from .database import EPOCH, find_notebook, insert, stored
from .scores import CellMarks, fill_in_scores

Manual = dict[str, object]  # what a person entered, by a phrase that names it
Rows = dict[str, sqlite3.Row]  # of one student's notebooks, by the id of the master's
MARKS = """
SELECT student_id, grade.*, (
    SELECT manual_comment FROM base_cell twin CROSS JOIN comment ON comment.cell_id = twin.id
    WHERE twin.name = cell.name AND twin.notebook_id = cell.notebook_id
    AND comment.notebook_id = n.id
) AS manual_comment
FROM submitted_assignment a JOIN submitted_notebook n ON n.assignment_id = a.id
JOIN base_cell cell ON cell.notebook_id = n.notebook_id
JOIN grade ON grade.notebook_id = n.id AND grade.cell_id = cell.id WHERE a.assignment_id = ?
"""


def keys_of(cell: sqlite3.Row, notebooks: Rows) -> dict[str, str]:
    return {"notebook_id": notebooks[cell["notebook_id"]]["id"], "cell_id": cell["id"]}


class Gradebook:
    def __init__(
        self, db: sqlite3.Connection, course: Course, master: Master, policy: Policy
    ) -> None:
        self.changed = course.gradebook.stat().st_mtime
        self.db, self.master, self.policy = db, master, policy
        self.notebooks: dict[str, str] = {}  # their ids, by name
        self.graded, self.commented = dict[str, sqlite3.Row](), dict[str, sqlite3.Row]()
        for notebook in master.notebooks:
            if not (row := find_notebook(db, course.name, notebook.name)):
                raise Refusal(
                    f"The gradebook lacks this assignment. Run `{course.command('release')}`."
                )
            self.notebooks[notebook.name], self.assignment = row["id"], row["assignment_id"]
            for cell in db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [row["id"]]):
                own = {notebook.name_of(cell["name"]): cell}
                self.graded |= own if cell["type"] != "SolutionCell" else {}
                self.commented |= own if cell["type"] != "GradeCell" else {}
        if not policy.is_nbgraders:
            self.update("assignment", self.assignment, duedate=stored(policy.deadline()))

    def update(self, table: str, row: str, **values: object) -> None:
        slots = ", ".join(f"{column} = ?" for column in values)
        self.db.execute(f"UPDATE {table} SET {slots} WHERE id = ?", [*values.values(), row])

    def find(self, table: str, **keys: object) -> sqlite3.Row | None:
        slots = " AND ".join(f"{column} = ?" for column in keys)
        row: sqlite3.Row | None = self.db.execute(
            f"SELECT * FROM {table} WHERE {slots}", [*keys.values()]
        ).fetchone()
        return row

    def find_or_add(self, table: str, keys: dict[str, str], **defaults: object) -> sqlite3.Row:
        while not (row := self.find(table, **keys)):
            insert(self.db, table, **keys, **defaults)
        return row

    def has(self, student: str) -> bool:
        return bool(
            self.find("submitted_assignment", assignment_id=self.assignment, student_id=student)
        )

    def is_marked_by_hand(self, student: str) -> bool:
        return bool(
            self.db.execute(
                "SELECT 1 FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id"
                " JOIN submitted_assignment a ON a.id = n.assignment_id"
                " WHERE student_id = ? AND a.assignment_id = ? AND manual_score IS NOT NULL",
                [student, self.assignment],
            ).fetchone()
        )

    def marks_by_people(self) -> dict[str, dict[str, CellMarks]]:
        """By student and check, as they stand now."""
        names = {cell["id"]: name for name, cell in self.graded.items()}
        marks: dict[str, dict[str, CellMarks]] = defaultdict(dict)
        for row in self.db.execute(MARKS, [self.assignment]):
            if row["cell_id"] in names:
                entered = row["manual_score"], row["extra_credit"] or None
                comment = (row["manual_comment"] or "").strip()
                marks[row["student_id"]][names[row["cell_id"]]] = CellMarks(
                    *entered, row["auto_score"], comment
                )
        return marks

    def mark(self, student: str, check: str, score: float | None, comment: str) -> None:
        """As if it were entered in formgrader."""
        notebooks = self.rows_of(Result(student))[1]
        keys = keys_of(self.graded[check], notebooks)
        grade = self.find_or_add("grade", keys, needs_manual_grade=False)
        self.update("grade", grade["id"], manual_score=score, extra_credit=None)
        if check in self.commented:
            row = self.find_or_add("comment", keys_of(self.commented[check], notebooks))
            self.update("comment", row["id"], manual_comment=comment or None)

    def rows_of(self, result: Result) -> tuple[str, Rows]:
        """The id of the student's submission, and the rows of its notebooks."""
        keys = {"assignment_id": self.assignment, "student_id": self.add_student(result)}
        submission = self.find_or_add("submitted_assignment", keys)["id"]
        rows = {}
        for notebook in self.notebooks.values():
            keys = {"assignment_id": submission, "notebook_id": notebook}
            rows[notebook] = self.find_or_add("submitted_notebook", keys, flagged=False)
        return submission, rows

    def record(self, result: Result, assessment: Assessment) -> Manual:
        """Stores the marks, and fills in the result's scores and comments."""
        notebooks = self.rows_of(result)[1]
        if any(notebook["flagged"] for notebook in notebooks.values()):
            result.flags.append("flagged in formgrader")
        manual = self.record_scores(notebooks, result, assessment)
        return manual | self.read_comments(notebooks, result)

    def close_account(self, result: Result, deadline: datetime | None) -> None:
        """nbgrader's export takes one penalty off the cells, so that carries adjustments too."""
        submission, notebooks = self.rows_of(result)
        [cells] = self.db.execute(
            "SELECT total(coalesce(manual_score, auto_score, 0) + coalesce(extra_credit, 0))"
            " FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id"
            " WHERE n.assignment_id = ?",
            [submission],
        ).fetchone()
        penalty = 0 if result.score is None else round(cells - result.score, 6)
        for i, notebook in enumerate(notebooks.values()):
            share = None if i else penalty or None
            self.update("submitted_notebook", notebook["id"], late_submission_penalty=share)
        self.update("submitted_assignment", submission, timestamp=stored(result.handed_in))
        if not self.policy.is_nbgraders and (due := self.policy.due):
            extension = EPOCH + (deadline - due) if deadline and deadline > due else None
            self.update("submitted_assignment", submission, extension=stored(extension))

    def restore(self, result: Result, manual: Manual) -> None:
        """`manual` is what people had entered by the last run, which the gradebook has lost."""
        if not any(what.startswith(("score for", "comment on")) for what in manual):
            return
        notebooks = self.rows_of(result)[1]
        result.flags.append("the gradebook had lost the manual marks, which are restored")
        for name, cell in self.graded.items():
            if isinstance(marks := manual.get(f"score for {name}"), list):
                values = {"manual_score": marks[0], "extra_credit": marks[1]}
                insert(
                    self.db, "grade", **keys_of(cell, notebooks), needs_manual_grade=False, **values
                )
        for name, cell in self.commented.items():
            if comment := manual.get(f"comment on {name}"):
                insert(self.db, "comment", **keys_of(cell, notebooks), manual_comment=comment)

    def add_student(self, result: Result) -> str:
        known = self.find_or_add("student", {"id": result.student_id})
        first, _, last = result.name.rpartition(" ")
        if result.name and (not known["last_name"] or (first and not known["first_name"])):
            self.update("student", result.student_id, first_name=first or None, last_name=last)
        if not known["email"] and (emails := [a for a in result.aliases if "@" in a]):
            self.update("student", result.student_id, email=emails[0])
        result.name = result.name or " ".join(
            filter(None, (known["first_name"], known["last_name"]))
        )
        return result.student_id

    def record_scores(self, notebooks: Rows, result: Result, assessment: Assessment) -> Manual:
        rows = {}
        for check in self.master.checks:
            keys = keys_of(self.graded[check.name], notebooks)
            rows[check.name] = self.find_or_add("grade", keys, needs_manual_grade=False)
        marks = {
            name: CellMarks(row["manual_score"], row["extra_credit"] or None)
            for name, row in rows.items()
        }
        automatic = fill_in_scores(result, assessment, self.master, marks)
        for name, row in rows.items():
            waiting = automatic.get(name) is None and marks[name].score is None
            if (row["auto_score"], row["needs_manual_grade"]) == (automatic.get(name), waiting):
                continue
            self.update(
                "grade", row["id"], auto_score=automatic.get(name), needs_manual_grade=waiting
            )
        return {f"score for {name}": list(own[:2]) for name, own in marks.items() if own.is_entered}

    def read_comments(self, notebooks: Rows, result: Result) -> Manual:
        result.comments = {}
        for name, cell in self.commented.items():
            row = self.find_or_add("comment", keys_of(cell, notebooks))
            if comment := (row["manual_comment"] or "").strip():
                result.comments[name] = comment
                result.notes.append(f"comment: {' '.join(comment.split())}")
        return {f"comment on {name}": comment for name, comment in result.comments.items()}
