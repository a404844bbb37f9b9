"""The solver's functions, and the choice of method for each board."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from holy_queens.puzzle.rules import InputError

from . import cpsat
from .bitset import Bitset
from .clock import Clock
from .open_board import closed_form
from .puzzle import MOST_SQUARES, Puzzle


def solve(
    board: Any, k: int, *, time_limit: float | None = None, progress: bool = True
) -> np.ndarray | None:
    """A board with exactly `k` queens, or None if there is none."""
    puzzle = Puzzle(board)
    wanted = _to_add(puzzle, k)
    with Clock(puzzle, time_limit, progress) as clock:
        squares = _best_squares(clock, wanted) if wanted > 0 else []
    return puzzle.with_queens(squares[:wanted]) if 0 <= wanted <= len(squares) else None


def solve_max(board: Any, *, time_limit: float | None = None, progress: bool = True) -> np.ndarray:
    """A board with as many queens as can fit."""
    puzzle = Puzzle(board)
    with Clock(puzzle, time_limit, progress) as clock:
        return puzzle.with_queens(_best_squares(clock, None))


def count_solutions(
    board: Any, k: int, *, time_limit: float | None = None, progress: bool = True
) -> int:
    """The number of placements of exactly `k` queens. Rotations and reflections count apart."""
    puzzle = Puzzle(board)
    wanted = _to_add(puzzle, k)
    with Clock(puzzle, time_limit, progress) as clock:
        return _bitset(clock).count(wanted) if wanted >= 0 else 0


def iter_solutions(
    board: Any, k: int, *, time_limit: float | None = None, progress: bool = True
) -> Iterator[np.ndarray]:
    """Each board with exactly `k` queens, found when asked for. The time limit is for each."""
    puzzle = Puzzle(board)
    wanted, clock = _to_add(puzzle, k), Clock(puzzle, time_limit, progress)
    placements = _bitset(clock).placements(wanted) if wanted >= 0 else iter(())

    def boards() -> Iterator[np.ndarray]:
        with clock:
            clock.restart()
            for squares in placements:
                clock.clear_line()
                yield puzzle.with_queens(squares)
                clock.restart()

    return boards()


def _to_add(puzzle: Puzzle, k: int) -> int:
    if not hasattr(k, "__index__") or k < 0:
        raise InputError(f"The number of queens is a whole number, 0 or more, not {k!r}.")
    return int(operator.index(k) - puzzle.given)


def _bitset(clock: Clock) -> Bitset:
    if clock.puzzle.board.size > MOST_SQUARES:
        raise InputError(f"This needs a search, which takes up to {MOST_SQUARES:,} squares.")
    search = Bitset(clock.puzzle.segments, clock)
    clock.offer(search.greedy())
    return search


class _Handover(Exception):
    """The bitset search has used up its head start."""


def _best_squares(clock: Clock, wanted: int | None) -> list[int]:
    """The most queens that can be added or, given `wanted`, at least that many if they fit."""
    if squares := closed_form(clock.puzzle):
        return squares
    search = _bitset(clock)

    def tick() -> None:
        clock.tick()
        head_start = cpsat.head_start()
        if head_start is not None and clock.elapsed() > head_start:
            raise _Handover

    search.tick = tick
    enough = search.bound(search.start) if wanted is None else wanted
    try:
        while len(clock.best) < enough:
            found = next(search.placements(wanted or len(clock.best) + 1), None)
            if found is None:
                break
            clock.offer(found)
            if len(found) < enough:
                tick()
    except _Handover:
        cpsat.most_queens(search.segments, enough, wanted is not None, clock)
    return clock.best
