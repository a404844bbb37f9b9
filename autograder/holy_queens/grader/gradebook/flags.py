"""Which of a student's flags a person has dealt with, and under which part each other one waits."""

from holy_queens.grader.course.parts import Part
from holy_queens.grader.results import WHOLE_FILE, Result

from .journal import Entry


def sort_flags(
    result: Result, parts: dict[str, Part], stale: dict[str, str], seen: list[Entry]
) -> None:
    """`stale` has the part of each mark of an earlier answer, and `seen` the desk's decisions."""
    current = [ruling for ruling in result.rulings if ruling.name not in stale]
    renewed = {ruling.question for ruling in current}
    replaced = {ruling.name for ruling in result.rulings if ruling.question in renewed}
    cells = {name for ruling in current for name in ruling.cells}
    questions = {p.question for p in parts.values() if not p.by_hand and cells & {*p.cells}}
    is_all = WHOLE_FILE in renewed and not any(entry.part == WHOLE_FILE for entry in seen)
    settle(result, questions | ({""} if current else set()), is_all, seen)
    tests = {part.question: part.name for part in parts.values() if not part.by_hand}
    waiting = [(tests.get(doubt.question, WHOLE_FILE), doubt.text) for doubt in result.doubts]
    waiting += [(WHOLE_FILE, flag) for flag in result.flags]
    stale = {what: part for what, part in stale.items() if what not in replaced}
    result.stale = list(dict.fromkeys(stale.values()))
    for name in result.stale if not result.shares else []:
        marks = " and ".join(what for what in stale if stale[what] == name)
        waiting.append((name, f"the answer has changed since the manual {marks}"))
    result.flags = list(dict.fromkeys(text for _, text in waiting))
    waiting += [(WHOLE_FILE, flag) for flag in result.routine]
    for part in (p for p in parts.values() if p.cells[0] in result.unmarked and not result.shares):
        assert result.assessment
        is_blank = result.assessment.verdicts[part.cells[0]].message
        state = (
            "is missing, and scores 0"
            if is_blank
            else "waits to be marked, and counts 0 until then"
        )
        result.routine.append(f"the answer to {part.name} {state}")
        waiting.append((part.name, result.routine[-1]))
    for name, text in waiting:
        result.waiting.setdefault(name, []).append(text)


def settle(result: Result, questions: set[str], is_all: bool, seen: list[Entry]) -> None:
    """At the desk, a person deals with just the flags that they are shown."""
    shown = {flag for entry in seen for flag in entry.flags}
    is_all |= result.set_score is not None
    result.settled = [
        d for d in result.doubts if is_all or d.question in questions or d.text in shown
    ]
    result.doubts = [doubt for doubt in result.doubts if doubt not in result.settled]
    result.notes += [flag for flag in (*result.flags, *result.routine) if flag in shown]
    result.flags = [flag for flag in result.flags if flag not in shown]
    result.routine = [flag for flag in result.routine if flag not in shown]
