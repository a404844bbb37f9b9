"""Boards that show a search giving up: walled, at their maximum, with very few solutions."""

from functools import cache

from holy_queens.puzzle.rules import queens_on

from .calls import Call
from .dice import Dice
from .faults import Case
from .search_cases import at_the_edge, smallest_first, tight

# Each is the only solution of its board. From no first queen does a greedy rule lead to these:
# first square, last square, or the square that leaves most room.
TRAPS = [
    "*#.**Q .#Q*#* Q*#*#* #.Q#.. Q..#Q.",
    "*##.** .Q#Q.# .*..*Q Q.***. #.Q##* Q..**.",
]
# These lie deep in the search from every corner.
HARD = [
    "...#Q.. ..Q.#.. Q...#Q. ...Q... .Q#...Q .#..Q#. ..Q....",
    "....Q.. .#Q..#. Q...#Q. ...Q... .Q#...Q ..#.Q.. ..Q.#..",
    "..#.Q.. ..Q.... Q..#.Q. #.#Q#.. .Q..#.Q #...Q.. ..Q....",
]
HARDEST = [
    "...Q.#.. .Q#...Q. ....Q... ..Q...#Q Q#.##Q.. ...Q...# .#....Q. ....Q...",
    "....Q#Q.. .Q....... .#.Q..... Q..#.Q#.Q ..Q..#... .....Q... .Q..#..Q. ...Q..... .#....Q..",
]


def puzzle_of(solution: str) -> Case:
    rows = tuple(solution.split())
    return Case(Call("search", tuple(solution.replace("Q", ".").split()), queens_on(rows)), rows)


@cache
def warm_up() -> list[Case]:
    """Small enough for every search to finish, and past most greedy ones."""
    dice = Dice("search effort")
    boards = tight(5, lambda: dice.board(dice.pick([(4, 4), (4, 5), (5, 4)]), 0.25, 0.1))
    return smallest_first(at_the_edge([*boards, ("...",) * 3], 0, 1))


def hard(longer: bool = False) -> list[Case]:
    return [puzzle_of(solution) for solution in TRAPS + (HARDEST if longer else HARD)]
