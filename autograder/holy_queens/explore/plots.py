"""Plots that the solver's counts make possible."""

import time
from collections.abc import Iterable
from math import factorial
from typing import Any

import numpy as np

from holy_queens.puzzle.board import EMPTY, QUEEN
from holy_queens.puzzle.look import INK, PAPER, Panel, spaced
from holy_queens.puzzle.picture import paint_panel, show_or_save
from holy_queens.puzzle.rules import as_array, count_queens, first_clash, rows_of
from holy_queens.solver import TimeLimitError, count_solutions


def queen_counts(board: np.ndarray, k: int, time_limit: float | None = None) -> np.ndarray:
    """For each square, the number of solutions that have a queen there."""
    start, counts = time.monotonic(), np.zeros(board.shape)

    def count(guess: np.ndarray) -> int:
        left = None if time_limit is None else max(0, start + time_limit - time.monotonic())
        return count_solutions(guess, k, time_limit=left)

    try:
        counts[board == QUEEN] = count(board)
        for r, c in np.argwhere(board == EMPTY):
            guess = board.copy()
            guess[r, c] = QUEEN
            counts[r, c] = 0 if first_clash(rows_of(guess)) else count(guess)
    except TimeLimitError:
        raise TimeLimitError(
            f"No heat map within {time_limit:g} s. Give a larger time_limit, or a smaller board."
        ) from None
    return counts


def draw_heat_map(board: Any, k: int, *, time_limit: float | None = None, file: Any = None) -> None:
    """Show how many of the solutions with `k` queens have one on each square."""
    import matplotlib.pyplot as plt

    board = as_array(board)
    counts, rows = queen_counts(board, k, time_limit), rows_of(board)
    digits = len(f"{counts.max():.0f}")
    side, (height, width) = min(0.55, 7 / max(board.shape)), board.shape
    figure, axes = plt.subplots(figsize=(width * side + 1, height * side + 1), facecolor=PAPER)
    paint_panel(axes, Panel("", rows), side)
    shades, hottest = np.ma.masked_where(board != EMPTY, counts), max(counts.max(), 1)
    axes.imshow(shades, "Blues", extent=(0, width, height, 0), vmin=0, vmax=hottest, zorder=2)
    for r, c in np.argwhere(board == EMPTY):
        colour = PAPER if counts[r, c] > 0.55 * hottest else INK
        size = side * min(19, 85 / digits)  # so that the longest number fits its square
        text = f"{counts[r, c]:.0f}"
        axes.text(c + 0.5, r + 0.5, text, ha="center", va="center", color=colour, size=size)
    axes.text(width + 0.5, 0, spaced(rows), family="monospace", va="top", color=INK)
    solutions = round(counts.sum() / k) if k else count_solutions(board, k)
    title = f"Solutions with {count_queens(k)}: {solutions:,}"
    axes.set_title(title, color=INK, size=11, loc="left", pad=22)
    show_or_save(figure, file)


def search_effort(side: int) -> tuple[int, int]:
    """The boards that a naive and an ordered search visit before they rule out one queen too many.

    The naive search reaches a placement of j queens in each of its j! orders.
    """
    ways = [count_solutions(np.zeros((side, side)), j) for j in range(side + 1)]
    return sum(factorial(j) * count for j, count in enumerate(ways)), sum(ways)


def plot_search_effort(sides: Iterable[int], *, file: Any = None) -> None:
    """Plot naive against ordered search on open boards of these sizes."""
    import matplotlib.pyplot as plt

    sides = list(sides)
    naive, ordered = zip(*map(search_effort, sides))
    figure, axes = plt.subplots(figsize=(6.5, 4), facecolor=PAPER)
    axes.semilogy(sides, naive, "o-", label="naive: every empty square at every level")
    axes.semilogy(sides, ordered, "s--", label="ordered: each set of queens once")
    axes.set(xlabel="n", ylabel="boards visited", xticks=sides)
    axes.set_title("Showing that n + 1 queens do not fit on n × n", loc="left")
    axes.grid(alpha=0.3)
    axes.legend()
    show_or_save(figure, file)
