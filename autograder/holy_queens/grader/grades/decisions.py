"""What a person decided about a student's cells, and what they saw when they did."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from holy_queens.grader.course.rubric import Rubric
from holy_queens.grader.results import WHOLE_FILE

Source = Literal["desk", "formgrader", "row"]


class Seen(NamedTuple):
    """The state of some cells of one student."""

    work: str = ""  # a digest of all that the student wrote
    answer: str = ""  # a digest of these cells' answer alone
    points: float = 0
    automatic: float | None = None
    files: str = ""  # a digest of the notebooks as they were handed in
    all_but_notebooks: str = ""  # a digest of the rest of the hand-in, if that is known

    def has_answer_of(self, other: "Seen") -> bool:
        """True if no other file has changed, and any digest of the notebooks is the same.

        The other digests can change with the master or with other cells.
        """
        rests = self.all_but_notebooks, other.all_but_notebooks
        if all(rests) and rests[0] != rests[1]:
            return False
        pairs = (self.answer, other.answer), (self.files, other.files)
        return self.work == other.work or any(own and own == theirs for own, theirs in pairs)


def together(cells: Iterable[Seen]) -> Seen:
    own = list(cells)
    answers = {seen.answer for seen in own}
    known = [seen.automatic for seen in own if seen.automatic is not None]
    return own[0]._replace(
        answer=" ".join(sorted(answers)) if all(answers) else "",
        points=round(sum(seen.points for seen in own), 6),
        automatic=round(sum(known), 6) if known else None,
    )


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a marker meant. The score is worked out from it each time."""

    items: tuple[int, ...] = ()
    typed: float | None = None
    included: tuple[int, ...] = ()  # the items that were given before the score was typed
    change: float = 0

    def score(self, rubric: Rubric, start: float, most: float) -> float:
        """Works out the score. A typed one replaces `start`, even if it is out of range."""
        start = start if self.typed is None else self.typed
        counting = (item for item in rubric.given(self.items) if item.id not in self.included)
        score = start + sum(item.points for item in counting) + self.change
        return round(max(min(0, start), min(max(most, start), score)), 6)


UNCHANGED = Mark()  # which says that the start stands


class Row(NamedTuple):
    """All that a row in adjustments/ says about its student, by which it is known in any file."""

    question: str
    score: float | None
    reason: str


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    """One person's word on some cells. A mark, extra credit or comment of None changes nothing."""

    student: str
    cells: tuple[str, ...]  # each as notebook/grade_id, or WHOLE_FILE alone
    source: Source
    marker: str  # a person, formgrader, or the file that holds the row
    seen: Seen
    time: float = 0  # the same for all that were found together, whose order is not known
    id: int = 0  # counts up in the order in which decisions are stored
    mark: Mark | None = None
    clears: bool = False  # whether it goes back to the automatic score, or to unmarked
    extra: float | None = None  # formgrader's extra credit
    comment: str | None = None
    # What the desk showed.
    score: float | None = None
    words: str = ""  # the items and the comment
    start: str = ""  # automatic, blank, empty, or the rubric's
    newest_item: int = 0  # the highest id in the rubric
    flags: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # of the student's group
    # Of an edit in formgrader.
    ends: int = 0  # the earlier decision of which it leaves nothing
    has_old_score: bool = False  # whether it came with an earlier score, which is not taken
    unlisted: tuple[int, ...] = ()  # the items whose lines it took out of the comment
    # Of a row in adjustments/.
    row: Row | None = None
    reason: str = ""
    revises: int = 0  # the decision whose place in the order it takes
    is_withdrawn: bool = False
    is_back: bool = False  # after it was withdrawn, as when its file could not be read for a while

    @property
    def place(self) -> int:
        return self.revises or self.id

    @property
    def sets_score(self) -> bool:
        return self.mark is not None or self.clears

    @property
    def typed(self) -> float | None:
        return self.mark.typed if self.mark else None

    @property
    def items(self) -> tuple[int, ...]:
        return self.mark.items if self.mark else ()

    def counts_for(self, member: str) -> bool:
        """False for a mark on a partner's own hand-in, which may be another answer."""
        is_for_group = self.source == "row" or self.cells == (WHOLE_FILE,)
        return is_for_group or member in (self.student, *self.members)


def in_order(decisions: Iterable[Decision]) -> list[Decision]:
    """Gives the decisions, the earliest first, each in its latest revision."""
    latest = {decision.place: decision for decision in sorted(decisions, key=lambda d: d.id)}
    return [latest[place] for place in sorted(latest)]
