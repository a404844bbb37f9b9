"""Showing results in nbgrader's gradebook, so that formgrader and `nbgrader export` agree."""

import sqlite3
from datetime import datetime

from msgspec.structs import replace

from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.grades.marks import Marks
from holy_queens.grader.grades.scoring import Scored
from holy_queens.grader.results import Result

from .dates import DUE, read_dates
from .formgrader import Cell, Fields, Written, holding
from .gradebook_db import EPOCH, insert, loaded, notebooks_of, stored
from .ledger import Ledger

Rows = dict[str, sqlite3.Row]


class Gradebook:
    """Writes results over what people entered, so use it once the ledger has taken that up."""

    def __init__(self, ledger: Ledger, master: Master, policy: Policy) -> None:
        self.ledger, self.db, course = ledger, ledger.store.db, ledger.store.course
        self.notebooks: list[str] = []  # their ids
        self.graded, self.commented = Rows(), Rows()
        for notebook in master.notebooks:
            if not (row := notebooks_of(self.db, course.name).get(notebook.name)):
                raise Refusal(
                    f"The gradebook lacks this assignment. Run `{course.command('release')}`."
                )
            self.notebooks.append(row["id"])
            self.assignment = row["assignment_id"]
            query = "SELECT * FROM base_cell WHERE notebook_id = ?"
            for cell in self.db.execute(query, [row["id"]]):
                key = f"{notebook.name}/{cell['name']}"
                if cell["type"] != "SolutionCell":
                    self.graded[key] = cell
                if cell["type"] != "GradeCell":
                    self.commented[key] = cell
        self.dates = read_dates(ledger)
        self.due = self.dates.given.get(DUE) or stored(policy.due)
        self.dates.written[self.assignment] = self.due
        self.put("assignment", {"id": self.assignment}, duedate=self.due)

    def find(self, table: str, keys: dict[str, str]) -> sqlite3.Row | None:
        slots = " AND ".join(f"{column} = ?" for column in keys)
        query = f"SELECT * FROM {table} WHERE {slots}"
        row: sqlite3.Row | None = self.db.execute(query, [*keys.values()]).fetchone()
        return row

    def put(self, table: str, keys: dict[str, str], **values: object) -> str:
        """Adds that row, or changes it where it differs. Gives its id."""
        if not (row := self.find(table, keys)):
            unflagged = {"flagged": False} if table == "submitted_notebook" else {}
            return insert(self.db, table, **keys, **values, **unflagged)
        if any(row[column] != value for column, value in values.items()):
            slots = ", ".join(f"{column} = ?" for column in values)
            query = f"UPDATE {table} SET {slots} WHERE id = ?"
            self.db.execute(query, [*values.values(), row["id"]])
        return str(row["id"])

    def has(self, student: str) -> bool:
        keys = {"assignment_id": self.assignment, "student_id": student}
        return bool(self.find("submitted_assignment", keys))

    def write(self, scored: Scored, deadline: datetime | None) -> None:
        """Writes one student's result. nbgrader's one penalty carries the adjustments too."""
        result, marks = scored.result, scored.own
        submission = self.write_submission(result, deadline)
        # nbgrader leaves out extra credit on a cell that has no score.
        checks = marks.scheme.checks
        cells = [c for c in checks if c in marks.set_by or marks.seen[c].automatic is not None]
        penalty = 0 if result.score is None else round(marks.total(cells) - result.score, 6)
        notebooks: dict[str, str] = {}
        for notebook in self.notebooks:
            keys = {"assignment_id": submission, "notebook_id": notebook}
            share = None if notebooks else penalty or None
            notebooks[notebook] = self.put(
                "submitted_notebook", keys, late_submission_penalty=share
            )
        before = (self.ledger.store.get(Written, result.student_id) or Written()).cells
        left = {key: self.write_cell(key, marks, notebooks, before) for key in marks.scheme.names}
        filled = {key: cell for key, cell in left.items() if cell != Cell(cell.row)}
        self.ledger.store.put(Written(filled, scored.marks.seen), result.student_id)

    def write_submission(self, result: Result, deadline: datetime | None) -> str:
        student = result.student_id
        self.write_student(result)
        extension = self.dates.given.get(student)
        if not extension and self.due and deadline and deadline > loaded(self.due):
            extension = stored(EPOCH + (deadline - loaded(self.due)))
        keys = {"assignment_id": self.assignment, "student_id": student}
        values = {"timestamp": stored(result.handed_in), "extension": extension}
        submission = self.put("submitted_assignment", keys, **values)
        if extension or submission in self.dates.written:
            self.dates.written[submission] = extension
        return submission

    def write_student(self, result: Result) -> None:
        """Adds the student, or fills in a name or an address that the gradebook lacks."""
        keys = {"id": result.student_id}
        known = self.find("student", keys) or dict.fromkeys(["first_name", "last_name", "email"])
        first, _, last = result.name.rpartition(" ")
        values: dict[str, str | None] = {}
        if result.name and (not known["last_name"] or (first and not known["first_name"])):
            values |= {"first_name": first or None, "last_name": last}
        if not known["email"] and (emails := [a for a in result.aliases if "@" in a]):
            values["email"] = emails[0]
        self.put("student", keys, **values)

    def write_cell(
        self, key: str, marks: Marks, notebooks: dict[str, str], before: dict[str, Cell]
    ) -> Cell:
        def keys_of(cell: sqlite3.Row) -> dict[str, str]:
            return {"notebook_id": notebooks[cell["notebook_id"]], "cell_id": cell["id"]}

        row, layer, automatic = "", marks.set_by.get(key), marks.seen[key].automatic
        text = marks.text_on(key) if key in self.commented else ""
        fields = Fields(marks.scores[key] if layer else None, marks.extra(key), text)
        if key in self.commented:
            row = self.put("comment", keys_of(self.commented[key]), manual_comment=text or None)
        if key in self.graded:
            row = self.put(
                "grade",
                keys_of(self.graded[key]),
                auto_score=automatic,
                manual_score=fields.score,
                extra_credit=fields.extra,
                needs_manual_grade=automatic is None and not layer,
            )
        last = before.get(key, Cell())
        if fields != last.fields:
            self.ledger.count_a_write()
        items = {item.id: item.words for item, _ in marks.items_below(key) if text}
        decision = layer.decision.place if layer else 0
        return replace(holding(last, fields), row=row, items=items, decision=decision)
