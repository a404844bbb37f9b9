"""What the last run gave, to tell whose score moved and which manual marks are stale."""

from typing import Any

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import save_state
from holy_queens.grader.results import WHOLE_FILE, Doubt, Result, points

from .marks import Manual
from .registry import retired_marks


class LastRun(msgspec.Struct):
    score: str
    answer: str  # its digest
    marks: dict[str, tuple[Any, str]]  # each manual mark, and the answer that it was given to
    fell_from: str = ""  # the score that an earlier release gave this answer, if that was higher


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
        manual = manual | {ruling.name: [ruling.score, ruling.reason] for ruling in result.rulings}
        for what, value in manual.items():
            before, answer = last.marks.get(what, (None, ""))
            marks[what] = (value, answer if before == value else last.answer)
        score, fell_from = points(result.score) or result.status, fall_of(result, last, digest)
        if fell_from:
            text = (
                f"marked anew, the score of an unchanged answer falls from {fell_from} to {score}"
            )
            result.doubts = [*result.doubts, Doubt("", text)]
        stale = [what for what, (_, answer) in marks.items() if answer != digest]
        current = {ruling.question for ruling in result.rulings if ruling.name not in stale}
        renewed = {ruling.name for ruling in result.rulings if ruling.question in current}
        settle(result, current)
        if stale := [what for what in stale if what not in renewed]:
            result.stale_marks = True
            result.flags.append(f"the answer has changed since the manual {' and '.join(stale)}")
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
        self.students[result.student_id] = LastRun(score, digest, marks, fell_from)

    def save(self) -> None:
        save_state(self.path, self.students)


def fall_of(result: Result, last: LastRun, digest: str) -> str:
    before = last.fell_from
    is_comparable = last.answer == digest and result.is_assessed and before[:1].isdigit()
    return before if is_comparable and round(result.score or 0, 2) < float(before) else ""


def settle(result: Result, questions: set[str]) -> None:
    """Doubts become flags, unless a person has ruled on their question or on the whole score."""
    is_all = result.set_score is not None or WHOLE_FILE in questions
    cleared = questions | {""} if questions else questions  # any ruling answers for a fall
    result.settled = [doubt for doubt in result.doubts if is_all or doubt.question in cleared]
    result.doubts = [doubt for doubt in result.doubts if doubt not in result.settled]
    result.flags[:0] = dict.fromkeys(doubt.text for doubt in result.doubts)
