"""Boards drawn with matplotlib, each beside its text form."""

from typing import Any

import numpy as np

from .look import (
    ALERT,
    BRICK,
    CROSS,
    CROWN,
    CROWN_BASE,
    GOLD,
    GREY,
    INK,
    MORTAR,
    PAPER,
    PEARL_RADIUS,
    PEARLS,
    PLACED,
    TILES,
    Panel,
    spaced,
)
from .rules import as_rows, squares_of


def draw_board(board: Any, title: str = "", *, file: Any = None) -> None:
    """Show a board as a picture beside its text, or save that picture in `file`."""
    draw_panels((Panel(title, as_rows(board)),), file)


def draw_boards(boards: dict[str, Any], *, file: Any = None) -> None:
    """Show several boards in a row, each under its title, or save them in `file`."""
    draw_panels(tuple(Panel(title, as_rows(b)) for title, b in boards.items()), file)


def draw_panels(panels: tuple[Panel, ...], file: Any = None) -> None:
    import matplotlib.pyplot as plt

    height = max(len(panel.rows) for panel in panels)
    width = max(len(panel.rows[0]) for panel in panels)
    side = min(0.42, 7 / max(height, width))  # of a square, in inches
    font = min(11, side * 34)
    text_width, text_height = width * font * 1.21 / 72, height * font * 1.25 / 72
    alone = len(panels) == 1  # then the text goes to the right, else underneath
    slot = 0.6 + width * side + (text_width + 0.3 if alone else 0)
    slot = max(slot, 0.6 + 0.095 * max(len(panel.title) for panel in panels))
    top = 0.6 if any(panel.title for panel in panels) else 0.35
    bottom = 0.15 if alone else text_height + 0.3
    size = (slot * len(panels), top + height * side + bottom)

    figure = plt.figure(figsize=size, facecolor=PAPER)
    inches = figure.dpi_scale_trans
    for i, panel in enumerate(panels):
        left, roof = i * slot + 0.4, size[1] - top
        tall, wide = len(panel.rows) * side, len(panel.rows[0]) * side
        box = (left / size[0], (roof - tall) / size[1], wide / size[0], tall / size[1])
        axes = figure.add_axes(box)
        paint_panel(axes, panel, side)
        axes.set_title(panel.title, color=INK, size=11, loc="left", pad=18, y=1, parse_math=False)
        corner = (1, 1) if alone else (0, 0)
        offset = inches.transform((0.3, 0) if alone else (0, -0.15)) * 72 / figure.dpi
        axes.annotate(
            spaced(panel.rows),
            corner,
            xycoords="axes fraction",
            xytext=tuple(offset),
            textcoords="offset points",
            family="monospace",
            size=font,
            color=INK,
            va="top",
        )
    show_or_save(figure, file)


def show_or_save(figure: Any, file: Any) -> None:
    """The file's ending chooses the format, such as .png, .svg or .pdf."""
    import matplotlib.pyplot as plt

    if file is None:
        plt.show()
    else:
        figure.savefig(file, dpi=150, facecolor=PAPER, bbox_inches="tight")
        plt.close(figure)


def paint_panel(axes: Any, panel: Panel, side: float) -> None:
    from matplotlib.collections import LineCollection, PolyCollection

    rows, pen = panel.rows, side * 3
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    turn = np.linspace(0, 2 * np.pi, 12)
    pearls = [PEARL_RADIUS * np.c_[np.cos(turn), np.sin(turn)] + pearl for pearl in PEARLS]

    def stamp(kind: Any, shapes: list[Any], squares: Any, **style: Any) -> None:
        outlines = [np.add(shape, (c, r)) for r, c in squares for shape in shapes]
        axes.add_collection(kind(outlines, **style))

    everywhere, walls = squares_of(rows, ".Q*#?"), squares_of(rows, "#")
    tiles = [BRICK if rows[r][c] == "#" else TILES[(r + c) % 2] for r, c in everywhere]
    stamp(PolyCollection, [unit], everywhere, facecolors=tiles, linewidths=0)
    stamp(LineCollection, MORTAR, walls, colors=TILES[1], linewidths=pen * 0.4)
    stamp(LineCollection, CROSS, squares_of(rows, "*"), colors=GREY, linewidths=pen * 1.3)
    crown, queens = [CROWN, CROWN_BASE, *pearls], squares_of(rows, "Q")
    given = [queen for queen in queens if queen not in panel.placed]
    outlined = {"edgecolors": INK, "lw": pen * 0.8, "zorder": 3}
    stamp(PolyCollection, crown, given, facecolors=GOLD, **outlined)
    stamp(PolyCollection, crown, sorted(panel.placed), facecolors=PLACED, **outlined)
    frame = [unit * 0.9 + 0.05]
    stamp(PolyCollection, frame, panel.framed, facecolors="none", edgecolors=ALERT, lw=pen * 2)
    for r, c in squares_of(rows, "?"):
        axes.text(c + 0.5, r + 0.5, "?", ha="center", va="center", color=INK, size=side * 40)
    if panel.attack:
        ys, xs = np.transpose(panel.attack) + 0.5
        axes.plot(xs, ys, color=ALERT, linewidth=pen * 2)

    axes.set(xlim=(0, len(rows[0])), ylim=(len(rows), 0))
    for axis, length in ((axes.xaxis, len(rows[0])), (axes.yaxis, len(rows))):
        numbers = np.arange(0, length, 1 if side > 0.17 else 5 * (1 + length // 150))
        axis.set_ticks(numbers + 0.5, labels=list(map(str, numbers)))
    axes.tick_params(length=0, labelsize=min(9, 4 + side * 14), labelcolor=GREY)
    axes.xaxis.tick_top()
    axes.grid(False)
    axes.spines[:].set_color(INK)
