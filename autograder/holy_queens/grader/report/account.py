"""Why this score: a few lines that add up, the same on the page and in the terminal."""

from typing import NamedTuple

from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.results import Result, counted, points, signed


class Line(NamedTuple):
    text: str
    points: float
    mistake: int = 0  # its number, if the line is about one
    is_waiting: bool = False  # then its points are not lost
    is_start: bool = False  # the lines below change it

    @property
    def shown(self) -> str:
        if self.is_waiting:
            return "not yet"
        return points(self.points) if self.is_start else signed(self.points)


def account(result: Result, master: Master) -> list[Line]:
    if not (assessment := result.assessment) or assessment.unreadable:
        line = Line("Set by your instructor", result.score or 0, is_start=True)
        return [] if result.score is None else [line]
    lines = [Line("Full marks", master.max_score, is_start=True)]
    for number, mistake in enumerate(assessment.mistakes, 1):
        lines.append(Line(mistake.label, -mistake.cost, number))
    for part in parts_of(master).values():
        score, first = result.score_for(part.cells) or 0, part.cells[0]
        if not part.by_hand:
            change = score - sum(assessment.scores[name] for name in part.cells)
            state = f"set to {points(score)} by your instructor"
        elif first in result.by_hand:
            change, state = score - part.points, "marked by your instructor"
        elif assessment.verdicts[first].message:
            change, state = -part.points, "missing"
        else:
            text = f"{part.name}: up to {points(part.points)}, when it is marked"
            lines.append(Line(text, -part.points, is_waiting=True))
            continue
        if round(change, 2):
            lines.append(Line(f"{part.name}: {state}", change))
    if result.days_late:
        lines.append(Line(f"Late by {counted(result.days_late, 'day')}", -result.late_penalty))
    if round(result.adjustment, 2):
        lines.append(Line("Adjusted by your instructor", result.adjustment))
    return lines
