"""How a notebook's cells differ from those handed out. It is said, and costs nothing."""

import re
import sys

from .document import Cell
from .handed_out import HandedOut
from .statements import Statement

COLAB = (3, 13)  # a student's likeliest version of Python, if the notebook does not say
NEW_SYNTAX = re.compile(
    r"""f-string|\b[rR]?[fF][rR]?["']|: type \w+|(def|class) \w+\[|except ?\*"""
)


def version_doubt(statements: list[Statement], recorded: str) -> str:
    """Names both versions, if a syntax error may come from the student having a newer Python."""
    found = re.match(r"(\d)\.(\d\d?)", recorded)
    theirs, ours = (int(found[1]), int(found[2])) if found else COLAB, sys.version_info[:2]
    errors = [s.error for s in statements if s.error]
    if theirs > ours and any(found or NEW_SYNTAX.search(error) for error in errors):
        whose = "the student's" if found else "Colab's"
        newer = f"{whose} {theirs[0]}.{theirs[1]}"
        return f"our Python {ours[0]}.{ours[1]} cannot read code that {newer} may accept"
    return ""


def cell_notes(cells: list[Cell], handed_out: HandedOut) -> list[str]:
    ids = {cell.grade_id for cell in cells} - {""}
    expected = min(handed_out.ids, key=lambda handout: len(ids ^ {*handout}))  # the copy they got
    found = [cell.grade_id for cell in cells if cell.grade_id in expected]
    if not found:
        return ["the cells have no nbgrader metadata"]
    distinct = list(dict.fromkeys(found))
    own = [
        c
        for c in cells
        if c.kind == "code"
        and c.source.strip()
        and c.source not in handed_out.split
        and (handed_out.assignment.toolkit or "\0") not in c.source
    ]
    assignment, new = handed_out.assignment, [c.source for c in own if not c.grade_id]
    kinds = {cell.grade_id: cell.kind for cell in handed_out.cells if cell.grade_id}
    oddities = {
        "cells duplicated": len(found) > len(distinct),
        "cells missing or stripped of metadata": len(distinct) < len(expected),
        "cells reordered": distinct != [name for name in expected if name in distinct],
        "locked cells edited": any(c.grade_id and not c.nbgrader.get("solution") for c in own),
        f"the {assignment.kind} is in a new cell": any(map(assignment.is_opened_in, new)),
        "cells of another type": any(kinds.get(c.grade_id, c.kind) != c.kind for c in cells),
        "code in new cells": not all(map(assignment.is_opened_in, new)),
    }
    return [note for note, applies in oddities.items() if applies]
