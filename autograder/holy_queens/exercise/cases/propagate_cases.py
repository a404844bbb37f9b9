"""The boards for `propagate`, one family for each rule, smallest first."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.rules import DIRECTIONS, Rows, with_symbol

from .calls import Call
from .faults import Case
from .random_boards import Dice, open_board
from .search_cases import smallest_first

SHAPES = [(3, 3), (3, 5), (5, 3), (4, 4), (4, 7), (7, 4), (6, 6), (7, 8)]


def as_cases(boards: Iterable[Rows]) -> list[Case]:
    return smallest_first([Case(Call("propagate", rows), propagated(rows)) for rows in boards])


def lone_queen(height: int, width: int, r: int, c: int) -> Rows:
    return with_symbol(open_board(height, width), [(r, c)], "Q")


def in_each_corner(height: int, width: int) -> list[Rows]:
    return [lone_queen(height, width, r, c) for r, c in product((0, height - 1), (0, width - 1))]


def in_each_direction(symbol: str) -> list[Rows]:
    """A queen with one thing in its way: next to it, and then further off."""
    return [
        with_symbol(lone_queen(side, side, mid, mid), [(mid + dr * far, mid + dc * far)], symbol)
        for side, mid, far in ((5, 2, 1), (7, 3, 2))
        for dr, dc in DIRECTIONS
    ]


@cache
def directions() -> list[Case]:
    """Catches a missing direction, a ray that stops short of an edge, and one that wraps."""
    boards = [("Q",), (".",), open_board(2, 3), lone_queen(5, 5, 2, 2)]
    boards += [lone_queen(3, 3, r, c) for r, c in product(range(3), repeat=2)]
    for height, width in ((1, 3), (3, 1), (2, 5), (5, 2)):
        boards += in_each_corner(height, width)
    return as_cases(boards)


@cache
def walls() -> list[Case]:
    """Catches attacks that jump or break a wall, or are stopped by one that is not in the way."""
    dice = Dice("propagate walls")
    corner_gaps = with_symbol(lone_queen(5, 5, 2, 2), [(1, 2), (2, 1), (2, 3), (3, 2)], "#")
    boards = [("#",), ("Q#.",), ("Q#", "#."), corner_gaps, *in_each_direction("#")]
    return as_cases(boards + [dice.board(shape, walls=0.25, queens=1) for shape in SHAPES * 2])


@cache
def stars() -> list[Case]:
    """Catches attacks that stop at a *, spread from one, or wipe one out."""
    dice = Dice("propagate stars")
    ring = with_symbol(lone_queen(5, 5, 2, 2), [(2 + dr, 2 + dc) for dr, dc in DIRECTIONS], "*")
    boards = [("*",), ("*.",), ("Q*.",), ("Q..", "..*"), ("Q*#.*",), ring]
    for i, shape in enumerate(SHAPES * 2):
        boards.append(dice.board(shape, walls=0.1 if i % 2 else 0, stars=0.3, queens=1))
    return as_cases(boards)


@cache
def many_queens() -> list[Case]:
    """Catches queens that are skipped, as in a shared row, and attacks that cut each other off."""
    dice = Dice("propagate queens")
    boards = [(".Q#Q.",), tuple(".Q#Q."), ("Q..", ".#.", "..Q"), ("..Q", ".#.", "Q..")]
    for queens, walls, stars in ((2, 0, 0), (3, 0.2, 0.1), (12, 0.35, 0)):
        boards += [dice.board(shape, walls, stars, queens) for shape in SHAPES]
    return as_cases(boards)


@cache
def any_size() -> list[Case]:
    """Catches a fixed reach, and rows and columns taken for each other."""
    dice = Dice("propagate sizes")
    boards = [lone_queen(1, 130, 0, end) for end in (0, 129)]
    boards += [lone_queen(130, 1, end, 0) for end in (0, 129)]
    boards += in_each_corner(13, 13)
    boards += [lone_queen(24, 24, 0, 0), dice.board((12, 15), 0.3, 0.05, queens=24)]
    shapes = [(2, 11), (11, 2), (4, 16), (16, 4), (9, 12), (12, 9)]
    return as_cases(boards + [dice.board(shape, 0.12, 0.05, queens=3) for shape in shapes])


@cache
def every_case() -> list[Case]:
    return directions() + walls() + stars() + many_queens() + any_size()
