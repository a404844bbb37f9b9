"""A student's notebook as it is to run: their cells, with the master's locked cells put back."""

import re
from typing import NamedTuple

from nbgrader.utils import is_locked

from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.matching import places_in
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.package import PACKAGE


class Planned(NamedTuple):
    notebook: str
    cell: Cell
    source: str  # what is run of it
    visible: str  # what is run of it for the student's eyes
    place: int  # in the master: its own, or else that of the known cell above it
    is_known: bool = True
    own: int | None = None  # its index among the student's cells, unless it is the master's
    check: str = ""  # the name of the check that the kernel scores by it
    is_as_given: bool = False  # whether it is an unlocked cell of the master, and unchanged

    @property
    def name(self) -> str:
        """The cell's name in a message to the instructor."""
        place = self.place if self.own is None else self.own
        return self.cell.grade_id or f"at position {1 + place}"

    @property
    def is_secret(self) -> bool:
        return self.source.strip() != self.visible.strip()


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def is_restored(cell: Cell) -> bool:
    return bool(cell.grade_id and is_locked(cell))


class Restorer:
    def __init__(self, notebook: Notebook, master: Master, handed_out: HandedOut) -> None:
        self.notebook, self.master, self.handed_out = notebook, master, handed_out
        self.given = notebook.cells
        self.visible = [c._replace(source=master.rules.visible_part(c.source)) for c in self.given]
        graded = [cell for cell in self.given if cell.nbgrader.get("grade")]
        self.tested = {name for cell in graded for name in words_in(cell.source)}

    def plan(self, cells: list[Cell]) -> list[Planned]:
        """Keeps the student's order. A missing locked cell goes where the master has it."""
        places, plan, last = self.places_of(cells), list[Planned](), -1
        for i, cell in enumerate(cells):
            last = places.get(i, last)
            is_masters = i in places and is_restored(self.given[last])
            plan.append(self.masters(last) if is_masters else self.own(cell, i, last, i in places))
        unknown = [planned.source for planned in plan if not planned.is_known]
        for place, cell in enumerate(self.given):
            if place not in places.values() and self.is_needed(cell, unknown):
                # What is unknown above a test may be its answer. Other cells come before all such.
                is_test = cell.nbgrader.get("grade")
                above = [
                    i for i, c in enumerate(plan) if c.place < place and (is_test or c.is_known)
                ]
                plan.insert(max(above, default=-1) + 1, self.masters(place))
        return plan

    def places_of(self, cells: list[Cell]) -> dict[int, int]:
        """As in nbgrader, of several copies of a locked cell the last with its id is the one."""
        places = places_in(cells, self.visible, self.master.assignment)
        ranked = sorted(places, key=lambda i: bool(cells[i].grade_id))
        chosen = {places[i]: i for i in ranked}
        return {i: p for i, p in places.items() if chosen[p] == i or not is_restored(self.given[p])}

    def own(self, cell: Cell, index: int, place: int, is_known: bool) -> Planned:
        if is_known and cell.grade_id:
            cell = cell._replace(kind=self.given[place].kind, nbgrader=self.given[place].nbgrader)
        else:
            cell = cell._replace(nbgrader={})
        source = cell.source if cell.kind == "code" else ""
        is_as_given = is_known and not self.given[place].nbgrader.get("solution")
        is_as_given = is_as_given and source == self.given[place].source
        return Planned(
            self.notebook.name, cell, source, source, place, is_known, index, "", is_as_given
        )

    def masters(self, place: int) -> Planned:
        cell, name = self.given[place], self.notebook.name_of(self.given[place].grade_id)
        check = next((c for c in self.master.checks_in(self.notebook) if c.name == name), None)
        if PACKAGE.name in cell.source and not check:  # the handout carries that code in its place
            copies = (c for c in self.handed_out.cells if c.grade_id == cell.grade_id != "")
            cell = cell._replace(source=next(copies, cell).source)
        source = "" if cell.kind != "code" else check.code.rest if check else cell.source
        visible = self.master.rules.visible_part(source)
        scored = name if check and check.is_in_kernel else ""
        return Planned(self.notebook.name, cell, source, visible, place, check=scored)

    def is_needed(self, cell: Cell, unknown: list[str]) -> bool:
        """True for a locked cell, or one that defines what a test uses and the student has not."""
        if cell.kind != "code" or cell.grade_id:
            return is_restored(cell)
        defined = {name for s in split_cell(cell.source) for name in s.binds} & self.tested
        has_own = any(defined & words_in(code) for code in unknown)
        return self.is_public(cell) and bool(defined) and not has_own

    def is_public(self, cell: Cell) -> bool:
        """True if students were given this cell of the master."""
        return self.handed_out.is_given(cell.source)

    def to_run(self, plan: list[Planned]) -> list[Planned]:
        """Gives the plan without the source of any cell that need not run."""
        return plan
