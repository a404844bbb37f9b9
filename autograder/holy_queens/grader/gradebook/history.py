"""What the last run gave, to tell whose score moved and which manual marks are stale."""

from typing import Any, NamedTuple

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.files import save_state
from holy_queens.grader.results import WHOLE_FILE, Assessment, Doubt, Result, points

from .marks import Manual
from .registry import retired_marks


class Home(NamedTuple):
    """Of a manual mark."""

    notebook: str
    part: str


WHOLE = Home("", WHOLE_FILE)


class LastRun(msgspec.Struct):
    score: str
    answer: str  # its digest
    marks: dict[str, tuple[Any, str]]  # each manual mark, and the answer that it was given to
    notebooks: dict[str, str] = {}  # the digest of each
    fell_from: str = ""  # the score that an earlier release gave this answer, if that was higher


class History:
    def __init__(self, course: Course, master: Master) -> None:
        self.homes = homes_in(master)
        self.path, self.retired = course.state("history.json"), retired_marks(course)
        loss = "Scores that moved in this run are not listed."
        self.students: dict[str, LastRun] = course.recall(
            self.path.name, dict[str, LastRun], {}, loss
        )
        self.moved: list[str] = []

    def manual_marks(self, student: str) -> Manual:
        """As the last run found them."""
        marks = self.students[student].marks if student in self.students else {}
        return {what: value for what, (value, _) in marks.items()}

    def compare(self, result: Result, manual: Manual, confirmed: set[str]) -> dict[str, str]:
        """Gives each mark that is of an earlier answer, with its part.

        A mark that is new since the last run was given to the answer of that run. `confirmed` are
        the parts on whose present answer someone has decided at the desk.
        """
        assessment = result.assessment or Assessment()
        digest, notebooks = assessment.digest, assessment.digests
        last = self.students.get(result.student_id) or LastRun("", digest, {})
        homes = {what: self.homes.get(what, WHOLE) for what in manual}
        for ruling in result.rulings:
            manual = manual | {ruling.name: [ruling.score, ruling.reason]}
            home = self.homes[f"score for {ruling.cells[0]}"] if ruling.cells else WHOLE
            homes[ruling.name] = home
        marks = {}
        for what, value in manual.items():
            (before, answer), (notebook, part) = last.marks.get(what, (None, "")), homes[what]
            answer = answer if before == value else last.answer
            is_unchanged = notebook in last.notebooks and last.notebooks[notebook] == notebooks.get(
                notebook
            )
            is_current = part in confirmed or (answer == last.answer and is_unchanged)
            marks[what] = (value, digest if is_current else answer)
        score, fell_from = points(result.score) or result.status, fall_of(result, last, digest)
        if fell_from:
            text = (
                f"marked anew, the score of an unchanged answer falls from {fell_from} to {score}"
            )
            result.doubts = [*result.doubts, Doubt("", text)]
        for cell, kept in self.retired.get(result.student_id, {}).items():
            if kept:
                values = ", ".join(map(str, kept.values()))
                result.flags.append(
                    f"the manual mark on {cell} ({values}) no longer counts: the cell left "
                    "the master"
                )
        if last.score and last.score != score:
            name = f" ({result.name})" if result.name else ""
            self.moved.append(f"{result.student_id}: {last.score} → {score}{name}")
        self.students[result.student_id] = LastRun(score, digest, marks, notebooks, fell_from)
        return {what: homes[what].part for what, (_, answer) in marks.items() if answer != digest}

    def save(self) -> None:
        save_state(self.path, self.students)


def fall_of(result: Result, last: LastRun, digest: str) -> str:
    before = last.fell_from
    is_comparable = last.answer == digest and result.is_assessed and before[:1].isdigit()
    return before if is_comparable and round(result.score or 0, 2) < float(before) else ""


def homes_in(master: Master) -> dict[str, Home]:
    """By the phrase that names a manual mark. An answer cell belongs with the tests after it."""
    parts = {name: part.name for part in parts_of(master).values() for name in part.cells}
    homes = {}
    for notebook in master.notebooks:
        part = WHOLE_FILE
        for name in (notebook.name_of(c.grade_id) for c in reversed(notebook.cells) if c.grade_id):
            part = parts.get(name, part)
            homes[f"score for {name}"] = homes[f"comment on {name}"] = Home(notebook.name, part)
    return homes
