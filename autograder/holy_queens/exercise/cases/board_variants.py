"""A visible board in other forms. Code that solves it, and none of these, has looked it up."""

from functools import cache

from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.rules import (
    Rows,
    framed,
    rows_of,
    transposed,
)
from holy_queens.solver import solve

from .calls import Call
from .faults import Case

STEPS_TO_RECALL = 20_000  # code that works for longer on a case is not looking it up


def forms_of(rows: Rows, keeps_places: bool) -> list[Rows]:
    """Gives the board framed, mirrored and turned. With `keeps_places`, also padded with walls."""
    padded = (*(row + "#" for row in rows), "#" * (len(rows[0]) + 1))
    mirrors = [rows, tuple(row[::-1] for row in rows)]
    mirrors += [board[::-1] for board in mirrors]
    forms = [framed(rows), *mirrors, *map(transposed, mirrors)]
    forms += [padded] if keeps_places else []
    return [form for form in dict.fromkeys(forms) if form != rows]


@cache
def variants_of(call: Call) -> list[Case]:
    """Gives the board's other forms, unless a constant answer or luck could get it right."""
    case = solved(call)
    if not case.expected or case.expected == call.given or len("".join(call.given)) < 20:
        return []
    # A list of places would solve a padded board, but a looked-up array would not fit it.
    forms = forms_of(call.given, keeps_places=not call.target)
    return [solved(call._replace(given=rows)) for rows in forms]


def solved(call: Call) -> Case:
    if call.method == "propagate":
        return Case(call, propagated(call.given))
    board = solve(call.given, call.target, progress=False)
    return Case(call, None if board is None else rows_of(board))
