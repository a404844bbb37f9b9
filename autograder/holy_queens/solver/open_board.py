"""The closed form for boards with nothing on them."""

from .puzzle import Puzzle


def closed_form(puzzle: Puzzle) -> list[int] | None:
    """One queen for each line of the shorter side, if the formula covers this board."""
    side = min(puzzle.height, puzzle.width)
    if not puzzle.is_open or side < 4:
        return None
    # Knight's moves down the odd columns and then the even, mended where the two runs would meet.
    odd, even = list(range(1, side, 2)), list(range(0, side, 2))
    if side % 6 == 2:
        even = [2, 0, *even[3:], 4]
    elif side % 6 == 3:
        odd, even = [*odd[1:], 1], [*even[2:], 0, 2]
    return [row * puzzle.width + column for row, column in enumerate(odd + even)]
