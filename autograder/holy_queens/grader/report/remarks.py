"""A student's notebook with what is said beside its cells: scores, failures and comments."""

from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.kept import executed_of, model_outputs
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.parts import Part, parts_of
from holy_queens.grader.files import digest
from holy_queens.grader.markup.safe_cells import Node
from holy_queens.grader.results import Assessment, Mistake, Result, Verdict, counted, points, signed

from .model_cells import model_cell


class Remark(NamedTuple):
    score: str = ""  # in words, with the name of its question
    state: str = ""  # passed, failed or waiting
    mistakes: tuple[Mistake, ...] = ()
    comments: tuple[str, ...] = ()
    model: Node | None = None
    anchor: str = ""


class Annotated(NamedTuple):
    cell: Node
    name: str = ""  # of the master's cell, if it is one
    remark: Remark = Remark()


def is_waiting(result: Result, check: str) -> bool:
    """True if the answer waits to be marked. A missing one does not: it scores 0."""
    is_there = result.assessment and not result.assessment.verdicts[check].message
    return bool(check in result.unmarked and is_there)


def score_in_words(result: Result, checks: tuple[str, ...], most: float) -> str:
    if all(is_waiting(result, check) for check in checks):
        return f"not marked yet, of {points(most)}"
    return f"{points(result.score_for(checks))} of {points(most)}"


class Row(NamedTuple):
    name: str
    score: str
    links: list[tuple[str, str]] = []  # to each failure: its words, and its cell's anchor


def anchor_of(check: str) -> str:
    return f"cell-{digest(check.encode(errors='replace'))}"


def questions_table(result: Result, master: Master) -> list[Row]:
    rows = [
        Row(part.name, score_in_words(result, part.cells, part.points), failures_in(part, result))
        for part in parts_of(master).values()
    ]
    if result.days_late:
        late = f"Late by {counted(result.days_late, 'day')}"
        rows.append(Row(late, signed(-result.late_penalty)))
    if round(result.adjustment, 2):
        rows.append(Row("Adjusted by your instructor", signed(result.adjustment)))
    return rows


def failures_in(part: Part, result: Result) -> list[tuple[str, str]]:
    """Gives a link to each of the part's cells that fails, lost points or has a comment."""
    links = []
    for number, check in enumerate(part.checks, 1):
        verdict = result.assessment.verdicts[check.name] if result.assessment else Verdict(None)
        has_lost = result.scores[check.name] < check.points and not is_waiting(result, check.name)
        if verdict.message and not check.by_hand:
            words = f"test {number} fails" if part.checks[1:] else "the test fails"
        elif check.name in result.comments:
            words = "a comment"
        else:
            words = ("no answer" if verdict.message else "the mark") if has_lost else ""
        links += [(words, anchor_of(check.name))] if words else []
    return links


class Annotator:
    def __init__(
        self, result: Result, assessment: Assessment, master: Master, course: Course
    ) -> None:
        self.result, self.assessment, self.master = result, assessment, master
        self.reveals, self.executed = course.settings.reveal, executed_of(course, assessment)
        self.model_outputs = model_outputs(course) if self.reveals else {}
        self.parts = {name: part for part in parts_of(master).values() for name in part.cells}

    def cells_of(self, notebook: Notebook) -> list[Annotated]:
        if not (executed := self.executed.get(notebook.name)):
            return []
        places = {cell.grade_id: i for i, cell in enumerate(notebook.cells) if cell.grade_id}
        annotated = []
        for cell in executed.for_marker if self.reveals else executed.for_student:
            cell_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if cell_id not in places:
                annotated.append(Annotated(cell))
                continue
            remark = self.remark_on(name := notebook.name_of(cell_id))
            if self.reveals and notebook.cells[places[cell_id]].nbgrader.get("solution"):
                model = model_cell(self.master, notebook, places[cell_id], self.model_outputs)
                remark = remark._replace(model=model)
            annotated.append(Annotated(cell, name, remark))
        return self.after_their_answers(annotated)

    def after_their_answers(self, cells: list[Annotated]) -> list[Annotated]:
        """Moves each mark by hand below all that it is about, as below a task's answer."""
        for i, (cell, name, remark) in reversed(list(enumerate(cells))):
            part = self.parts.get(name)
            last = max(self.span_of(part), default=i) if part and part.by_hand else i
            if last > i and cells[last].remark == Remark():
                cells[i], cells[last] = Annotated(cell, name), cells[last]._replace(remark=remark)
        return cells

    def span_of(self, part: Part) -> list[int]:
        return self.assessment.spans[part.name].cells

    def remark_on(self, name: str) -> Remark:
        result = self.result
        comments = (result.comments[name],) if name in result.comments else ()
        if not (part := self.parts.get(name)):
            return Remark(comments=comments)
        check, verdict = self.master.check(name), self.assessment.verdicts[name]
        score = f"{part.name}: {score_in_words(result, (name,), check.points)}"
        is_set = name in result.by_hand + result.decided_tests
        score += ", set by your instructor" if is_set and not check.by_hand else ""
        mistakes = tuple(m for m in self.assessment.mistakes if m.checks[:1] == (name,))
        if verdict.message and not mistakes and not (check.by_hand and is_set):
            causes = {m.question for m in self.assessment.mistakes if name in m.checks}
            again = ". It fails for the same reason"
            if others := causes - {check.question}:
                again = f". It fails only through the mistake that is shown under {min(others)}"
            again += ", which is charged only once" if name in self.assessment.credit else ""
            score += ". It is missing" if check.by_hand else again
        state = "passed" if result.scores[name] >= check.points and not mistakes else "failed"
        state = "waiting" if is_waiting(result, name) else state
        return Remark(score, state, mistakes, comments, anchor=anchor_of(name))
