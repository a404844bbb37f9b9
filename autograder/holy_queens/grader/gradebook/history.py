"""What the last run gave, to tell whose score moved and which manual marks are stale."""

from typing import Any

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import load_state, save_state
from holy_queens.grader.results import Result, points

from .marks import Manual
from .registry import retired_marks


class History:
    def __init__(self, course: Course) -> None:
        self.path, self.retired = course.state("history.json"), retired_marks(course)
        self.students: dict[str, dict[str, Any]] = load_state(self.path, {})
        self.moved: list[str] = []

    def compare(self, result: Result, digest: str, manual: Manual) -> None:
        """A mark that is new since the last run was given to the answer of that run."""
        last = self.students.get(result.student_id, {})
        marks = {}
        for what, value in manual.items():
            before, answer = last.get("marks", {}).get(what, (None, ""))
            marks[what] = [value, answer if before == value else last.get("answer", digest)]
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
        if last and last["score"] != score:
            self.moved.append(f"{result.student_id}: {last['score']} → {score}")
        self.students[result.student_id] = {"score": score, "answer": digest, "marks": marks}

    def save(self) -> None:
        save_state(self.path, self.students)
