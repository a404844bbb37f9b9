"""From what a marker has entered to the journal's entries."""

import time

import msgspec

from holy_queens.grader.course.rubric import read_rubric, score_with, start_with, text_with
from holy_queens.grader.errors import Refusal
from holy_queens.grader.gradebook.journal import GRADEBOOK, Entry
from holy_queens.grader.gradebook.review_file import source_of
from holy_queens.grader.numbers import read_number
from holy_queens.grader.results import BLANK, Result, points

from .queue import Queue

LONGEST_COMMENT = 20_000


class Seen(msgspec.Struct):
    """What a page showed of one student."""

    student: str
    answer: str  # its digest
    decisions: int  # how many there were


class Form(msgspec.Struct):
    students: list[Seen]  # the one who was shown, and any with the same answer
    items: list[int] = []
    comment: str = ""
    score: str = ""  # as typed


class Overtaken(Refusal):
    """Somebody else has decided since the page was shown."""

    def __init__(self, text: str, seen: list[Seen]) -> None:
        super().__init__(text)
        self.seen = seen


def as_seen(queue: Queue, result: Result) -> Seen:
    digest = result.assessment.digest if result.assessment else ""
    return Seen(result.student_id, digest, len({e.time for e in queue.decisions_on(result)}))


def start_of(queue: Queue, result: Result) -> float | None:
    """The score that items change. None for an answer that only a person can score."""
    if not (queue.part and result.assessment):
        return None
    if queue.part.by_hand:
        return 0 if result.assessment.spans[queue.name].sameness == BLANK else None
    return round(sum(result.assessment.scores[name] for name in queue.part.cells), 6)


def decide(queue: Queue, form: Form, marker: str) -> None:
    results = {result.student_id: result for result in queue.results}
    if not form.students or any(seen.student not in results for seen in form.students):
        raise Refusal("This answer is no longer in the course.")
    now = [as_seen(queue, results[seen.student]) for seen in form.students]
    if any(before.answer != seen.answer for before, seen in zip(form.students, now)):
        raise Refusal("The answer has changed since this page was shown. Reload it.")
    if now[0] != form.students[0] and (other := queue.decision_on(results[now[0].student])):
        score = "let the score stand" if other.score is None else f"gave {points(other.score)}"
        raise Overtaken(
            f"Meanwhile, {other.marker or other.source} {score}. Press Enter again to decide "
            "otherwise; theirs is then kept as an earlier decision.",
            [now[0], *form.students[1:]],
        )
    # Of the same answers, one that somebody has decided on meanwhile stays so.
    chosen = [now[0], *(seen for seen in now[1:] if seen in form.students)]
    queue.journal.add([entry_for(queue, results[s.student], s, form, marker) for s in chosen])


def entry_for(queue: Queue, result: Result, seen: Seen, form: Form, marker: str) -> Entry:
    course, part = queue.published.course, queue.part
    most = part.points if part else queue.published.master.max_score
    rubric = read_rubric(course).get(queue.name, [])
    items = [item for item in rubric if item.id in form.items]
    if len(form.comment) > LONGEST_COMMENT:
        raise Refusal(f"A comment can have {LONGEST_COMMENT:,} characters at most.")
    given, earlier = start_of(queue, result), queue.decision_on(result)
    start = start_with(rubric, most, most) if given is None else given
    score: float | None = None
    if form.score.strip():
        score = round(read_number(form.score, "." if "." in form.score else ","), 6)
        if not 0 <= score <= most:
            raise Refusal(f"The score has to be from 0 to {points(most)}.")
    elif part and (part.by_hand or items or (earlier and earlier.score is not None)):
        score = score_with(items, start, most)
    comment = form.comment.replace("\r", "").strip()
    latest = max((entry.time for entry in queue.decisions_on(result)), default=0)
    return Entry(
        max(time.time(), latest + 0.001),
        result.student_id,
        queue.name,
        GRADEBOOK if part and part.by_hand else source_of(course),
        score,
        text_with(items, comment),
        marker=marker,
        answer=seen.answer,
        sameness=result.assessment.spans[part.name].sameness if part and result.assessment else "",
        flags=tuple(result.waiting.get(queue.name, [])) or (earlier.flags if earlier else ()),
        items=tuple(item.id for item in items),
        comment=comment,
        start=start,
        is_open=given is None,
        is_typed=bool(form.score.strip()),
    )
