"""What a board looks like, for every renderer. Shapes carry the meaning; colour only helps."""

from typing import NamedTuple

from .rules import Rows, Square

PAPER, INK, GREY = "#ffffff", "#1d2330", "#5b6270"
TILES = ("#f8f3e6", "#e7dec6")
BRICK, GOLD, ALERT = "#39404e", "#f2b928", "#c81e3c"
PLACED = "#1d4fa8"  # dark where the gold is light, so that it shows without colour too

# Outlines on a unit square, y pointing down.
CROWN = [(0.25, 0.7), (0.11, 0.31), (0.32, 0.52), (0.35, 0.2), (0.5, 0.48), (0.65, 0.2)]
CROWN += [(0.68, 0.52), (0.89, 0.31), (0.75, 0.7)]
CROWN_BASE = [(0.23, 0.75), (0.77, 0.75), (0.77, 0.86), (0.23, 0.86)]
PEARLS, PEARL_RADIUS = CROWN[1::2], 0.06
CROSS = [[(0.36, 0.36), (0.64, 0.64)], [(0.64, 0.36), (0.36, 0.64)]]
MORTAR = [[(0.0, 0.33), (1.0, 0.33)], [(0.0, 0.67), (1.0, 0.67)], [(0.5, 0.0), (0.5, 0.33)]]
MORTAR += [[(0.25, 0.33), (0.25, 0.67)], [(0.75, 0.33), (0.75, 0.67)], [(0.5, 0.67), (0.5, 1.0)]]


class Panel(NamedTuple):
    """One board to show, with frames on some squares and perhaps a line of attack."""

    title: str
    rows: Rows
    framed: tuple[Square, ...] = ()
    attack: "tuple[Square, Square] | None" = None
    placed: tuple[Square, ...] = ()  # the queens that were added to the given ones
    shaded: tuple[Square, ...] = ()  # in an editor, the squares that a person forbade


def spaced(rows: Rows) -> str:
    return "\n".join(" ".join(row) for row in rows)


def side_by_side(panels: tuple[Panel, ...]) -> str:
    """The panels as text, with framed squares in brackets."""
    columns = []
    for panel in panels:
        lines = [" " + panel.title] + [
            "".join(f"[{s}]" if (r, c) in panel.framed else f" {s} " for c, s in enumerate(row))
            for r, row in enumerate(panel.rows)
        ]
        columns.append([line.ljust(max(map(len, lines))) for line in lines])
    if sum(len(column[0]) + 3 for column in columns) > 100:
        return "\n\n".join("\n".join(line.rstrip() for line in column) for column in columns)
    return "\n".join("   ".join(parts).rstrip() for parts in zip(*columns))
