"""The rules, stated square by square. It shares no code with the reference answer."""

from .rules import Rows, Square, face_each_other, squares_of, with_symbol

Placement = tuple[Square, ...]


def propagated(rows: Rows) -> Rows:
    queens = squares_of(rows, "Q")
    empty = squares_of(rows, ".")
    attacked = [s for s in empty if any(face_each_other(rows, queen, s) for queen in queens)]
    return with_symbol(rows, attacked, "*")


def placements(rows: Rows) -> list[list[Placement]]:
    """Every legal way to add queens: entry j lists the ways to add j. For small boards only."""
    free = squares_of(propagated(rows), ".")
    peaceful = {a: {b for b in free if b > a and not face_each_other(rows, a, b)} for a in free}
    levels: list[list[Placement]] = []
    level: list[tuple[Placement, set[Square]]] = [((), set(free))]
    while level:
        levels.append([placed for placed, _ in level])
        level = [((*placed, s), rest & peaceful[s]) for placed, rest in level for s in sorted(rest)]
    return levels
