"""Boards as people type them."""

import re

import numpy as np

from holy_queens.puzzle.board import read_board

# Spaces between squares, and the quotes, commas and brackets of a list or a spreadsheet.
DECORATION = re.compile(r"""read_board|[\s,;|"'()\[\]]""")


def read_typed(text: str) -> np.ndarray:
    text = re.sub(r"""["']\s*,\s*["'](?=[^"']{2})""", "\n", text)  # a list on one line
    lines = text.replace("q", "Q").replace("…", "...").splitlines()
    rows = [row for line in lines if (row := DECORATION.sub("", line))]
    while len(rows) > 1 and len(re.findall(r"[^\W_Q]", rows[0])) > len(rows[0]) / 2:
        del rows[0]  # a title, or column numbers
    if not rows:
        raise ValueError("There is no board here. Type one row a line, with . Q * and #.")
    return read_board(rows)
