"""Why this score: a few lines that add up, the same on the page and in the terminal."""

from typing import NamedTuple

from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.results import Result, counted, points


class Line(NamedTuple):
    text: str
    points: float
    mistake: int = 0  # its number, if the line is about one
    is_waiting: bool = False  # then its points are not lost

    @property
    def shown(self) -> str:
        if self.is_waiting:
            return "not yet"
        return f"−{points(-self.points)}" if self.points < 0 else points(self.points)


def account(result: Result, master: Master) -> list[Line]:
    if not (assessment := result.assessment) or assessment.unreadable:
        return [] if result.score is None else [Line("Set by your instructor", result.score)]
    lines = [Line("Full marks", master.max_score)]
    for number, mistake in enumerate(assessment.mistakes, 1):
        lines.append(Line(mistake.label, -mistake.cost, number))
    for ruling in result.decided:
        own = sum(master.check(name).points for name in ruling.cells)
        by_hand = all(master.check(name).by_hand for name in ruling.cells)
        question = master.check(ruling.cells[0]).question
        charged = sum(m.cost for m in assessment.mistakes if m.question == question and not by_hand)
        text = f"{ruling.question}: set to {points(ruling.score)} by your instructor"
        lines.append(Line(text, (ruling.score or 0) - (own - charged)))
    names = {part.cells: part.name for part in parts_of(master).values() if part.by_hand}
    for check in (check for check in master.checks if not result.is_decided(check.name)):
        title = names.get((check.name,), check.title)
        verdict, score = assessment.verdicts[check.name], result.scores[check.name]
        by_machine = (verdict.score or 0) + assessment.credit.get(check.name, 0)
        if not check.by_hand:
            change, state = score - by_machine, "set by your instructor"
        elif check.name in result.by_hand:
            change, state = score - check.points, "marked by your instructor"
        elif verdict.message:
            change, state = -check.points, "missing"
        else:
            text = f"{title}: up to {points(check.points)}, when it is marked"
            lines.append(Line(text, -check.points, is_waiting=True))
            continue
        if round(change, 2):
            lines.append(Line(f"{title}: {state}", change))
    if result.days_late:
        lines.append(Line(f"Late by {counted(result.days_late, 'day')}", -result.late_penalty))
    if round(result.adjustment, 2):
        lines.append(Line("Adjusted by your instructor", result.adjustment))
    return lines


class CheckRow(NamedTuple):
    check: Check
    state: str
    cause: int = 0  # the number of the mistake that tripped it


def check_rows(result: Result, master: Master) -> list[CheckRow]:
    if not (assessment := result.assessment) or assessment.unreadable:
        return []
    causes = {c: n for n, mistake in enumerate(assessment.mistakes, 1) for c in mistake.checks}
    # Such a mistake shares the failed checks of another, and no row can tell which tripped it.
    shared = {mistake.question for mistake in assessment.mistakes if not mistake.checks}

    def row(check: Check) -> CheckRow:
        verdict = assessment.verdicts[check.name]
        if check.name in result.by_hand or (check.by_hand and result.is_decided(check.name)):
            return CheckRow(check, "set by your instructor")
        if check.by_hand:
            return CheckRow(check, "missing" if verdict.message else "to be marked")
        if (
            check.name in causes
            and assessment.mistakes[causes[check.name] - 1].question not in shared
        ):
            return CheckRow(check, f"tripped by mistake {causes[check.name]}", causes[check.name])
        return CheckRow(check, "failed" if verdict.message else "✓ passed")

    return [row(check) for check in master.checks if check.notebook == master.main_notebook]
