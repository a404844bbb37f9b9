"""Which of a student's attempts counts."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import Part, parts_of
from holy_queens.grader.files import digest_of_notebooks
from holy_queens.grader.grades.lateness import MARKED_LATE
from holy_queens.grader.intake.receipts import Receipt, place_of_earlier
from holy_queens.grader.results import BLANK, WHOLE_FILE, Assessment, Doubt, points
from holy_queens.grader.times import show_time

from .roll import Roll

Assess = Callable[[dict[str, Path]], dict[str, Assessment]]


class Attempt(NamedTuple):
    key: str  # under which its assessment is kept
    path: Path
    receipt: Receipt
    time: datetime | None


def attempts_of(student: str, course: Course, roll: Roll) -> list[Attempt]:
    """Gives the student's latest attempt, and then the earlier ones if they could matter."""
    receipt, policy = roll.receipts[student], roll.policy
    time = roll.handed_in(student, receipt)
    attempts = [Attempt(student, course.submitted(student), receipt, time)]
    is_late = receipt.late or policy.days_late(time, roll.deadline(student))
    for earlier in reversed(receipt.earlier) if policy.best_counts or is_late else []:
        if (path := place_of_earlier(course, student, earlier)).parent.is_dir():
            key = f"{student}/{earlier.notebook}"
            attempts.append(Attempt(key, path, earlier, roll.handed_in(student, earlier)))
    return attempts


def assess_class(course: Course, master: Master, roll: Roll, assess: Assess) -> None:
    """Gives each student who handed in the assessment of the attempt that counts."""
    attempts = {student: attempts_of(student, course, roll) for student in roll.receipts}
    readable = [a for found in attempts.values() for a in found if not a.receipt.unreadable]
    assessed = assess({attempt.key: attempt.path for attempt in readable})
    for student, found in attempts.items():
        assessments = [assessed.get(a.key) or Assessment(a.receipt.unreadable) for a in found]
        choose_attempt(student, found, assessments, roll, master)


def choose_attempt(
    student: str, attempts: list[Attempt], assessments: list[Assessment], roll: Roll, master: Master
) -> None:
    policy, result = roll.policy, roll.results[student]

    def worth(i: int, marked: Iterable[Part] = ()) -> float:
        """An attempt's score after lateness, if only those parts get full marks by hand."""
        if assessments[i].unreadable:
            return -1
        by_cell = assessments[i].scores | {part.cells[0]: part.points for part in marked}
        scores, deadline = master.by_notebook(by_cell), roll.deadline(student)
        return sum(scores) - policy.penalty(student, scores, attempts[i].time, deadline)

    def may_be_better(i: int) -> bool:
        """True if marks by hand could put that attempt ahead of the one that counts."""
        own, counting = assessments[i].spans, assessments[chosen].spans
        parts = [part for part in parts_of(master).values() if part.by_hand and part.name in own]
        written = [part for part in parts if own[part.name].sameness != BLANK]
        same = [
            p for p in written if counting and own[p.name].sameness == counting[p.name].sameness
        ]
        return worth(i, written) > worth(chosen, same)

    best = max(range(len(attempts)), key=worth)
    chosen = best if policy.best_counts else 0
    attempt, assessment = attempts[chosen], assessments[chosen]
    assessment.files = assessment.files or digest_of_notebooks(attempt.path.parent)
    result.assessment, result.handed_in = assessment, attempt.time
    result.notes = [*assessment.notes, *attempt.receipt.notes, *result.notes]
    if assessment.unreadable:
        result.flags.insert(0, assessment.unreadable)
    on_the_file = [*assessment.flags, *attempt.receipt.flags]
    result.doubts = [*assessment.doubts, *(Doubt(WHOLE_FILE, text) for text in on_the_file)]
    if attempt.receipt.late and not attempt.time:
        result.routine.append(MARKED_LATE)
    time = attempts[best].time
    earlier = f"the attempt of {show_time(time)}" if time else "an earlier attempt"
    if chosen:
        result.notes.append(f"{earlier} counts, as the best of {len(attempts)}")
        if assessments[0].unreadable:
            result.flags.append(assessments[0].unreadable)
    elif best:
        result.flags.append(
            f"a late attempt displaces a better one: {earlier} would give {points(worth(best))} by "
            'its tests, and counts with attempt = "best" in course.toml'
        )
    others = (i for i in range(len(attempts)) if i not in (chosen, best))
    if any(map(may_be_better, others)):
        result.flags.append(
            "the attempts are compared by their tests alone, and another may be better once its "
            "written answers are marked"
        )
