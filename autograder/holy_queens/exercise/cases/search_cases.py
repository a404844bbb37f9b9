"""The boards that every `search` must finish, one family for each rule, smallest first.

Each family mixes possible and impossible targets, so that no constant answer earns anything.
"""

from collections.abc import Callable, Iterable
from functools import cache
from math import comb, factorial

from holy_queens.puzzle.oracle import placements, propagated
from holy_queens.puzzle.rules import Rows, queens_on, squares_of, with_symbol

from .calls import Call
from .faults import Case
from .random_boards import Dice, open_board

# What the slowest right answers may be asked for: boards visited when every empty square is tried
# at every level, and sets of squares when all combinations are tried.
MOST_VISITS, MOST_VISITS_IF_POSSIBLE, MOST_COMBINATIONS = 90, 700, 4000
SHAPES = [(2, 3), (3, 2), (3, 3), (2, 5), (5, 2), (3, 4), (4, 3), (4, 4), (3, 5), (5, 3)]

placements_of = cache(placements)


def most(rows: Rows) -> int:
    return queens_on(rows) + len(placements_of(rows)) - 1


def case_for(rows: Rows, target: int) -> Case:
    ways = placements_of(rows)[target - queens_on(rows) :]
    return Case(Call("search", rows, target), with_symbol(rows, ways[0][0], "Q") if ways else None)


def affordable(rows: Rows, target: int) -> bool:
    adding = target - queens_on(rows)
    levels = placements_of(rows)[: adding + 1]
    visits = sum(factorial(j) * len(ways) for j, ways in enumerate(levels))
    allowed = MOST_VISITS if target > most(rows) else MOST_VISITS_IF_POSSIBLE
    return visits <= allowed and comb("".join(rows).count("."), adding) <= MOST_COMBINATIONS


def at_the_edge(boards: Iterable[Rows], *offsets: int) -> list[Case]:
    """Gives each board's cases for targets at these offsets from the most queens that fit."""
    pairs = [(rows, most(rows) + offset) for rows in boards for offset in offsets]
    return [case_for(rows, k) for rows, k in pairs if k >= queens_on(rows) and affordable(rows, k)]


def tight(
    number: int, roll: Callable[[], Rows], also: Callable[[Rows], object] = bool
) -> list[Rows]:
    """Rolls boards that have at most two best placements, so that a skipped guess shows."""
    boards: list[Rows] = []
    while len(boards) < number:
        rows = roll()
        levels = placements_of(rows)
        if len(levels) > 2 and len(levels[-1]) <= 2 and affordable(rows, most(rows)) and also(rows):
            boards.append(rows)
    return boards


def smallest_first(cases: list[Case]) -> list[Case]:
    ordered = sorted(dict.fromkeys(cases), key=lambda case: len("".join(case.call.given)))
    return [
        case._replace(call=case.call._replace(ints=i % 4 == 3)) for i, case in enumerate(ordered)
    ]


@cache
def none_exactly() -> list[Case]:
    """Catches a search that misses a board, stops at the wrong count, or never returns None."""
    dice = Dice("search none")
    shapes = [(1, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3), (4, 4)]
    cases = at_the_edge([open_board(*shape) for shape in shapes], -1, 0, 1)
    cases += at_the_edge([("#",), ("..", "..")], 0, 1, 4)
    cases += at_the_edge(tight(10, lambda: dice.board(dice.pick(SHAPES), 0.15, 0.1)), 0, 1)
    return smallest_first(cases)


@cache
def walls() -> list[Case]:
    """Catches one queen a row or column, a bound from the board's size, and lost walls."""
    dice = Dice("search walls")
    boards = [(".#.",), tuple(".#."), (".#", "#."), ("#.", ".#"), (".#.#.#.",), tuple(".#.#.#.")]
    boards += [(".#.", "###", ".#."), (".##", "###", "##."), ("...", "###", "...")]
    boards += tight(14, lambda: dice.board(dice.pick(SHAPES), walls=0.35))
    boards += tight(
        3,
        lambda: dice.board(dice.pick(SHAPES[2:]), walls=0.45),
        lambda rows: most(rows) > max(len(rows), len(rows[0])),
    )
    return smallest_first(at_the_edge(boards, 0, 1))


@cache
def keeps_queens() -> list[Case]:
    """Catches given queens that are moved, not counted, not propagated or not enough."""
    dice = Dice("search queens")
    boards = [("Q",), ("Q.",), (".Q.", "..."), ("Q#.",), (".#Q",), ("...", ".Q.", "...")]
    shapes = [*SHAPES[3:], (4, 5), (5, 4), (5, 5)]
    boards += tight(
        14, lambda: dice.board(dice.pick(shapes), 0.2, queens=dice.pick((1, 1, 2, 3))), queens_on
    )
    enough = [case_for(rows, queens_on(rows)) for rows in boards[::2]]
    return smallest_first(at_the_edge(boards, 0, 1) + at_the_edge(boards[1::3], -1) + enough)


@cache
def stars() -> list[Case]:
    """Catches a queen on a *, a * freed by backtracking, and a * taken for a wall."""
    dice = Dice("search stars")
    boards = [("*",), ("*.",), (".*.",), tuple(".*."), (".**", "***", "**."), ("Q*.",)]
    boards += tight(16, lambda: dice.board(dice.pick(SHAPES[2:]), 0.08, 0.35, dice.pick((0, 0, 1))))
    return smallest_first(at_the_edge(boards, 0, 1))


@cache
def any_size() -> list[Case]:
    """Catches a fixed size or reach. Given queens and stars keep these large boards cheap."""
    dice = Dice("search sizes")

    def sparse(shape: tuple[int, int], walls: float, queens: int) -> Rows:
        rows = dice.board(shape, walls, queens=queens)
        kept = dice.shuffled(squares_of(propagated(rows), "."))[:3]
        kept += dice.shuffled(squares_of(rows, "."))[:3]
        return with_symbol(with_symbol(rows, squares_of(rows, "."), "*"), kept, ".")

    diagonals = ([(0, 0), (10, 10)], [(0, 10), (10, 0)])
    far_corners = [with_symbol(("*" * 11,) * 11, ends, ".") for ends in diagonals]
    boards = [open_board(1, 12), open_board(12, 1), ("." + "*" * 20 + "#.",), *far_corners]
    boards += [sparse(shape, 0.15, 3) for shape in ((3, 12), (12, 3), (9, 10))]
    boards += [sparse((11, 10), 0.3, 12)]
    roomy = open_board(10, 10)
    easy = Case(Call("search", roomy, 3), with_symbol(roomy, [(0, 0), (1, 2), (2, 4)], "Q"))
    return smallest_first([*at_the_edge(boards, 0, 1), easy])


@cache
def fresh_start() -> list[Case]:
    """Catches state kept between instances: look-alike boards, twice, in two orders."""
    boards = [open_board(2, 3), open_board(3, 2), open_board(1, 6), (".#.", "..."), ("*.*", "...")]
    boards += [("Q..", "..."), ("Q#.", "..."), ("Q..", "..*"), (".#.", ".#.")]
    cases = at_the_edge(boards, 1, 0)
    return cases + cases[::-1] + 2 * at_the_edge([open_board(3, 4)], 0)
