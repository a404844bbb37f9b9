"""An answer's decisions so far, each with the form that brings it back."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from holy_queens.grader.course.rubric import rubric_for
from holy_queens.grader.grades.decisions import Decision, Mark, in_order
from holy_queens.grader.grades.marks import Marks
from holy_queens.grader.results import points

from .queue import Queue


class Listed(NamedTuple):
    decision: Decision
    score: str  # or what it did instead of giving one
    words: str
    counts: bool
    form: dict[str, Any] | None


def form_of(queue: Queue, marks: Marks, score: float | None = None) -> dict[str, Any]:
    """What gives these marks again. If their items no longer give that score, it is typed."""
    layers, cells = marks.layers_on(queue.cells), queue.cells
    mark = Mark()
    for decision in (decision for decision, _ in layers if decision.mark):
        if rubric_for(marks.rubrics, decision.cells) == queue.rubric:
            mark = decision.mark or mark
    texts = [marks.comment_on(cell) for cell in cells]
    if queue.part:
        texts += [decision.reason for decision, _ in layers]
        is_marked = not queue.part.by_hand or cells[0] in marks.set_by
        score = marks.total(cells) if score is None else score
        if is_marked and marks.score_of(mark, cells) != score:
            mark = Mark(mark.items, score, included=mark.items)
    return {"mark": mark, "comment": "\n".join(filter(None, texts))}


def listed(queue: Queue, student: str, decisions: list[Decision]) -> list[Listed]:
    """The latest first. One that counts has its present score, and any other the one it gave."""
    result, now, _ = queue.current.score(student, decisions)
    standing = [d for d, _ in (*now.layers, *now.comments.values(), *now.extras.values())]
    holder, ordered, lines = result.shares or student, in_order(decisions), []
    for i, decision in enumerate(ordered):
        is_partners = decision.source == "formgrader" and decision.student != holder
        if not queue.is_about(decision) or is_partners:
            continue
        so_far = [replace(d, id=d.place, revises=0) for d in ordered[: i + 1]]
        so_far[-1] = replace(so_far[-1], is_withdrawn=False)
        then = queue.current.scorer.marks_of(holder, so_far)
        counts = (
            decision in [d for d, _ in now.layers] if decision.sets_score else decision in standing
        )
        score = then.total(queue.cells) if queue.part else decision.typed
        score = score if counts or decision.score is None else decision.score
        if decision.clears:
            shown = "Taken back"
        elif decision.mark or decision.extra is not None:
            shown = points(score) or "It stands"
        else:
            shown = "It stands" if decision.row else "Comment"
        words = then.text_on(queue.cells[-1]) if counts and decision.words else decision.words
        form = form_of(queue, then, score) if decision.mark and not counts else None
        lines.append(
            Listed(decision, shown, words or decision.comment or decision.reason, counts, form)
        )
    return lines[::-1]
