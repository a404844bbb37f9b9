"""The cells to run in a shell: the student's, with the master's locked cells put back."""

import re
from collections import Counter
from typing import NamedTuple

from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.notebook.written import squeezed
from holy_queens.grader.sandbox.launcher import PACKAGE


class Planned(NamedTuple):
    source: str
    visible: str  # what a student may see of it
    own: int | None = None  # its index among the student's cells, unless it is the master's
    check: str = ""  # the name of the check that it scores
    name: str = ""  # of its cell in the master, for the instructor
    place: float = -1  # in the master: its own, or that of the known cell above it and a half


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def is_locked(cell: Cell) -> bool:
    is_fixed = cell.nbgrader.get("locked") or cell.nbgrader.get("grade")
    return bool(cell.grade_id and is_fixed and not cell.nbgrader.get("solution"))


def places_in(cells: list[Cell], notebook: Notebook, master: Master) -> dict[int, int]:
    """By id, or else by text. As in nbgrader, the last copy of a locked cell is the one."""
    given = notebook.cells
    by_id = {cell.grade_id: i for i, cell in enumerate(given) if cell.grade_id}
    texts = [squeezed(c._replace(source=master.rules.visible_part(c.source))) for c in given]
    counts, ids = Counter(texts), {cell.grade_id for cell in cells}
    by_text = {
        text: i
        for i, text in enumerate(texts)
        if text and counts[text] == 1 and (not given[i].grade_id or given[i].grade_id not in ids)
    }
    main = next((i for i, cell in enumerate(given) if cell is master.main_answer()), None)
    places: dict[int, int] = {}
    for i, cell in enumerate(cells):
        place = by_id.get(cell.grade_id, by_text.get(squeezed(cell)))
        if place is None and cell.kind == "code" and master.assignment.is_opened_in(cell.source):
            place = None if main in places.values() else main
        if place is not None:
            places = {j: p for j, p in places.items() if p != place or not is_locked(given[p])}
            places[i] = place
    return places


def restored(
    cells: list[Cell], notebook: Notebook, master: Master, handed_out: HandedOut
) -> list[Planned]:
    """In the student's order. A locked cell that is missing goes where the master has it."""
    given, places = notebook.cells, places_in(cells, notebook, master)
    checks = {check.name: check for check in master.checks_in(notebook) if not check.by_hand}
    handout = {cell.grade_id: cell.source for cell in handed_out.cells}

    def masters(place: int) -> Planned:
        cell = given[place]
        check = checks.get(name := notebook.name_of(cell.grade_id))
        source = cell.source if cell.kind == "code" else ""
        if check and not check.is_beside:
            return Planned("", "", place=place)
        if PACKAGE.name in source and not check:  # the handout carries that code in place of it
            source = handout.get(cell.grade_id, source)
        visible = master.rules.visible_part(source)
        return Planned(source, visible, None, name if check else "", name, place)

    plan, last = list[Planned](), -1
    for i, cell in enumerate(cells):
        last, is_known = places.get(i, last), i in places
        if is_known and is_locked(given[last]):
            plan.append(masters(last))
            continue
        is_code = (given[last] if is_known and cell.grade_id else cell).kind == "code"
        source, name = cell.source if is_code else "", cell.grade_id or f"number {i + 1}"
        plan.append(Planned(source, source, i, "", name, last if is_known else last + 0.5))
    unknown = [cell.source for cell in plan if cell.place % 1]
    tested = {
        name for cell in given if cell.nbgrader.get("grade") for name in words_in(cell.source)
    }
    was_handed_out = {cell.source for cell in handed_out.cells}

    def is_needed(cell: Cell) -> bool:
        """An ordinary cell is, if it defines what a test uses and the student has no version."""
        if is_locked(cell) or cell.kind != "code" or cell.grade_id:
            return is_locked(cell)
        defined = {name for s in split_cell(cell.source) for name in s.binds} & tested
        is_public = cell.source in was_handed_out or not master.assignment.is_plain
        return is_public and bool(defined) and not any(defined & words_in(code) for code in unknown)

    for place in (
        p for p, cell in enumerate(given) if p not in places.values() and is_needed(cell)
    ):
        # What is unknown above a test may be its answer. Other cells come before all such.
        is_test = given[place].nbgrader.get("grade")
        above = [i for i, c in enumerate(plan) if c.place < place and (is_test or c.place % 1 == 0)]
        plan.insert(max(above, default=-1) + 1, masters(place))
    return [cell for cell in plan if cell.source.strip() or cell.check]
