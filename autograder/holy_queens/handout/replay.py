"""Recording the boards that a student's `search` visits, and playing them back."""

from types import FrameType
from typing import Any

import numpy as np

from holy_queens.assignment.calls import Call
from holy_queens.grader.sandbox.runner import InProcess
from holy_queens.grader.sandbox.steps import OutOfSteps, StepBudget
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.look import Panel, spaced
from holy_queens.puzzle.rules import Rows, count_queens, name_square, rows_of, squares_of
from holy_queens.puzzle.svg import board_svg

from .editor import PIXELS, being_graded, draw_still, has_widgets, paragraph, trouble

MOST_MOVES, MOST_LINES = 1000, 3_000_000


class Recording:
    """Notes each change of queens on the boards that the student's functions are handed."""

    def __init__(self, given: Rows) -> None:
        self.shape = (len(given), len(given[0]))
        self.path = [given]  # the boards from the start to the latest guess
        self.moves = [Panel("Start.", given)]

    def watch(self, frame: FrameType, event: str, arg: Any) -> None:
        if event != "call":
            return
        names = frame.f_locals
        arguments = [names.get(n) for n in frame.f_code.co_varnames[: frame.f_code.co_argcount]]
        values: list[Any] = [*arguments, getattr(names.get("self"), "board", None)]
        for value in values:
            if self.is_board(value):
                self.visit(rows_of(value))
                break
        if len(self.moves) > MOST_MOVES:
            raise OutOfSteps

    def is_board(self, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return value.shape == self.shape and value.flags.c_contiguous and value.dtype != bool
        return (
            isinstance(value, list)
            and len(value) == self.shape[0]
            and all(isinstance(row, list) and len(row) == self.shape[1] for row in value)
        )

    def visit(self, rows: Rows) -> None:
        queens = set(squares_of(rows, "Q"))
        while len(self.path) > 1 and not queens >= set(squares_of(self.path[-1], "Q")):
            gone = set(squares_of(self.path.pop(), "Q")) - set(squares_of(self.path[-1], "Q"))
            self.add_move("Backtrack: take back", self.path[-1], sorted(gone))
        if new := sorted(queens - set(squares_of(self.path[-1], "Q"))):
            self.path.append(rows)
            self.add_move("Guess: a queen at", rows, new)
        else:
            self.path[-1] = rows

    def add_move(self, verb: str, rows: Rows, squares: list[tuple[int, int]]) -> None:
        title = f"{verb} {'; '.join(map(name_square, squares))}."
        self.moves.append(Panel(title, rows, tuple(squares)))


def record_search(cls: Any, given: Rows, target: int) -> tuple[list[Panel], str]:
    """The moves of a search, and a sentence on how it ended."""
    recording, call = Recording(given), Call("search", given, target, steps=MOST_LINES)
    outcome = InProcess(cls).attempt(call, StepBudget(call.steps, recording.watch))
    if outcome.value:
        recording.visit(outcome.value)
        recording.moves.append(Panel("Returned this board.", outcome.value))
        ending = f"It returned a board with {count_queens(len(squares_of(outcome.value, 'Q')))}."
    elif outcome.kind == "none":
        recording.visit(given)
        ending = "It returned None."
    else:
        ending = trouble(call, outcome)
    guesses = sum(move.title.startswith("Guess") for move in recording.moves)
    backtracks = sum(move.title.startswith("Backtrack") for move in recording.moves)
    return recording.moves, f"Guesses: {guesses}. Backtracks: {backtracks}. {ending}"


def replay_search(cls: Any, given: list[str], target: int) -> Any:
    """A slider and a play button over the boards that `search(target)` visits."""
    if being_graded():
        return None
    moves, summary = record_search(cls, rows_of(read_board(given)), target)
    if not has_widgets():
        draw_still((moves[0], moves[-1]._replace(title="Last step")), summary)
        return None
    import ipywidgets as w

    last = len(moves) - 1
    play, slider = w.Play(max=last, interval=400), w.IntSlider(max=last, description="Step")
    screen = w.HTML()

    def show_move(_: Any = None) -> None:
        move = moves[slider.value]
        screen.value = (
            f'<div style="display:flex;gap:1.5em;align-items:center">{board_svg(move, PIXELS)}'
            f'<pre style="line-height:1.3">{spaced(move.rows)}</pre></div>'
            + paragraph(f"Step {slider.value} of {last}. {move.title}")
        )

    w.jslink((play, "value"), (slider, "value"))
    slider.observe(show_move, "value")
    show_move()
    return w.VBox([w.HBox([play, slider]), screen, w.HTML(paragraph(summary))])
