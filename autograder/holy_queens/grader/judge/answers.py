"""A student's executed notebook, as the marker and the student see it, and each answer in it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.parts import Part
from holy_queens.grader.files import digest
from holy_queens.grader.markup.safe_cells import Node, SafeCells
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.matching import squeezed
from holy_queens.grader.notebook.written import STUB, Written
from holy_queens.grader.results import Assessment, Executed
from holy_queens.grader.running.notebooks import Judged
from holy_queens.grader.running.restoring import Planned
from holy_queens.grader.sandbox.scratch import Contents

MISSING, ABOVE = "This answer is missing.", "The cell for this answer is gone. See above."


class Shown(NamedTuple):
    planned: Planned
    for_marker: Node
    for_student: Node


class Presenter:
    """Prepares one executed notebook of one student for those who read it."""

    def __init__(self, master: Master, notebook: Notebook, answers: dict[str, Written]) -> None:
        self.master, self.notebook, self.answers = master, notebook, answers
        self.cells: list[Shown] = []

    def take(self, judged: Judged, assessment: Assessment, files: Contents) -> None:
        """Takes the run's cells. In the student's own, a marker sees the outputs that they do."""
        safe, visible_part = SafeCells(files), self.master.rules.visible_part
        for i, planned in enumerate(judged.run.plan):
            if planned.notebook != self.notebook.name:
                continue
            for_marker = for_student = safe.cell(judged.shown[i])
            if planned.own is None:
                source = visible_part(planned.cell.source)
                if source != judged.shown[i]["source"].strip():
                    for_student = safe.cell(judged.shown[i] | {"source": source})
            if planned.check:
                for_marker = safe.cell(judged.run.cells[i])
            name = self.notebook.name_of(planned.cell.grade_id)
            if planned.own is None and name in assessment.verdicts and self.has_calls(name):
                text = assessment.verdicts[name].message or "Passed."
                said = {"output_type": "stream", "name": "stdout", "text": text}
                for_marker = for_marker | {"outputs": [said, *for_marker["outputs"]]}
            self.cells.append(Shown(planned, for_marker, for_student))

    def has_calls(self, name: str) -> bool:
        """True if the check was made outside the kernel, and so has left no output."""
        return bool(self.master.check(name).code.calls)

    def add_what_is_gone(self) -> None:
        """Makes each graded cell and each answer cell stand once, as formgrader needs."""
        seen: set[str] = set()
        for i, shown in reversed(list(enumerate(self.cells))):
            if (cell_id := shown.planned.cell.grade_id) in seen:
                plain = shown.for_student | {"metadata": {}}
                self.cells[i] = Shown(shown.planned, plain, plain)
            seen |= {cell_id} if cell_id else set()
        for place, cell in enumerate(self.notebook.cells):
            is_graded = any(map(cell.nbgrader.get, ("grade", "solution", "task")))
            if is_graded and cell.grade_id not in seen:
                self.add_in_place_of(cell, place)

    def add_in_place_of(self, cell: Cell, place: int) -> None:
        answer = self.answers.get(self.notebook.name_of(cell.grade_id))
        own = answer.cells if answer else ()
        words = ABOVE if self.cells and own else MISSING
        cell = Cell(cell.kind, f"# {words}" if cell.kind == "code" else words, cell.nbgrader)
        above = [i for i, s in enumerate(self.cells) if s.planned.own in own]
        above = above or [i for i, s in enumerate(self.cells) if s.planned.place <= place]
        planned = Planned(self.notebook.name, cell, "", "", place)
        self.cells.insert(max(above, default=-1) + 1, Shown(planned, *[dict(cell.as_node())] * 2))

    def executed(self) -> Executed:
        return Executed([c.for_marker for c in self.cells], [c.for_student for c in self.cells])

    def span_of(self, part: Part) -> list[int]:
        """Gives the cells that hold the part's answer, and the code after them that may show it."""
        given = self.notebook.cells
        places = list(map(self.notebook.place_of, part.cells))
        start, end = min(places), max(places) + 1
        if part.by_hand:
            end = self.notebook.shown_with(start).stop
        else:
            answers = [i for i in range(start) if given[i].nbgrader.get("solution")]
            start = max(answers, default=start)
        names = (self.notebook.name_of(cell.grade_id) for cell in given[start:end])
        own = {i for name in names if name in self.answers for i in self.answers[name].cells}
        return [
            i
            for i, (planned, *_) in enumerate(self.cells)
            if planned.own in own or (start <= planned.place < end and planned.is_known)
        ]

    def has_own_work(self, span: list[int], handed_out: HandedOut) -> bool:
        given = {squeezed(cell) for cell in handed_out.cells}
        cells = (self.cells[i].planned for i in span)
        own = (planned.cell for planned in cells if planned.own is not None)
        return any(STUB.sub("", c.source).strip() and squeezed(c) not in given for c in own)

    def sameness_of(self, span: Iterable[int]) -> str:
        """Gives a digest of all that a marker sees of these cells, with comments and layout."""
        cells = [self.cells[i].for_marker for i in span]
        outputs = [
            [o.get("data") or o.get("text") or o.get("evalue") for o in c.get("outputs", [])]
            for c in cells
        ]
        texts = [as_typed(cell["source"], cell["cell_type"] == "code") for cell in cells]
        return digest(repr([texts, outputs]).encode())


def as_typed(source: str, is_code: bool = True) -> list[str]:
    """Gives the lines without the spaces that nobody sees: at their ends, and between words."""
    lines = [line.rstrip() for line in source.strip().split("\n")]
    return lines if is_code else [re.sub(r"(?<=\w) +(?=\w)", " ", line) for line in lines]
