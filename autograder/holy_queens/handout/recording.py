"""Watching a student's search, and telling its guesses and backtracks only where that is certain.

A guess is a recursive call on a board with one more queen. A backtrack is such a call that comes
back empty-handed. A search that works in another way is shown, and nothing is claimed of it.
"""

import inspect
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.steps import OutOfSteps
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.rules import Rows, Square, name_square, rows_of, squares_of

MOST_MOVES, MOST_SIGHTINGS = 1000, 100_000


class Sighting(NamedTuple):
    """A board that a function of the student's had, as it began or ended."""

    event: str  # "call", "found" or "failed"; or "resumed", in a caller after a failed call
    frame: FrameType
    rows: Rows

    @property
    def queens(self) -> set[Square]:
        return set(squares_of(self.rows, "Q"))


class Recording:
    def __init__(self, given: Rows) -> None:
        self.given, self.shape = given, (len(given), len(given[0]))
        self.sightings: list[Sighting] = []
        self.boards = [given]  # each time that the queens change
        self.running: dict[FrameType, Sighting] = {}
        self.recursive: set[CodeType] = set()
        self.resumed: FrameType | None = None  # which may now take its guess back

    def watch(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "line" and frame is self.resumed:
            resumed = Sighting("resumed", frame, self.board_in(frame))
            self.sightings += [resumed] if resumed.rows and resumed != self.sightings[-1] else []
        is_new = event == "call" and frame not in self.running  # a generator is called many times
        if not (is_new or event == "return") or not (rows := self.board_in(frame)):
            return
        if is_new:
            self.note_call(Sighting("call", frame, rows))
        else:
            is_found = result is not None and result is not False
            self.sightings.append(Sighting("found" if is_found else "failed", frame, rows))
            if not (is_found and frame.f_code.co_flags & inspect.CO_GENERATOR):
                self.running.pop(frame, None)
            if frame.f_code in self.recursive:
                is_shown = len(self.boards) <= MOST_MOVES
                self.resumed = frame.f_back if is_shown and not is_found else None
        if len(self.boards) <= MOST_MOVES:
            self.note_board(rows)
        if len(self.sightings) > MOST_SIGHTINGS:
            raise OutOfSteps

    def note_board(self, rows: Rows) -> None:
        if squares_of(rows, "Q") != squares_of(self.boards[-1], "Q"):
            self.boards.append(rows)
        elif self.boards[1:]:
            self.boards[-1] = rows

    def note_call(self, call: Sighting) -> None:
        code = call.frame.f_code
        if code not in self.recursive:
            outer = (s for frame, s in self.running.items() if frame.f_code is code)
            if any(sighting.queens < call.queens for sighting in outer):
                self.recursive.add(code)
        self.running[call.frame] = call
        self.sightings.append(call)

    def board_in(self, frame: FrameType) -> Rows:
        names, code = frame.f_locals, frame.f_code
        arguments = [names.get(name) for name in code.co_varnames[: code.co_argcount]]
        for value in [*arguments, getattr(names.get("self"), "board", None)]:
            if self.is_board(value):
                return rows_of(np.asarray(value))
        return ()

    def is_board(self, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return value.shape == self.shape and value.flags.c_contiguous and value.dtype != bool
        return (
            isinstance(value, list)
            and len(value) == self.shape[0]
            and all(isinstance(row, list) and len(row) == self.shape[1] for row in value)
            and all(np.isscalar(square) for row in value for square in row)
        )

    def why_no_story(self) -> str:
        if self.recursive:
            return "its calls do not each add one queen and hand the result straight back"
        return "it does not call itself on a board with one more queen"

    def story(self, outcome: Outcome) -> "list[Panel] | None":
        """The guesses and backtracks. None unless they account for how the search ended."""
        story = Story(self.given)
        for sighting in self.sightings:
            if not story.follow(sighting, sighting.frame.f_code in self.recursive):
                return None
        if outcome.value:
            is_whole = story.queens == set(squares_of(outcome.value, "Q"))
        else:
            is_whole = outcome.kind in ("none", "unfinished") and not story.is_found
        return story.moves if is_whole and self.recursive else None


class Story:
    def __init__(self, given: Rows) -> None:
        self.moves = [Panel("Start.", given)]
        # From the start to the latest guess: its frame, the index of its move, and its square.
        self.path: list[tuple[FrameType | None, int, Square]] = [(None, 0, (0, 0))]
        self.failed: set[Square] = set()  # guesses
        self.undoing: Square | None = None  # a failed guess, until its queen is seen to be gone
        self.dead_end: Panel | None = None  # the last failed guess, as its call left the board
        self.reusing: set[int] = set()  # the moves after which all guesses go on one copy
        self.is_found = False

    @property
    def queens(self) -> set[Square]:
        """After the latest guess that stands."""
        return set(squares_of(self.moves[self.path[-1][1]].rows, "Q"))

    def follow(self, sighting: Sighting, is_recursive: bool) -> bool:
        """False if it does not fit."""
        frame, at, _ = self.path[-1]
        if sighting.queens == self.queens and at == len(self.moves) - 1:  # its crosses, once made
            self.moves[at] = self.moves[at]._replace(rows=sighting.rows)
        if sighting.event == "call":
            return self.guess(sighting) if is_recursive else True
        if sighting.event == "resumed" or sighting.frame is frame:
            self.look_back(sighting)
        if sighting.event != "resumed" and sighting.frame is frame and not self.is_found:
            self.is_found = sighting.event == "found"
            if not self.is_found:
                self.backtrack(sighting.rows)
        return True

    def backtrack(self, rows: Rows) -> None:
        square, at = self.path.pop()[2], self.path[-1][1]
        self.failed.add(square)
        self.undoing, self.dead_end = square, left_behind(square, rows)
        is_left = at in self.reusing
        self.moves.append(self.dead_end if is_left else taken_back(square, self.moves[at].rows))

    def guess(self, sighting: Sighting) -> bool:
        new = sighting.queens - self.queens
        if len(new) > 1:  # the others may be left from failed guesses
            new = new - self.failed or new
        if len(new) > 1 or not self.queens <= sighting.queens or (new and self.is_found):
            return False
        for square in new:
            if self.undoing and self.undoing not in sighting.queens:  # it was taken back just now
                self.moves[-1] = taken_back(self.undoing, self.moves[self.path[-1][1]].rows)
            elif self.dead_end and not self.undoing and self.is_left_on_a_copy(sighting, square):
                self.moves[-1] = self.dead_end
                self.reusing.add(self.path[-1][1])
            self.undoing = self.dead_end = None
            self.path.append((sighting.frame, len(self.moves), square))
            title = f"Guess: a queen at {name_square(square)}."
            self.moves.append(Panel(title, sighting.rows, (square,)))
        return True

    def is_left_on_a_copy(self, guess: Sighting, square: Square) -> bool:
        """True if the caller's own board lost the last failed queen, but its next guess has her."""
        return bool(self.dead_end and set(self.dead_end.framed) <= guess.queens - {square})

    def look_back(self, sighting: Sighting) -> None:
        """After a failed guess, show the board as the code has it, and not as it should be."""
        move = self.moves[-1]
        if not move.title.startswith("Backtrack") or not self.queens <= sighting.queens:
            return
        if self.path[-1][1] in self.reusing:  # the caller's own board is not the one in use
            return
        [square], added = move.framed, sighting.queens - self.queens
        if not added or (self.undoing and added <= self.failed - {square}):
            self.moves[-1], self.undoing = taken_back(square, sighting.rows), None
        elif self.undoing and added <= self.failed:
            self.moves[-1] = left_behind(square, sighting.rows)


def taken_back(square: Square, rows: Rows) -> Panel:
    return Panel(f"Backtrack: take back {name_square(square)}.", rows, (square,))


def left_behind(square: Square, rows: Rows) -> Panel:
    title = f"Backtrack, but the queen at {name_square(square)} is left on the board."
    return Panel(title, rows, (square,))
