"""The answers to one part across the class: which of them wait, and which are the same."""

import time
from collections import defaultdict
from typing import NamedTuple

from holy_queens.grader.commands.publish import Published
from holy_queens.grader.course.parts import Part, parts_of
from holy_queens.grader.gradebook.journal import Entry, Journal
from holy_queens.grader.results import WHOLE_FILE, Result

TAKEN_FOR = 120  # seconds, in which an answer that one marker has open is not given to another


class Claim(NamedTuple):
    tab: str
    time: float


class Queue:
    def __init__(self, published: Published, journal: Journal, name: str) -> None:
        self.published, self.journal, self.name = published, journal, name
        self.part: Part | None = None if name == WHOLE_FILE else parts_of(published.master)[name]
        results = published.roll.results.values()
        self.results = [r for r in results if not self.part or (r.is_assessed and not r.shares)]
        # The results may not have these yet.
        newer = journal.entries[published.decisions :]
        self.just_decided = {e.student for e in newer if e.part == name and not e.is_withdrawn}

    def flags_of(self, result: Result) -> list[str]:
        return [] if result.student_id in self.just_decided else result.waiting.get(self.name, [])

    def waiting(self) -> list[Result]:
        return [result for result in self.results if self.flags_of(result)]

    def decisions_on(self, result: Result) -> list[Entry]:
        """The earliest first."""
        names = {self.name, self.part.question} if self.part else {self.name}
        entries = self.journal.of(self.published.roll.partners_of(result.student_id))
        return [entry for entry in entries if entry.part in names]

    def decision_on(self, result: Result) -> Entry | None:
        """The one that counts. That the score stands does not undo an earlier one's."""
        latest = {entry.key: entry for entry in self.decisions_on(result)}
        held = [entry for entry in latest.values() if not entry.is_withdrawn]
        return max(held, key=lambda entry: (entry.score is not None, entry.time), default=None)

    def group_of(self, result: Result) -> object:
        """Equal for the same answers, if they are flagged and decided alike."""
        if not (self.part and result.assessment):
            return result.student_id
        entry = self.decision_on(result)
        sameness = result.assessment.spans[self.name].sameness
        return sameness, tuple(self.flags_of(result)), entry and entry.value

    def groups(self, results: list[Result]) -> list[list[Result]]:
        groups = defaultdict[object, list[Result]](list)
        for result in results:
            groups[self.group_of(result)].append(result)
        return list(groups.values())

    def same_as(self, result: Result) -> list[Result]:
        own = self.group_of(result)
        return [
            other for other in self.results if other is not result and self.group_of(other) == own
        ]

    def next_after(self, student: str, tab: str, claims: dict[str, Claim]) -> Result | None:
        """One that waits. Another marker's is given only if no other is left."""
        order = {result.student_id: i for i, result in enumerate(self.results)}
        at, now = order.get(student, -1), time.time()
        waiting = sorted(self.waiting(), key=lambda result: order[result.student_id] <= at)
        taken = {
            s for s, claim in claims.items() if claim.tab != tab and now < claim.time + TAKEN_FOR
        }
        free = [result for result in waiting if result.student_id not in taken]
        return next(iter(free or waiting), None)
