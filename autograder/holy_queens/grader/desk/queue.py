"""The answers to one part across the class: which of them wait, and which are the same."""

import time
from collections import defaultdict
from collections.abc import Iterable
from statistics import mean
from typing import NamedTuple

from holy_queens.grader.course.rubric import read_rubrics, rubric_for
from holy_queens.grader.grades.decisions import Decision
from holy_queens.grader.grades.scoring import Scored
from holy_queens.grader.publishing.publish import Published
from holy_queens.grader.results import WHOLE_FILE, Result
from holy_queens.grader.store.course_db import open_store

from .names import Names

TAKEN_FOR = 120  # seconds, in which an answer that one marker has open is not given to another


class Opened(NamedTuple):
    """In which browser tab an answer was last opened, and when."""

    tab: str
    time: float


class Current:
    """An assignment's results, with the decisions that the sheets do not have yet."""

    def __init__(self, published: Published, hides_names: bool = False) -> None:
        self.hides_names = hides_names
        self.course, self.master, self.roll, _, recorded = published
        self.scorer = recorded.scorer._replace(rubrics=read_rubrics(self.course))
        self.results = dict(self.roll.results)
        with open_store(self.course) as store:
            newer = store.decisions(after=recorded.last_decision)
        self.last_decision = newer[-1].id if newer else recorded.last_decision
        students = self.results.keys() & {decision.student for decision in newer}
        for student, decisions in self.decisions_on(students).items():
            self.score(student, decisions)

    def decisions_on(self, students: Iterable[str]) -> dict[str, list[Decision]]:
        """Gives each student's decisions, with those on any partners."""
        with open_store(self.course) as store:
            return {s: store.decisions(self.roll.partners_of(s)) for s in students}

    def score(self, student: str, decisions: list[Decision]) -> Scored:
        """Works out the result of the student, and of any partners, anew."""
        scored = self.scorer.score(self.roll.partners_of(student), decisions)
        self.results |= {member: own.result for member, own in scored.items()}
        return scored[student]

    def queues(self) -> list["Queue"]:
        return [Queue(self, name) for name in (*self.scorer.scheme.parts, WHOLE_FILE)]


class Queue:
    def __init__(self, current: Current, name: str) -> None:
        self.current, self.name, self.part = current, name, current.scorer.scheme.parts.get(name)
        self.cells = self.part.keys if self.part else (WHOLE_FILE,)
        self.rubric = rubric_for(current.scorer.rubrics, self.cells)
        salt = str(current.course.root), current.course.name, self.cells[0]
        self.names, results = Names(current.results, salt, current.hides_names), current.results
        own = [r for r in results.values() if not self.part or (r.is_assessed and not r.shares)]
        self.results = self.names.in_order(own)

    def flags_of(self, result: Result) -> list[str]:
        return result.waiting.get(self.name, [])

    def waiting(self) -> list[Result]:
        return [result for result in self.results if self.flags_of(result)]

    def by_marker(self) -> list[tuple[str, int, float]]:
        """Gives each marker with the number of answers that have their mark, and the mean."""
        scores = defaultdict[str, list[float]](list)
        for result in self.results:
            if self.part and (marker := result.markers.get(self.name)):
                scores[marker].append(result.score_for(self.part.cells) or 0)
        return [(marker, len(own), mean(own)) for marker, own in sorted(scores.items())]

    def is_about(self, decision: Decision) -> bool:
        return self.name in map(self.current.scorer.scheme.homes.get, decision.cells)

    def group_of(self, result: Result) -> object:
        """Gives a key that equal answers share, if flagged, scored and commented alike."""
        if not (self.part and result.assessment and result.assessment.other_digest):
            return result.student_id
        automatic = result.assessment.scores
        cells = [(automatic[c], result.scores[c], result.comments.get(c)) for c in self.part.cells]
        answer = result.assessment.spans[self.name].sameness, result.assessment.other_digest
        return *answer, *cells, *self.flags_of(result)

    def groups(self, results: list[Result]) -> list[list[Result]]:
        groups = defaultdict[object, list[Result]](list)
        for result in results:
            groups[self.group_of(result)].append(result)
        return list(groups.values())

    def same_as(self, result: Result) -> list[Result]:
        own, others = self.group_of(result), self.results
        return [r for r in others if r.student_id != result.student_id and self.group_of(r) == own]

    def next_after(self, student: str, tab: str, opened: dict[str, Opened]) -> Result | None:
        """Gives the next answer that waits. Another marker's is given only if no other is left."""
        order = {result.student_id: i for i, result in enumerate(self.results)}
        at, now = order.get(student, -1), time.time()
        waiting = sorted(self.waiting(), key=lambda result: order[result.student_id] <= at)
        taken = {s for s, last in opened.items() if last.tab != tab and now < last.time + TAKEN_FOR}
        free = [result for result in waiting if result.student_id not in taken]
        return next(iter(free or waiting), None)
