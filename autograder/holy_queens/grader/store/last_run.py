"""What the last `grade` gave and said, to tell whose score has moved since."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.grades.scoring import Earlier
from holy_queens.grader.results import Result, points

from .course_db import open_store


class Scores(NamedTuple):
    total: str  # or the status
    parts: list[tuple[tuple[str, ...], float]]  # each with the keys of its cells


class LastRun(msgspec.Struct):
    source: str = ""  # what was graded
    alerts: list[str] = []
    moved: list[str] = []
    scores: dict[str, Scores] = {}  # with what has been decided at the desk since
    last_decision: int = 0  # that those scores have
    earlier: dict[str, Earlier] = {}
    without_work: list[str] = []  # who had a score only through a group or an adjustment

    def moves(self, results: Iterable[Result], scheme: Scheme) -> Iterator[str]:
        """Gives a line for each student whose total, or whose score for any part, has moved."""
        for result in (result for result in results if result.student_id in self.scores):
            then, now = self.scores[result.student_id], scores_of(result, scheme)
            parts = []
            for keys, score in now.parts:
                same = [old for old_keys, old in then.parts if {*keys} & {*old_keys}]
                if same and points(sum(same)) != points(score):
                    parts.append(f"{scheme.homes[keys[0]]} {points(sum(same))} → {points(score)}")
            if then.total != now.total or parts:
                name = f" ({result.name})" if result.name else ""
                yield "; ".join([f"{result.student_id}: {then.total} → {now.total}{name}", *parts])

    def note(self, results: Iterable[Result], scheme: Scheme) -> None:
        """Takes these scores as the ones to compare with."""
        for result in results:
            if result.has_page:
                self.scores[result.student_id] = scores_of(result, scheme)
            else:
                self.scores.pop(result.student_id, None)


def scores_of(result: Result, scheme: Scheme) -> Scores:
    parts = scheme.parts.values() if result.is_assessed else []
    scores = [(part.keys, result.score_for(part.cells) or 0) for part in parts]
    return Scores(points(result.score) or result.status, scores)


def read_last_run(course: Course) -> LastRun:
    with open_store(course) as store:
        return store.get(LastRun) or LastRun()
