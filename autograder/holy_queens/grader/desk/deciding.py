"""From what a marker has entered to a decision. What they saw is what is saved."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from holy_queens.grader.course.rubric import Rubric
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.decisions import UNCHANGED, Decision, Mark, Seen
from holy_queens.grader.grades.marks import UNANSWERED, Marks
from holy_queens.grader.results import points
from holy_queens.grader.roll.adjustment_files import gather, read_entries
from holy_queens.grader.store.ledger import open_ledger

from .queue import Queue

LONGEST_COMMENT = 20_000


class Shown(msgspec.Struct):
    """What a page showed of one student."""

    student: str
    seen: Seen
    start: float | None  # what items change, unless the rubric says
    added: dict[str, float]  # each member of the group, and their `add` in adjustments/
    last_decision: int  # its id
    flags: tuple[str, ...]

    def renamed(self, new_name: Callable[[str], str]) -> "Shown":
        added = {new_name(member): add for member, add in self.added.items()}
        return replace(self, student=new_name(self.student), added=added)


class Form(msgspec.Struct):
    students: list[Shown]  # the one who was shown, and any with the same answer
    rubric: Rubric  # as it was shown
    mark: Mark | None  # None takes all back
    comment: str = ""


class Overtaken(Refusal):
    """Something has changed since the page was shown."""

    def __init__(self, news: list[str], now: Shown, rubric: Rubric) -> None:
        super().__init__(f"Meanwhile, {' and '.join(news)}. Look again, and press Enter to decide.")
        self.now, self.rubric = now, rubric


def as_shown(queue: Queue, student: str, decisions: list[Decision]) -> Shown:
    """Gives what a page shows of the student, whose result must have these decisions already."""
    current, result = queue.current, queue.current.results[student]
    marks = Marks(current.scorer.scheme, current.scorer.rubrics, result.assessment, [])
    seen, adjustments = marks.seen_of(queue.cells), current.roll.adjustments
    kind = marks.start_of(queue.cells)
    start = seen.automatic if kind == "automatic" else None
    if kind in UNANSWERED:
        start = marks.score_of(UNCHANGED, queue.cells)
    if not queue.part:
        start = result.earned if adjustments[student].score is None else adjustments[student].score
    added = {member: adjustments[member].add for member in current.roll.partners_of(student)}
    last = max((decision.id for decision in decisions if queue.is_about(decision)), default=0)
    return Shown(student, seen, start, added, last, tuple(queue.flags_of(result)))


def decide(queue: Queue, form: Form, marker: str) -> None:
    """Stores the mark for each student of the form, unless their answer or marks have changed."""
    current, roll = queue.current, queue.current.roll
    if not marker:
        raise Refusal("Give your name at the top of the page first.")
    students = {result.student_id for result in queue.results}
    if not form.students or any(shown.student not in students for shown in form.students):
        raise Refusal("This answer is no longer in the course.")
    adjustments = gather(read_entries(current.course, roll.policy, []), roll.find, [])
    objection = None
    with open_ledger(current.course) as ledger:
        for shown in form.students:
            members = roll.partners_of(shown.student)
            ledger.take_up(current.scorer, members, adjustments)
            decisions = ledger.store.decisions(members)
            if not (found := objection_to(shown, queue, form, decisions)):
                decision = decision_for(queue, shown, form, decisions)
                ledger.store.add(replace(decision, marker=marker, time=ledger.time))
            elif shown is form.students[0]:
                objection = found
                break
    if objection:  # raised only now, so that what was taken up stays stored
        raise objection


def objection_to(
    shown: Shown, queue: Queue, form: Form, decisions: list[Decision]
) -> Refusal | None:
    """Says what has changed since the page showed this student, if anything has."""
    result = queue.current.score(shown.student, decisions).result
    now, news = as_shown(queue, shown.student, decisions), []
    if not now.seen.has_answer_of(shown.seen):
        return Refusal("The answer has changed since this page was shown. Reload it.")
    if now.added.keys() != shown.added.keys():
        return Refusal("The student's group has changed since this page was shown. Reload it.")
    if newer := [d for d in decisions if d.id > shown.last_decision and queue.is_about(d)]:
        other = newer[-1]
        score = points(result.score_for(queue.part.cells) if queue.part else result.score)
        did = f"gave {score}" if other.mark and not other.is_withdrawn else "changed the marks"
        news.append(f"{other.marker} {did}, which would become an earlier decision")
    if (form.rubric.items, form.rubric.start) != (queue.rubric.items, queue.rubric.start):
        news.append("the rubric has changed")
    if (now.seen, now.start, now.added) != (shown.seen, shown.start, shown.added):
        news.append("the hand-in, the score or the points have changed")
    return Overtaken(news, now, queue.rubric) if news else None


def decision_for(queue: Queue, shown: Shown, form: Form, decisions: list[Decision]) -> Decision:
    result, marks, _ = queue.current.score(shown.student, decisions)
    if len(form.comment) > LONGEST_COMMENT:
        raise Refusal(f"A comment can have {LONGEST_COMMENT:,} characters at most.")
    if (mark := form.mark) and mark.typed is not None:
        most, given = shown.seen.points, [d.typed for d in decisions if queue.is_about(d)]
        given.append(marks.total(queue.cells) if queue.part else None)
        if not 0 <= mark.typed <= most and mark.typed not in given:  # as formgrader can give more
            raise Refusal(f"The score has to be from 0 to {points(most)}.")
    elif mark and mark.change and not (result.is_assessed or result.score is not None):
        raise Refusal("There is no score to change. Type one without a sign.")
    decision = Decision(
        shown.student,
        queue.cells,
        "desk",
        "",
        shown.seen,
        id=1 + max((d.id for d in decisions), default=0),
        mark=mark and replace(mark, items=tuple(i.id for i in queue.rubric.given(mark.items))),
        clears=mark is None,
        comment=form.comment.replace("\r", "").strip() if mark else "",
        start=marks.start_of(queue.cells),
        newest_item=queue.rubric.newest_item,
        flags=shown.flags,
        members=tuple(shown.added),
    )
    after = queue.current.score(shown.student, [*decisions, decision]).marks
    score = after.total(queue.cells) if queue.part and mark else decision.typed
    return replace(decision, id=0, score=score, words=after.text_on(queue.cells[-1]))
