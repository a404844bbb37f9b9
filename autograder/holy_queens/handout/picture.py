"""Masters import the pictures from here."""

from holy_queens.puzzle.picture import draw_board, draw_boards

__all__ = ["draw_board", "draw_boards"]
