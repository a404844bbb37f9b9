"""Boards that show a search giving up: walled, at their maximum, with very few solutions."""

from functools import cache

from holy_queens.puzzle.rules import queens_on

from . import search_cases
from .calls import Call
from .faults import Case
from .random_boards import Dice
from .search_cases import at_the_edge, case_for, smallest_first, tight

# Each is the only solution of its board. From no first queen does a greedy rule lead to these:
# first square, last square, or the square that leaves most room.
TRAPS = [
    "*#.**Q .#Q*#* Q*#*#* #.Q#.. Q..#Q.",
    "*##.** .Q#Q.# .*..*Q Q.***. #.Q##* Q..**.",
]
# The same for one or two of those rules, and small enough for every search to finish.
SMALL_TRAPS = ["*.*. .Q.* *.#Q Q**#", "***Q Q*.* *.Q. .*..", "*##Q ##.* *.Q* ...# *Q#*"]
SMALL_TRAPS += ["..Q# Q.## ##.Q #Q*."]
STEPS_FOR_A_TRAP = 40_000
# It has one solution, and is just large enough for a cap such as twice its size to look like one.
WITH_DEAD_ENDS = Call("search", ("...##Q", ".#.###", ".#.###"), 4)
# Ten wrong guesses come before the first right one: from the top, and from the bottom.
LATE = ["*.*.*.## .......Q #Q#Q#Q##", "##Q#Q#Q# Q....... ##.*.*.*"]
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
    """Gives boards that are small enough for every search, and too hard for most greedy ones."""
    dice = Dice("search effort")
    boards = tight(5, lambda: dice.board(dice.pick([(4, 4), (4, 5), (5, 4)]), 0.25, 0.1))
    cases = smallest_first(at_the_edge([*boards, ("...",) * 3], 0, 1))
    return [*cases, *map(puzzle_of, LATE)]


def hard(longer: bool) -> list[Case]:
    return [puzzle_of(solution) for solution in TRAPS + (HARDEST if longer else HARD)]


@cache
def dead_ends() -> list[Case]:
    """Tests every rule at once, on boards where the first guesses lead nowhere."""
    dice = Dice("search dead ends")
    boards = tight(
        8, lambda: dice.board(dice.pick([(4, 4), (3, 5), (5, 4)]), 0.3, 0.2, dice.pick((0, 1)))
    )
    cases = [*map(puzzle_of, SMALL_TRAPS), *at_the_edge(boards, 0, 1), case_for(("Q.",), 1)]
    cases += search_cases.keeps_queens()[:14] + search_cases.stars()[:12]
    return smallest_first([case._replace(call=case.call._replace(ints=False)) for case in cases])


def traps() -> list[Case]:
    cases = map(puzzle_of, TRAPS)
    return [case._replace(call=case.call._replace(steps=STEPS_FOR_A_TRAP)) for case in cases]


@cache
def every_search_case() -> list[Case]:
    """Gives each call only once, so that state left by one does not pass for another fault."""
    families = [search_cases.none_exactly, search_cases.walls, search_cases.keeps_queens]
    families += [search_cases.stars, search_cases.any_size, dead_ends]
    by_call = {case.call[:3]: case for family in families for case in family()}
    # A wrong search can take very long over a board with much room.
    return [*(c for c in by_call.values() if "".join(c.call.given).count(".") < 50), *traps()]
