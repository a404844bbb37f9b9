"""The checks that the master's hidden cells call. All but count_steps take the student's class.

Masters in instructors' courses call these by name, so the names stay.
"""

from holy_queens.exercise.cases.checks import (
    is_worked_out,
    propagate_any_size,
    propagate_directions,
    propagate_many_queens,
    propagate_stars,
    propagate_walls,
    search_any_size,
    search_backtracks,
    search_fresh_start,
    search_keeps_queens,
    search_never_gives_up,
    search_none_exactly,
    search_stars,
    search_walls,
)
from holy_queens.exercise.cases.runners import count_steps

__all__ = [
    "count_steps",
    "is_worked_out",
    "propagate_any_size",
    "propagate_directions",
    "propagate_many_queens",
    "propagate_stars",
    "propagate_walls",
    "search_any_size",
    "search_backtracks",
    "search_fresh_start",
    "search_keeps_queens",
    "search_never_gives_up",
    "search_none_exactly",
    "search_stars",
    "search_walls",
]
