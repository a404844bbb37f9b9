"""How a notebook's cells differ from those handed out. It is said, and costs nothing."""

from .document import Cell
from .handed_out import HandedOut


def cell_notes(cells: list[Cell], handed_out: HandedOut) -> list[str]:
    given = [cell.grade_id for cell in handed_out.cells if cell.grade_id]
    found = [cell.grade_id for cell in cells if cell.grade_id in given]
    if not found:
        return ["the cells have no nbgrader metadata"]
    distinct = list(dict.fromkeys(found))
    own = [
        c
        for c in cells
        if c.kind == "code" and c.source.strip() and c.source not in handed_out.split
    ]
    assignment, new = handed_out.assignment, [c.source for c in own if not c.grade_id]
    oddities = {
        "cells duplicated": len(found) > len(distinct),
        "cells missing or stripped of metadata": len(distinct) < len(given),
        "cells reordered": distinct != [name for name in given if name in distinct],
        "locked cells edited": any(c.grade_id and not c.nbgrader.get("solution") for c in own),
        f"the {assignment.kind} is in a new cell": any(assignment.opening in code for code in new),
        "code in new cells": any(assignment.opening not in code for code in new),
    }
    return [note for note, applies in oddities.items() if applies]
