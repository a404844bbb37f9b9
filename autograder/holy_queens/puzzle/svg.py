"""Boards as SVG, for widgets and web pages, where matplotlib would be too slow."""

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
)
from .rules import name_square, squares_of

MARGIN = 0.7  # in squares: room for the row and column numbers


def strokes(lines: list[list[tuple[float, float]]], r: int, c: int, end: str = "") -> str:
    return "".join(
        "M" + "L".join(f"{c + x:.4g} {r + y:.4g}" for x, y in line) + end for line in lines
    )


def describe(panel: Panel) -> str:
    """The picture in words, for a screen reader."""
    rows = panel.rows
    parts = [f"A board of {len(rows)} by {len(rows[0])} squares"]
    kinds = {"Queens": "Q", "Walls": "#", "Forbidden": "*"}
    named = {name: squares_of(rows, symbol) for name, symbol in kinds.items()}
    named |= {"Framed": list(panel.framed), "Added": list(panel.placed)}
    for name, squares in named.items():
        if len(squares) > 10:
            parts.append(f"{name}: {len(squares)} squares")
        elif squares:
            parts.append(f"{name}: " + "; ".join(map(name_square, squares)))
    return ". ".join(parts)


def board_svg(panel: Panel, pixels: int = 34) -> str:
    rows = panel.rows
    height, width = len(rows), len(rows[0])
    wide, tall = width + MARGIN + 0.1, height + MARGIN + 0.1

    def path(outline: str, fill: str = "none", stroke: str = "none", pen: float = 0) -> str:
        return f'<path d="{outline}" fill="{fill}" stroke="{stroke}" stroke-width="{pen}"/>'

    def boxes(squares: list[tuple[int, int]]) -> str:
        return "".join(f"M{c} {r}h1v1h-1z" for r, c in squares)

    def label(text: object, x: float, y: float) -> str:
        return f'<text x="{x * 30:.0f}" y="{y * 30:.0f}">{text}</text>'

    walls, queens, whole = squares_of(rows, "#"), squares_of(rows, "Q"), f"M0 0h{width}v{height}H0z"
    crosses = "".join(strokes(CROSS, r, c) for r, c in squares_of(rows, "*"))
    parts = [
        path(f"M-1 -1h{width + 2}v{height + 2}H-1z", PAPER),
        path(whole, TILES[0]),
        path(boxes([(r, c) for r, c in squares_of(rows, ".Q*?") if (r + c) % 2]), TILES[1]),
        *([path(boxes(list(panel.shaded)), f"{GREY}55")] if panel.shaded else []),
        path(boxes(walls), BRICK),
        path("".join(strokes(MORTAR, r, c) for r, c in walls), stroke=TILES[1], pen=0.02),
        f'<path class="marks" d="{crosses}" stroke="{GREY}" stroke-width=".06"/>',
        path(whole, stroke=INK, pen=0.03),
    ]
    if panel.attack:
        line = [(c + 0.5, r + 0.5) for r, c in panel.attack]
        parts.append(path(strokes([line], 0, 0), stroke=ALERT, pen=0.09))
    parts.append(f'<g fill="{GOLD}" stroke="{INK}" stroke-width=".035" stroke-linejoin="round">')
    for r, c in queens:
        fill = f' fill="{PLACED}"' if (r, c) in panel.placed else ""
        parts.append(f'<path class="queen" d="{strokes([CROWN, CROWN_BASE], r, c, "z")}"{fill}/>')
        for x, y in PEARLS:
            parts.append(f'<circle cx="{c + x:.4g}" cy="{r + y:.4g}" r="{PEARL_RADIUS}"/>')
    frames = "".join(f"M{c + 0.05} {r + 0.05}h.9v.9h-.9z" for r, c in panel.framed)
    parts += ["</g>", path(frames, stroke=ALERT, pen=0.09)]
    # Browsers refuse tiny font sizes, so text is set large and scaled down.
    parts.append(f'<g transform="scale(.03333)" font-size="11" text-anchor="middle" fill="{GREY}">')
    parts += [label(c, c + 0.5, -0.2) for c in range(width)]
    parts += [label(r, -0.33, r + 0.63) for r in range(height)]
    parts += [label("?", c + 0.5, r + 0.63) for r, c in squares_of(rows, "?")]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{describe(panel)}" '
        f'font-family="sans-serif" width="{wide * pixels:.0f}" height="{tall * pixels:.0f}" '
        f'viewBox="{-MARGIN} {-MARGIN} {wide:.1f} {tall:.1f}">{"".join(parts)}</g></svg>'
    )
