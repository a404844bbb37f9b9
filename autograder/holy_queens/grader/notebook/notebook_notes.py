"""How a notebook's cells differ from those handed out. It is said, and costs nothing."""

from .document import Cell
from .handed_out import HandedOut


def cell_notes(cells: list[Cell], handed_out: HandedOut) -> list[str]:
    ids = {cell.grade_id for cell in cells} - {""}
    expected = min(handed_out.ids, key=lambda handout: len(ids ^ {*handout}))  # the copy they got
    found = [cell.grade_id for cell in cells if cell.grade_id in expected]
    if not found:
        return ["the cells have no nbgrader metadata"]
    distinct = list(dict.fromkeys(found))
    code = [cell for cell in cells if cell.kind == "code" and cell.source.strip()]
    own = [cell for cell in code if not handed_out.is_given(cell.source)]
    assignment, new = handed_out.assignment, [c.source for c in own if not c.grade_id]
    kinds = {cell.grade_id: cell.kind for cell in handed_out.cells if cell.grade_id}
    oddities = {
        "cells duplicated": len(found) > len(distinct),
        "cells missing or stripped of metadata": len(distinct) < len(expected),
        "cells reordered": distinct != [name for name in expected if name in distinct],
        "locked cells edited": any(c.grade_id and not c.nbgrader.get("solution") for c in own),
        "the answer is in a new cell": any(map(assignment.is_opened_in, new)),
        "cells of another type": any(kinds.get(c.grade_id, c.kind) != c.kind for c in cells),
        "code in new cells": not all(map(assignment.is_opened_in, new)),
    }
    return [note for note, applies in oddities.items() if applies]
