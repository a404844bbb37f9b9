"""Boards as rows of text, which is how the checks hold them, and the lines between squares."""

from typing import Any

import numpy as np

from .board import read_board

Rows = tuple[str, ...]
Square = tuple[int, int]
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]
SYMBOLS = dict(enumerate(".Q*#"))


def rows_of(board: np.ndarray) -> Rows:
    rows = np.asarray(board).tolist()
    return tuple(["".join([SYMBOLS.get(value, "?") for value in row]) for row in rows])


class InputError(ValueError):
    """A board or a number cannot be used. The message says all that its author needs."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"ValueError: {self}"]


def as_array(board: Any) -> np.ndarray:
    """From either form of a board: rows of text, or an array."""
    rows = board if isinstance(board, list | tuple) else ()
    try:
        if rows and all(isinstance(row, str) for row in rows):
            return read_board(board)
        if rows and all(isinstance(row, list | tuple) for row in rows):
            read_board(["." * len(row) for row in rows])  # names the square where rows are ragged
        is_a_board = np.ndim(board) == 2 and np.size(board)
    except ValueError as error:  # the cell that students read has no class of ours to raise
        raise InputError(str(error)) from None
    if not is_a_board:
        raise InputError(f"A board is a two-dimensional array, and this is {board!r:.60}.")
    return np.asarray(board)


def as_rows(board: Any) -> Rows:
    return rows_of(as_array(board))


def added_queens(given: Rows, rows: Rows) -> tuple[Square, ...]:
    return tuple((r, c) for r, c in squares_of(rows, "Q") if given[r][c] != "Q")


def squares_of(rows: Rows, symbols: str) -> list[Square]:
    return [(r, c) for r, row in enumerate(rows) for c, s in enumerate(row) if s in symbols]


def queens_on(rows: Rows) -> int:
    return "".join(rows).count("Q")


def with_symbol(rows: Rows, squares: "list[Square] | tuple[Square, ...]", symbol: str) -> Rows:
    changed = list(rows)
    for r, c in squares:
        changed[r] = changed[r][:c] + symbol + changed[r][c + 1 :]
    return tuple(changed)


def name_square(square: Square) -> str:
    return f"row {square[0]}, column {square[1]}"


def count_queens(number: int) -> str:
    return "1 queen" if number == 1 else f"{number} queens"


def in_line(a: Square, b: Square) -> bool:
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    return a != b and (down == 0 or across == 0 or down == across)


def in_line_with_a_queen(rows: Rows, square: Square) -> bool:
    """True if some queen would attack the square, were there no walls."""
    return any(in_line(queen, square) for queen in squares_of(rows, "Q"))


def between(a: Square, b: Square) -> list[Square]:
    """The squares that lie between two squares in line."""
    down, across = b[0] - a[0], b[1] - a[1]
    length = max(abs(down), abs(across))
    return [(a[0] + down * i // length, a[1] + across * i // length) for i in range(1, length)]


def face_each_other(rows: Rows, a: Square, b: Square) -> bool:
    return in_line(a, b) and all(rows[r][c] != "#" for r, c in between(a, b))


def attackers(rows: Rows, square: Square) -> list[Square]:
    return [queen for queen in squares_of(rows, "Q") if face_each_other(rows, queen, square)]


def framed(rows: Rows) -> Rows:
    wall = "#" * (len(rows[0]) + 2)
    return (wall, *(f"#{row}#" for row in rows), wall)


def transposed(rows: Rows) -> Rows:
    return tuple(map("".join, zip(*rows)))


def first_clash(rows: Rows) -> "tuple[Square, Square] | None":
    """Two queens that attack each other, if there are any."""
    queens = squares_of(rows, "Q")
    pairs = ((a, b) for i, a in enumerate(queens) for b in queens[i + 1 :])
    return next((pair for pair in pairs if face_each_other(rows, *pair)), None)
