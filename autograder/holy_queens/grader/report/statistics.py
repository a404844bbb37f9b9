"""The class at a glance."""

import re
from collections import Counter, defaultdict
from statistics import mean, median
from typing import NamedTuple

from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.course.parts import Part, parts_of
from holy_queens.grader.results import ClassResults, Mistake, Result, counted, points

BINS = 10
SHARED = 4  # students with the same flag, from which it is said once for all of them


class Common(NamedTuple):
    example: Mistake
    students: list[Result]


def summary(graded: ClassResults, master: Master) -> str:
    counts = Counter(result.status for result in graded.results)
    statuses = ("graded", "unreadable", "missing")
    text = ", ".join(f"{counts[status]} {status}" for status in statuses if counts[status]) + "."
    if scores := [result.score or 0 for result in graded.with_status("graded")]:
        text += f" Mean {mean(scores):.1f} and median {points(median(scores))}"
        text += f" of {points(master.max_score)}."
    if blank := sum(len(result.blank) for result in graded.results):
        text += f" Blank, and so scored 0: {counted(blank, 'hand-marked answer')}."
    return text


def to_be_marked(results: list[Result]) -> str:
    """Says how many answers wait to be marked by hand, if any do."""
    if not (parts := [part for result in results for part in result.to_mark]):
        return ""
    to = parts[0] if len(set(parts)) == 1 else f"{len(set(parts))} questions"
    waits = "wait to be marked, and count" if parts[1:] else "waits to be marked, and counts"
    return f"{counted(len(parts), 'answer')} to {to} {waits} 0 until then"


def histogram(results: list[Result], master: Master) -> list[tuple[str, int]]:
    """Counts the scores in ten ranges, each named for its lowest score, and at full marks."""
    counts, top = [0] * (BINS + 1), master.max_score or 1
    for result in results:
        counts[max(0, min(BINS, int((result.score or 0) / top * BINS + 1e-9)))] += 1
    labels = [f"{points(top * i / BINS)}+" for i in range(BINS)] + [points(top)]
    return list(zip(labels, counts))


def pass_rates(results: list[Result], master: Master) -> list[tuple[Check, float]]:
    verdicts = [result.assessment.verdicts for result in results if result.assessment]
    tests = [check for check in master.checks if verdicts and not check.by_hand]
    return [(check, mean(not own[check.name].message for own in verdicts)) for check in tests]


class Marked(NamedTuple):
    part: Part
    marks: int
    waiting: int
    mean: float | None


def means_by_hand(results: list[Result], master: Master) -> list[Marked]:
    """Gives the mean of each part that is marked by hand, over the answers that have a mark."""
    found = []
    for part in (part for part in parts_of(master).values() if part.by_hand):
        [name] = part.cells
        marks = [r.scores[name] for r in results if name not in r.unmarked and not r.shares]
        waiting = sum(part.name in result.to_mark for result in results)
        found.append(Marked(part, len(marks), waiting, mean(marks) if marks else None))
    return found


def common_remarks(results: list[Result]) -> list[str]:
    """Gives the remarks that hold for everyone whose work was graded."""
    first, *others = [result.remarks for result in results] or [[]]
    return [remark for remark in first if others and all(remark in own for own in others)]


def is_last(result: Result, students: list[Result]) -> bool:
    """True if the student has just been listed. One who made a mistake twice counts once."""
    return bool(students) and students[-1] is result


class HiddenFailure(NamedTuple):
    check: Check
    line: str
    students: list[Result]


def hidden_failures(results: list[Result], master: Master) -> list[HiddenFailure]:
    """Groups the students by the hidden statement at which a test fails, the commonest first."""
    groups = defaultdict[tuple[str, str], list[Result]](list)
    for result in results:
        for name, verdict in result.assessment.verdicts.items() if result.assessment else ():
            if verdict.hidden_line:
                groups[name, verdict.hidden_line].append(result)
    found = [HiddenFailure(master.check(name), line, own) for (name, line), own in groups.items()]
    return sorted(found, key=lambda failure: -len(failure.students))


def is_only_hidden(mistake: Mistake, result: Result) -> bool:
    """True if all that is known of the mistake is that a hidden test fails."""
    verdicts = result.assessment.verdicts if result.assessment else {}
    own = [verdicts[name] for name in mistake.checks]
    return bool(own) and all(v.hidden_line and v.message == mistake.fact for v in own)


def commonest_mistakes(results: list[Result]) -> list[Common]:
    """Gives the ten that most students made, each with the example that has the smallest figure."""

    def figure_size(mistake: Mistake) -> int:
        return len(mistake.figures[0].text) if mistake.figures else 0

    examples, students = defaultdict[str, list[Mistake]](list), defaultdict[str, list[Result]](list)
    for result in results:
        for mistake in result.mistakes:
            is_listed = is_last(result, students[mistake.label])
            if mistake.is_own and not is_listed and not is_only_hidden(mistake, result):
                examples[mistake.label].append(mistake)
                students[mistake.label].append(result)
    common = [Common(min(examples[label], key=figure_size), students[label]) for label in examples]
    return sorted(common, key=lambda entry: (-len(entry.students), not entry.example.figures))[:10]


def gist_of(diff: str) -> tuple[str, ...]:
    """The words and signs that an edit takes out and puts in, whatever stands around them."""
    old, new = (
        Counter(re.findall(r"\w+|\S", " ".join(re.findall(rf"(?m)^\{sign}(.*)", diff))))
        for sign in "-+"
    )
    return (*sorted(old - new), "→", *sorted(new - old))


def mended(results: list[Result]) -> list[Common]:
    """Groups the students by the edit that mends their mistake, the commonest first."""
    groups: dict[tuple[str, ...], Common] = {}
    for result in results:
        for mistake in result.mistakes:
            if mistake.diff:
                key = (mistake.label, *gist_of(mistake.diff))
                students = groups.setdefault(key, Common(mistake, [])).students
                if not is_last(result, students):
                    students.append(result)
    return sorted(groups.values(), key=lambda group: -len(group.students))


def shared_flags(results: list[Result]) -> set[str]:
    counts = Counter(flag for result in results for flag in set(result.flags))
    return {flag for flag, count in counts.items() if count >= SHARED}


def trouble(results: list[Result]) -> list[tuple[Result, list[str]]]:
    """Gives the students with flags of their own, those without a score first."""
    shared = shared_flags(results)
    own = [(r, [flag for flag in dict.fromkeys(r.flags) if flag not in shared]) for r in results]
    flagged = [(result, flags) for result, flags in own if flags]
    return sorted(flagged, key=lambda entry: entry[0].status == "graded")


def routine(results: list[Result]) -> dict[str, list[Result]]:
    """The flags that are said once, each with its students."""
    groups: dict[str, list[Result]] = {flag: [] for flag in sorted(shared_flags(results))}
    for result in results:
        for flag in dict.fromkeys([*result.routine, *(f for f in result.flags if f in groups)]):
            groups.setdefault(flag, []).append(result)
    return groups
