"""What the explorer's notebook calls. Courses hold copies of that notebook, so the names stay."""

from holy_queens.puzzle.picture import draw_boards

from .explorer import explore_board
from .plots import draw_heat_map, plot_search_effort

__all__ = ["draw_boards", "draw_heat_map", "explore_board", "plot_search_effort"]
