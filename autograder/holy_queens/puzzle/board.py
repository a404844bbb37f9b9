"""The board: its four kinds of square, and its text form."""

import numpy as np

EMPTY = 0  # .  a queen may go here
QUEEN = 1  # Q  a queen
FORBIDDEN = 2  # *  no queen may go here
WALL = 3  # #  no queen may go here or attack through it


def read_board(string_list: "list[str] | tuple[str, ...] | np.ndarray") -> np.ndarray:
    """Turn rows of text, such as ["Q.", ".#"], into a board. An array is copied."""
    if isinstance(string_list, np.ndarray) and string_list.ndim == 2:
        return string_list.astype(float)
    if isinstance(string_list, str) or not len(string_list) or not string_list[0]:
        raise ValueError('A board is a list of rows with at least one square, like ["Q.", ".#"].')
    width = len(string_list[0])
    for r, row in enumerate(string_list):
        if len(row) != width:
            raise ValueError(
                f"Rows must be equally long, but row 0 has length {width} and row {r} has "
                f"length {len(row)}: look at row {r}, column {min(width, len(row))}."
            )
        if rest := row.lstrip(".Q*#"):
            raise ValueError(
                f"Row {r}, column {width - len(rest)} holds {rest[0]!r}. Use only . Q * and #."
            )
    return np.array([list(map(".Q*#".index, row)) for row in string_list], dtype=float)


def show_board(board: "np.ndarray | list[str]") -> None:
    """Print a board, one line of text for each row."""
    symbols = {0: ".", 1: "Q", 2: "*", 3: "#"}
    for row in np.asarray(board).tolist():
        print(row if isinstance(row, str) else "".join([symbols.get(value, "?") for value in row]))
