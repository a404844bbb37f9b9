"""The scores and comments that people's decisions give to the cells of one answer."""

from collections.abc import Iterable
from typing import NamedTuple

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import Item, Rubric, rubric_for
from holy_queens.grader.results import BLANK, WHOLE_FILE, Assessment, signed

from .decisions import Decision, Mark, Seen, in_order, together

UNANSWERED = ("blank", "empty")  # the starts of an untouched cell and of an empty task


class Layer(NamedTuple):
    """A decision, with the cells that it covers in the present master."""

    decision: Decision
    cells: tuple[str, ...]


def seen_in(scheme: Scheme, assessment: Assessment | None) -> dict[str, Seen]:
    """What a marker sees of each cell now, and of the whole hand-in."""
    assessment, seen = assessment or Assessment(), {}
    scores = assessment.scores
    for cell, name in scheme.names.items():
        span, verdict = assessment.spans.get(scheme.homes[cell]), assessment.verdicts.get(name)
        points = scheme.checks[cell].points if cell in scheme.checks else 0
        automatic = round(scores[name], 6) if verdict and verdict.score is not None else None
        answer = span.sameness if span else ""
        files = assessment.files, assessment.all_but_notebooks
        seen[cell] = Seen(assessment.digest, answer, points, automatic, *files)
    return seen | {WHOLE_FILE: together(seen.values())}


def uncovered(layers: list[Layer]) -> list[Layer]:
    """Leaves out each score whose cells have all been given another since."""
    covered, left = set[str](), list[Layer]()
    for layer in reversed(layers):
        if not layer.decision.sets_score:
            left.insert(0, layer)
        elif not covered.issuperset(layer.cells):
            left.insert(0, layer)
            covered.update(layer.cells)
    return left


