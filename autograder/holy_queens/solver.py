"""The solver, under the path that it was released with."""

from holy_queens.puzzle.solver import *  # noqa: F403
