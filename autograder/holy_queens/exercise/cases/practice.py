"""Small boards with their answers, which a handout carries to name the pattern in a mistake.

They come from another seed than the hidden checks' boards.
"""

from typing import Any

from holy_queens.puzzle.oracle import propagated

from .hard_cases import SMALL_TRAPS, puzzle_of
from .propagate_cases import in_each_corner, in_each_direction, lone_queen
from .random_boards import Dice, open_board
from .search_cases import at_the_edge, tight

# For the board of each step of the ladder, rows that ask for no more than it does. A course's
# master may start with either of the first two.
NEXT_SQUARE = ["..", "..*", "Q.", "*Q.*", "Q.**", "**Q."]
TO_THE_EDGE = ["..", "..*", "Q.", "Q....", "*Q...", "***Q.", "Q......"]
TO_A_WALL = [*TO_THE_EDGE, "Q.#..", "Q...#.", "Q#.#.", "Q*..#", "*Q.*.", "Q.#.#.", "#Q..#"]
STEPS = {"Q.": NEXT_SQUARE, "*Q.*": NEXT_SQUARE, "Q....": TO_THE_EDGE, "Q*.#..": TO_A_WALL}


def step_cases() -> list[tuple[Any, ...]]:
    """Gives each row alone, and in a square of stars, so that only the walk right matters."""
    cases: list[tuple[Any, ...]] = []
    for step, rows in STEPS.items():
        for row in rows:
            stars = ("*" * len(row),) * (len(row) - 1)
            squares = {(*stars[:at], row, *stars[at:]) for at in (0, 1, len(stars))}
            cases += [(step, board, 0, propagated(board)) for board in [(row,), *sorted(squares)]]
    return cases


def practice_cases() -> list[tuple[Any, ...]]:
    """Gives each case as its method or step, its board, its target and the expected board."""
    dice = Dice("practice")
    shapes = [(3, 3), (3, 5), (5, 3), (4, 4), (6, 6)]
    boards = [("*.",), ("Q*.",), ("Q#", "#."), (".Q#Q.",), tuple(".Q#Q."), lone_queen(7, 7, 3, 3)]
    for height, width in ((2, 6), (6, 2), (6, 6)):
        boards += in_each_corner(height, width)
    boards += in_each_direction("#")[:8]
    for walls, stars, queens in ((0.25, 0, 1), (0, 0.3, 1), (0.2, 0, 3)):
        boards += [dice.board(shape, walls, stars, queens) for shape in shapes * 2]
    cases: list[tuple[Any, ...]] = [("propagate", rows, 0, propagated(rows)) for rows in boards]

    puzzles = [open_board(1, 1), open_board(2, 3), ("Q.",), (".#.#.",), tuple(".#.#."), ("*.",)]
    puzzles += tight(16, lambda: dice.board(dice.pick(shapes[:4]), 0.25, 0.15, dice.pick((0, 1))))
    searches = [*at_the_edge(puzzles, -1, 0, 1), puzzle_of(SMALL_TRAPS[0])]
    cases += step_cases()
    return cases + [("search", call.given, call.target, expected) for call, expected in searches]
