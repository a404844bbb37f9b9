"""Boards as people type them."""

import re

import numpy as np

from holy_queens.puzzle.board import read_board

# Spaces between squares, and the quotes, commas and brackets of a list or a spreadsheet.
DECORATION = re.compile(r"""read_board|[\s,;|"'()\[\]]""")


def is_heading(line: str, width: int) -> bool:
    """Column numbers, or words. A row with unknown symbols, such as `xxx.`, is neither."""
    for first in (0, 1):
        if line == "".join(str(first + column) for column in range(width)):
            return True
    letters = re.findall(r"[^\W_Q]", line)
    could_be_a_row = len(line) == width and len(letters) < len(line)
    return len(set(letters)) > 2 and len(letters) > len(line) / 2 and not could_be_a_row


def read_typed(text: str) -> np.ndarray:
    text = re.sub(r"""["']\s*,\s*["'](?=[^"']{2})""", "\n", text)  # a list on one line
    lines = text.replace("q", "Q").replace("…", "...").splitlines()
    rows = [row for line in lines if (row := DECORATION.sub("", line))]
    while len(rows) > 1 and is_heading(rows[0], len(rows[-1])):
        del rows[0]
    if not rows:
        raise ValueError("There is no board here. Type one row a line, with . Q * and #.")
    return read_board(rows)
