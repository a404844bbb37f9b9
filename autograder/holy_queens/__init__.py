"""N-queens on a board with walls: boards, pictures and an exact solver."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from holy_queens.puzzle.board import EMPTY, FORBIDDEN, QUEEN, WALL, read_board, show_board
    from holy_queens.puzzle.picture import draw_board
    from holy_queens.solver import (
        TimeLimitError,
        count_solutions,
        iter_solutions,
        solve,
        solve_max,
    )

__all__ = [
    "EMPTY",
    "FORBIDDEN",
    "QUEEN",
    "WALL",
    "TimeLimitError",
    "count_solutions",
    "draw_board",
    "iter_solutions",
    "read_board",
    "show_board",
    "solve",
    "solve_max",
]


def __getattr__(name: str) -> object:
    # Loaded on first use: a student's process imports this file and must not hold the solver.
    if name in __all__:
        for home in (".puzzle.board", ".puzzle.picture", ".solver"):
            if hasattr(module := import_module(home, __name__), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