class Marks:
    """Each decision is laid over the earlier ones, and counts wherever no later one covers it."""

    def __init__(
        self,
        scheme: Scheme,
        rubrics: list[Rubric],
        assessment: Assessment | None,
        decisions: Iterable[Decision],
    ) -> None:
        self.scheme, self.rubrics, self.seen = scheme, rubrics, seen_in(scheme, assessment)
        self.spans = assessment.spans if assessment else {}
        self.decisions = [d for d in in_order(decisions) if not d.is_withdrawn]
        self.layers: list[Layer] = []  # those that still bear on a score
        self.reviews: list[Layer] = []  # from the desk or a row: each says that a person has looked
        self.comments: dict[str, Layer] = {}
        self.extras: dict[str, Layer] = {}
        for decision in self.decisions:
            self.lay(Layer(decision, self.cells_of(decision)))
        for cell, layer in list(self.comments.items()):
            # Formgrader has no field for a comment on tests, so it goes with its overruled score.
            is_a_test = cell in scheme.checks and not scheme.checks[cell].by_hand
            if is_a_test and layer not in self.layers:
                del self.comments[cell]
        self.scores = {cell: self.automatic(cell) for cell in scheme.checks}  # without extra credit
        self.set_by: dict[str, Layer] = {}  # for each cell whose score is a person's
        self.cut_short: list[Layer] = []  # those that would change a cell which a later one sets
        for layer in self.layers:
            if layer.decision.sets_score and layer.cells[0] in scheme.checks:
                self.set_scores(layer)

    def cells_of(self, decision: Decision) -> tuple[str, ...]:
        """Gives the decision's cells, with any tests that have joined its question since.

        If two questions have become one, the decisions on each keep to their own cells.
        """
        checks, homes = self.scheme.checks, self.scheme.homes
        own = {cell for cell in decision.cells if cell in checks}
        if not own or decision.source == "formgrader":
            return decision.cells
        apart = (d for d in self.decisions if d.source != "formgrader" and own.isdisjoint(d.cells))
        shared = {homes[cell] for other in apart for cell in other.cells if cell in checks}
        parts = {homes[cell] for cell in own} - shared
        return tuple(cell for cell in checks if cell in own or homes[cell] in parts)

    def lay(self, layer: Layer) -> None:
        decision, cells = layer.decision, set(layer.cells)
        if decision.sets_score or decision.source == "row":
            others = [other for other in self.layers if other.decision.place != decision.ends]
            self.layers = uncovered([*others, layer])
        if decision.source == "desk" and decision.clears:
            self.reviews = [review for review in self.reviews if cells.isdisjoint(review.cells)]
        elif decision.source != "formgrader":
            self.reviews.append(layer)
        sets_total = decision.sets_score and decision.source != "formgrader"
        for cell in cells:
            if decision.comment is not None:
                self.comments.pop(cell, None)
            if decision.extra is not None or sets_total:
                self.extras.pop(cell, None)
        if decision.comment:
            self.comments[layer.cells[-1]] = layer
        if decision.extra or decision.has_old_score:
            self.extras[layer.cells[-1]] = layer

    def set_scores(self, layer: Layer) -> None:
        """Changes the first cells until they all make the total, within their points if it can."""
        decision, cells = layer
        automatic = {cell: self.automatic(cell) for cell in cells}
        scores, mark = dict(automatic), decision.mark
        missing = self.score_of(mark, cells, decision) - sum(scores.values()) if mark else 0
        for cell in cells:
            scores[cell] = max(0, min(self.seen[cell].points, automatic[cell] + missing))
            missing -= scores[cell] - automatic[cell]
        scores[cells[0]] += missing
        for cell, score in scores.items():
            self.scores[cell] = round(score, 6)
            if earlier := self.set_by.pop(cell, None):
                self.cut_short.append(earlier)
            is_persons = self.scheme.checks[cell].by_hand or decision.source == "formgrader"
            if mark and (is_persons or self.scores[cell] != automatic[cell]):
                self.set_by[cell] = layer

    def score_of(self, mark: Mark, cells: tuple[str, ...], made: Decision | None = None) -> float:
        """What the mark gives these cells. `made` is its decision, unless it is yet to be made."""
        now, rubric = self.seen_of(cells), rubric_for(self.rubrics, made.cells if made else cells)
        start = self.start_of(cells)
        if made and start != "automatic":
            start = made.start if made.start in UNANSWERED else rubric.start or made.start
        starts = {"automatic": now.automatic or 0, "blank": 0, "zero": 0}
        starts["empty"] = now.points if rubric.start == "always" else 0
        return mark.score(rubric, starts.get(start, now.points), now.points)

    def start_of(self, cells: tuple[str, ...]) -> str:
        """What a new mark on these cells starts from."""
        if not all(c in self.scheme.checks and self.scheme.checks[c].by_hand for c in cells):
            return "automatic"
        if self.seen_of(cells).answer == BLANK:
            return "blank"
        if (span := self.spans.get(self.scheme.homes[cells[0]])) and span.is_empty:
            return "empty"
        return rubric_for(self.rubrics, cells).start or "full"

    @property
    def standing(self) -> list[Layer]:
        """Every decision whose score, extra credit or comment counts."""
        scoring = [layer for layer in self.layers if not layer.decision.clears]
        return [*scoring, *self.extras.values(), *self.comments.values()]

    @property
    def overruled_rows(self) -> list[Decision]:
        standing = [decision for decision, _ in self.layers]
        return [d for d in self.decisions if d.row and d.typed is not None and d not in standing]

    def has_cells_of(self, layer: Layer) -> bool:
        """False if its cells have left the master, or no longer take the score that it gave."""
        cells = (*self.scheme.checks, WHOLE_FILE) if layer.decision.mark else self.scheme.homes
        return layer.cells[0] in cells

    def automatic(self, cell: str) -> float:
        return self.seen[cell].automatic or 0

    def extra(self, cell: str) -> float | None:
        return (self.extras[cell].decision.extra or None) if cell in self.extras else None

    def total(self, cells: Iterable[str]) -> float:
        return round(sum(self.scores[cell] + (self.extra(cell) or 0) for cell in cells), 6)

    def seen_of(self, cells: Iterable[str]) -> Seen:
        return together(self.seen[cell] for cell in cells)

    def layers_on(self, cells: Iterable[str]) -> list[Layer]:
        return [layer for layer in self.layers if not set(cells).isdisjoint(layer.cells)]

    def items_below(self, cell: str) -> list[tuple[Item, str]]:
        """Gives each item with its line for the student. They stand below their last cell."""
        lines = []
        for decision, cells in self.layers:
            if not (mark := decision.mark) or cells[-1] != cell:
                continue
            edits = (d for d in self.decisions if d.place > decision.place and cell in d.cells)
            unlisted = {item for edit in edits for item in edit.unlisted}
            listed = tuple(item for item in mark.items if item not in unlisted)
            for item in rubric_for(self.rubrics, decision.cells).given(listed):
                counts = item.points and item.id not in mark.included
                lines.append((item, item.words + (f" ({signed(item.points)})" if counts else "")))
        return lines

    def comment_on(self, cell: str) -> str:
        return (self.comments[cell].decision.comment or "") if cell in self.comments else ""

    def text_on(self, cell: str) -> str:
        """The items and the comment, as the student and formgrader show them."""
        lines = [line for _, line in self.items_below(cell)]
        return "\n".join([*lines, self.comment_on(cell)]).strip()

    def reasons_on(self, cell: str) -> list[str]:
        return [d.reason for d, cells in self.layers if d.reason and cells[-1] == cell]
