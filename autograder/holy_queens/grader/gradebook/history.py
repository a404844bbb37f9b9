"""What the last run gave, to tell whose score moved and which manual marks are stale."""

from typing import Any

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import save_state
from holy_queens.grader.results import Result, points

from .marks import Manual
from .registry import retired_marks


class LastRun(msgspec.Struct):
    score: str
    answer: str  # its digest
    marks: dict[str, tuple[Any, str]]  # each manual mark, and the answer that it was given to


class History:
    def __init__(self, course: Course) -> None:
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

    def compare(self, result: Result, manual: Manual) -> None:
        """A mark that is new since the last run was given to the answer of that run."""
        digest = result.assessment.digest if result.assessment else ""
        last = self.students.get(result.student_id) or LastRun("", digest, {})
        marks = {}
        for what, value in manual.items():
            before, answer = last.marks.get(what, (None, ""))
            marks[what] = (value, answer if before == value else last.answer)
        if stale := [what for what, (_, answer) in marks.items() if answer != digest]:
            result.stale_marks = True
            result.flags.append(f"the answer has changed since the manual {' and '.join(stale)}")
        for cell, kept in self.retired.get(result.student_id, {}).items():
            if kept:
                values = ", ".join(map(str, kept.values()))
                result.flags.append(
                    f"the manual mark on {cell} ({values}) no longer counts: the cell left "
                    "the master"
                )
        score = points(result.score) or result.status
        if last.score and last.score != score:
            self.moved.append(f"{result.student_id}: {last.score} → {score}")
        self.students[result.student_id] = LastRun(score, digest, marks)

    def save(self) -> None:
        save_state(self.path, self.students)
