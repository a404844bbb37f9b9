"""Playing back the boards that a student's `search` visits."""

from typing import Any

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import search_fault
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.grader.calls.tracing import Tracer
from holy_queens.puzzle.look import Panel, spaced
from holy_queens.puzzle.rules import (
    Rows,
    added_queens,
    as_rows,
    count_queens,
    first_clash,
    name_square,
    queens_on,
)
from holy_queens.puzzle.svg import board_svg

from .checks import being_graded
from .recording import MOST_MOVES, Recording
from .widgets import GO_ON, PIXELS, Still, draw_without_widgets, has_widgets, paragraph, trouble

MOST_LINES = 5_000_000
NO_COUNTS = "We cannot mark guesses in your search, because {}."
CONTROLS = "▶ plays and pauses, ■ goes back to the start, and the arrows turn repeating on."


def with_any_clash(move: Panel) -> Panel:
    if not (clash := first_clash(move.rows)):
        return move
    a, b = map(name_square, clash)
    title = f"{move.title} The queens at {a} and {b} attack each other."
    return move._replace(title=title, framed=(*move.framed, *clash), attack=clash)


def record_search(cls: Any, given: Rows, target: int) -> tuple[list[Panel], str]:
    """The moves of a search, and a sentence on how it ended."""
    recording, call = Recording(given), Call("search", given, target)
    outcome = InProcess(cls).attempt(call, Tracer(MOST_LINES, recording.watch))
    if moves := recording.story(outcome):
        guesses = sum(move.title.startswith("Guess") for move in moves)
        so_far = " so far" if outcome.kind == "unfinished" else ""
        summary = f"Guesses{so_far}: {guesses:,}. Backtracks: {len(moves) - 1 - guesses:,}."
    else:
        seen = [Panel("Your code had this board.", rows) for rows in recording.boards[1:]]
        has_ended = outcome.kind in ("value", "none") and target > queens_on(given)
        moves = [Panel("Start.", given), *seen]
        summary = NO_COUNTS.format(recording.why_no_story()) if seen or has_ended else ""
    if len(moves) > MOST_MOVES:
        del moves[MOST_MOVES + 1 :]
        summary += f" The replay stops after the first {MOST_MOVES:,} moves."
    if outcome.kind == "value":
        fault = search_fault(call, True, outcome)
        moves.append(Panel("Returned this board.", outcome.value, fault.places if fault else ()))
        queens = count_queens(queens_on(outcome.value))
        ending = f"Not yet: {fault.fact}" if fault else f"It returned a legal board with {queens}."
    else:
        ending = "It returned None." if outcome.kind == "none" else trouble(call, outcome)
    if queens_on(given):
        moves = [move._replace(placed=added_queens(given, move.rows)) for move in moves]
    return list(map(with_any_clash, moves)), f"{summary} {ending}".strip()


def replay_search(cls: Any, given: Any, target: int) -> Any:
    """A slider and a play button over the boards that `search(target)` visits."""
    if being_graded():
        return None
    rows = as_rows(given)
    moves, summary = record_search(cls, rows, target)
    if not has_widgets():
        draw_without_widgets((moves[0], moves[-1]._replace(title="Last step")), summary)
        return None
    import ipywidgets as w

    last, still = len(moves) - 1, Still(GO_ON)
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
    still.show(moves[-1], moves[-1].rows)
    return w.VBox(
        [
            w.HTML(paragraph(CONTROLS)),
            w.HBox([play, slider]),
            screen,
            w.HTML(paragraph(summary) + still.hider),
        ]
    )
