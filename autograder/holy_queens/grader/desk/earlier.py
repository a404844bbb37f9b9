"""An answer's decisions so far, each with the form that brings it back."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from holy_queens.grader.course.rubric import rubric_for
from holy_queens.grader.grades.decisions import Decision, Mark, in_order
from holy_queens.grader.grades.marks import UNANSWERED, Marks
from holy_queens.grader.results import points, signed

from .queue import Queue


class Listed(NamedTuple):
    decision: Decision
    score: str  # or what it did instead of giving one
    words: str
    counts: bool
    form: dict[str, Any] | None


def form_of(queue: Queue, marks: Marks, score: float | None = None) -> dict[str, Any]:
    """Gives the form for these marks. If their items no longer give that score, it is typed."""
    cells, mark, items = queue.cells, Mark(), list[int]()
    scoring = [decision for decision, _ in marks.layers_on(cells) if decision.mark]
    for decision in scoring:
        if decision.mark and rubric_for(marks.rubrics, decision.cells) == queue.rubric:
            mark = decision.mark
            items += mark.items
    texts = [marks.comment_on(cell) for cell in cells]
    if queue.part:
        texts += [decision.reason for decision in scoring]
        # An answer that has no mark, or has one from when it was blank, starts afresh.
        was_blank = all(decision.start in UNANSWERED for decision in scoring)
        is_afresh = queue.part.by_hand and was_blank and score is None
        score = marks.total(cells) if score is None else score
        if not is_afresh and (marks.score_of(mark, cells) != score or items != [*mark.items]):
            mark = Mark(tuple(items), score, included=tuple(items))
    return {"mark": mark, "comment": "\n".join(filter(None, texts))}


def listed(queue: Queue, student: str, decisions: list[Decision]) -> list[Listed]:
    """Gives the decisions on the answer that counts for this student, the latest first."""
    result, now, _ = queue.current.score(student, decisions)
    holder, lines = result.shares or student, list[Listed]()
    ordered = [decision for decision in in_order(decisions) if decision.counts_for(holder)]
    for i, decision in enumerate(ordered):
        if queue.is_about(decision):
            so_far = [*ordered[:i], replace(decision, is_withdrawn=False)]
            then = queue.current.scorer.marks_of(holder, so_far)
            lines.insert(0, line_for(queue, decision, then, now))
    return lines


def line_for(queue: Queue, decision: Decision, then: Marks, now: Marks) -> Listed:
    """Lists a decision with the words that it gave. Only one that counts has its present score."""
    layers = now.layers if decision.sets_score else now.standing
    counts = any(layer.decision == decision for layer in layers)
    score = decision.score
    if counts or score is None:
        score = then.total(queue.cells) if queue.part else decision.typed
    if decision.clears:
        shown = "Taken back"
    elif decision.mark or decision.extra is not None:
        shown = points(score) or "It stands"
    else:
        shown = "It stands" if decision.row else "Comment"
    if not queue.part and decision.mark and decision.mark.change:
        shown = f"{points(score)} {signed(decision.mark.change)}".strip()
    if counts and decision.score not in (None, score):
        shown = f"{points(decision.score)}, now {shown}"
    form = form_of(queue, then, score) if decision.mark and not counts else None
    words = decision.words or decision.comment or decision.reason
    return Listed(decision, shown, words, counts, form)
