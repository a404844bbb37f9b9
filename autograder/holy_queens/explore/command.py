"""`holy-queens solve`. The answer goes to standard output, and words about it to standard error."""

import sys
from pathlib import Path
from typing import BinaryIO

import click
import numpy as np

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode
from holy_queens.puzzle.board import QUEEN, show_board
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.picture import draw_panels
from holy_queens.puzzle.rules import added_queens, count_queens, queens_on, rows_of
from holy_queens.solver import TimeLimitError, count_solutions, solve, solve_max
from holy_queens.solver.typed import read_typed

LARGEST_FILE = 4 * 2**20
PICTURES, LARGEST_PICTURE = (".png", ".svg", ".pdf"), 10_000


def answer(
    file: BinaryIO, queens: int | None, count: bool, picture: Path | None, time_limit: float | None
) -> None:
    if picture and picture.suffix.lower() not in PICTURES:
        raise Refusal(f"The name of the picture must end in {', '.join(PICTURES)}.")
    if len(raw := file.read(LARGEST_FILE + 1)) > LARGEST_FILE:
        raise Refusal(f"The file is past the limit of {LARGEST_FILE >> 20} MB for a board.")
    try:
        board = read_typed(decode(raw).text)
        if picture and board.size > LARGEST_PICTURE:
            raise Refusal(
                f"A picture takes up to {LARGEST_PICTURE:,} squares. Leave out --picture."
            )
        solution = find(board, queens, count, time_limit)
    except TimeLimitError as error:
        if error.best is not None:
            show_board(error.best)
        raise Refusal(str(error)) from error
    except ValueError as error:
        raise Refusal(str(error)) from error
    if picture and solution is not None:
        rows = rows_of(solution)
        placed = added_queens(rows_of(board), rows) if QUEEN in board else ()
        draw_panels((Panel(count_queens(queens_on(rows)), rows, placed=placed),), picture)


def find(
    board: np.ndarray, queens: int | None, count: bool, limit: float | None
) -> np.ndarray | None:
    solution: np.ndarray | None
    if queens is None:
        solution = solve_max(board, time_limit=limit)
        queens = int(np.sum(solution == QUEEN))
        words = f"{count_queens(queens)}, the most that fit"
    else:
        solution, words = solve(board, queens, time_limit=limit), count_queens(queens)
    if count:
        click.echo(count_solutions(board, queens, time_limit=limit))
        click.echo(f"That is the number of solutions with {words}.", err=True)
    elif solution is None:
        click.echo(f"There is no solution with {words}.")
    else:
        show_board(solution)
        sys.stdout.flush()
        click.echo(f"{words}.", err=True)
    return solution
