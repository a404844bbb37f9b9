"""Masters import the board from here."""

from holy_queens.puzzle.board import *  # noqa: F403
