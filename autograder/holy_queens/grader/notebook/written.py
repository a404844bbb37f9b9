"""Finding a student's words under a question, wherever they typed them."""

import re
from typing import NamedTuple

from .document import Cell
from .handed_out import HandedOut
from .matching import places_in, squeezed

STUB = re.compile(r"(?m)^\s*(YOUR ANSWER HERE|# YOUR CODE HERE|raise NotImplementedError\(\))\s*$")
LONGEST = 50_000
INLINE = re.compile(r"data:(image/[\w+]+);base64,([\w+/=]+)")  # as Colab pastes a picture


class Written(NamedTuple):
    text: str  # empty if the answer is missing
    is_untouched: bool = False  # if its cell stands there as it was handed out
    cells: tuple[int, ...] = ()  # the indices of those that hold it
    pictures: tuple[tuple[str, str], ...] = ()
    was_asked: bool = True  # False if the student has an earlier handout


def written_answer(cells: list[Cell], handed_out: HandedOut, name: str) -> Written:
    """Takes the question's own cell, and each new one between the handed-out cells around it."""
    given = handed_out.cells
    at = next((i for i, cell in enumerate(given) if cell.grade_id == name), None)
    own = [i for i, cell in enumerate(cells) if cell.grade_id == name]
    if at is None:
        return Written(cells[own[0]].source[:LONGEST] if own else "")
    places = places_in(cells, given, handed_out.assignment)
    if own:
        start = max((i for i in places if i < own[0]), default=-1)
    else:
        above = [i for i, place in places.items() if place < at]
        start = max(above, key=lambda i: (places[i], i), default=-1)
        if given[at].nbgrader.get("task"):
            start = next((i for i, place in places.items() if place == at), start)
    end = min((i for i in places if i > start and i not in own), default=len(cells))
    if is_task := bool(given[at].nbgrader.get("task")):  # its answer is what stands below it
        start, own = own[-1] if own else start, []
    found = sorted({*range(start + 1, end), *own}) if places else []
    indices = [
        i
        for i in found
        if squeezed(cells[i]) != squeezed(given[at]) and STUB.sub("", cells[i].source).strip()
    ]
    typed = [cells[i] for i in indices]
    pictures = []
    for cell in typed:
        pictures += [(kind, content) for _, kind, content in cell.attachments]
        pictures += INLINE.findall(cell.source)
    texts = dict.fromkeys(INLINE.sub("below", as_kind(cell, given[at].kind)) for cell in typed)
    was_asked = not was_never_asked(cells, handed_out, name)
    is_absent = (bool(found) and not is_task) or not was_asked
    text = "\n\n".join(texts)[:LONGEST]
    return Written(text, is_absent and not typed, tuple(indices), tuple(pictures), was_asked)


def was_never_asked(cells: list[Cell], handed_out: HandedOut, name: str) -> bool:
    """True if these are the cells of an earlier handout, which had no such question."""
    own = {cell.grade_id for cell in cells if cell.grade_id}
    return any(own == set(ids) and name not in ids for ids in handed_out.ids)


def as_kind(cell: Cell, kind: str) -> str:
    """The cell's text as it can stand in a cell of that kind."""
    if (cell.kind == "code") == (kind == "code"):
        return cell.source
    return re.sub("(?m)^", "# " if kind == "code" else "    ", cell.source)
