"""Exact answers. Given queens count towards every total, and no function changes its board."""

from .api import count_solutions, iter_solutions, solve, solve_max
from .clock import TimeLimitError

__all__ = ["TimeLimitError", "count_solutions", "iter_solutions", "solve", "solve_max"]
