"""Each cell's score: the machine's with its credit, unless a person has given another."""

from typing import NamedTuple

from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.results import Assessment, Result, points

from .journal import GRADEBOOK


class CellMarks(NamedTuple):
    """What a person entered in formgrader."""

    score: float | None
    extra: float | None
    automatic: float | None = None  # which formgrader showed them
    comment: str = ""

    @property
    def total(self) -> float:
        return ((self.automatic or 0) if self.score is None else self.score) + (self.extra or 0)

    @property
    def is_entered(self) -> bool:
        return self.score is not None or self.extra is not None


def fill_in_scores(
    result: Result, assessment: Assessment, master: Master, marks: dict[str, CellMarks]
) -> dict[str, float | None]:
    """Gives the automatic scores for the gradebook. With the marks, they add up to the result's."""
    result.by_hand = [name for name, own in marks.items() if own.is_entered]
    if result.by_hand:
        result.notes.append(f"manual score for {', '.join(result.by_hand)}")
    if assessment.unreadable:
        return {}
    automatic: dict[str, float | None] = {}
    for check in master.checks:
        name, (by_hand, extra) = check.name, marks[check.name][:2]
        strict, back = assessment.verdicts[name].score, assessment.credit.get(name, 0)
        automatic[name] = auto = None if strict is None else round(strict + back, 6)
        result.scores[name] = ((auto or 0) if by_hand is None else by_hand) + (extra or 0)
        result.credit_back += back if by_hand is None else 0
        if result.scores[name] > check.points:
            above = f"the manual score for {name} is above its {points(check.points)} points"
            result.flags.append(above)
        if check.by_hand and by_hand is None and not result.is_decided(name):
            result.unmarked.append(name)
    for ruling in result.decided:
        checks = [master.check(name) for name in ruling.cells]
        free = [check for check in checks if marks[check.name].score is None]
        if any(marks[name].is_entered for name in ruling.cells) and ruling.file != GRADEBOOK:
            result.notes.append(f"{ruling.file} sets {ruling.question}, after its manual scores")
        spread(result.scores, checks, free or checks, ruling.score or 0)
        automatic |= {c.name: result.scores[c.name] - (marks[c.name].extra or 0) for c in free}
    return automatic


def spread(scores: dict[str, float], checks: list[Check], free: list[Check], total: float) -> None:
    """Changes the free cells until the checks make the total, within their points if it can."""
    missing = total - sum(scores[check.name] for check in checks)
    for check in free:
        before = scores[check.name]
        scores[check.name] = max(0, min(check.points, before + missing))
        missing -= scores[check.name] - before
    scores[free[0].name] += missing
