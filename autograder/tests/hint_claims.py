"""What each hint says of a student's code, held against what that code does.

This shares no board and no reasoning with the hints. A hint that is not listed here is false.
"""

import itertools
import random
import re
import sys
from functools import cached_property
from typing import NamedTuple

import numpy as np

from holy_queens.exercise.diagnosis.missed_attacks import WAYS
from holy_queens.puzzle.board import read_board
from holy_queens.puzzle.rules import DIRECTIONS, first_clash, queens_on, rows_of, squares_of

SHAPES = [(h, w) for h in range(1, 7) for w in range(1, 7)]


class Run(NamedTuple):
    given: tuple
    right: tuple  # what the unedited code makes of it
    yours: tuple = ()
    error: str = ""  # the name of its class
    looks_back: bool = False  # whether it used a negative index
    target: int = 0

    def changes(self, before, after, start=None):
        squares = squares_of(start or self.given, before) if self.yours else []
        return [(r, c) for r, c in squares if self.yours[r][c] in after]

    @property
    def missed(self):
        return [(r, c) for r, c in self.changes(".", ".") if self.right[r][c] == "*"]

    @property
    def extra(self):
        return self.changes(".", "*", self.right)

    @property
    def found(self):
        """For `search`: whether it returned a legal board."""
        is_full = self.yours and queens_on(self.yours) == self.target
        return bool(is_full) and not first_clash(self.yours) and not self.changes("*#", "Q")

    @property
    def to_add(self):
        return self.target - queens_on(self.given)

    def has(self, symbol):
        return symbol in "".join(self.given)

    def on_edge(self, square):
        return square[0] in (0, len(self.given) - 1) or square[1] in (0, len(self.given[0]) - 1)


class Endless(BaseException):
    pass


def within(lines, call):
    """Makes the call, and stops it after that many lines of the student's code."""
    count = itertools.count()

    def trace(frame, *_):
        if frame.f_globals.get("__name__") != "__main__":
            return None
        if next(count) > lines:
            raise Endless
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(before)


def attempt(names, method, given, target=0):
    """Gives the board that comes of a call, its error, and whether it used a negative index."""
    indices, results = [], []

    class Watched(np.ndarray):
        def __getitem__(self, at):
            indices.append(at)
            return super().__getitem__(at)

        def __setitem__(self, at, value):
            indices.append(at)
            super().__setitem__(at, value)

    def call():
        puzzle = names["HolyQueens"](read_board(given).view(Watched))
        result = puzzle.search(target) if method == "search" else puzzle.propagate()
        results.append(result if method == "search" else puzzle.board)

    try:
        within(60_000 if method == "search" else 6000, call)
    except (Exception, Endless) as error:
        return (), type(error).__name__, False
    numbers = [i for at in indices for i in (at if isinstance(at, tuple) else (at,))]
    looks_back = any(isinstance(i, int | np.integer) and i < 0 for i in numbers)
    if isinstance(results[0], np.ndarray):
        return rows_of(np.asarray(results[0])), "", looks_back
    return (), "" if results[0] is None else "no board", looks_back


def boards_for(step):
    """Boards that ask for no more than that step of the ladder does."""
    dice, is_search = random.Random(step), step.startswith("search")
    fillings = {"propagate 1": ["."], "propagate 2": [".", "..*"]}.get(step, [".", "...#", "....*"])
    shapes = [shape for shape in SHAPES if shape[0] * shape[1] <= 12] if is_search else SHAPES
    for (height, width), filling, queens in itertools.product(shapes, fillings, (0, 1, 1, 2)):
        cells = [dice.choice(filling) for _ in range(height * width)]
        for at in dice.sample(range(len(cells)), min(queens, len(cells))):
            cells[at] = "Q"
        rows = tuple("".join(cells[r * width : (r + 1) * width]) for r in range(height))
        if not first_clash(rows):
            yield rows


def cases_for(step, names):
    """Each board with a target and its right result, by the unedited code that `names` holds."""
    method = step.split()[0]
    for rows in dict.fromkeys(boards_for(step)):
        given = queens_on(rows)
        for target in range(max(1, given), given + 4) if method == "search" else [0]:
            right, error, _ = attempt(names, method, rows, target)
            if not error:
                yield rows, target, right


class Evidence:
    def __init__(self, names, step, cases):
        self.names, self.method, self.cases = names, step.split()[0], cases

    @cached_property
    def runs(self):
        runs = []
        for given, target, right in self.cases:
            runs.append(Run(given, right, *attempt(self.names, self.method, given, target), target))
            if sum(run.error in ("Endless", "RecursionError") for run in runs) > 5:
                break
        return runs

    def bears_out(self, message):
        hint = message.partition("\nHint: ")[2]
        claims = [claim for words, claim in CLAIMS.items() if words in hint]
        return bool(claims) and all(claim(self, message) for claim in claims)


def some(test):
    return lambda evidence, _: any(map(test, evidence.runs))


def only(happens, where):
    """Claims that something happens, and only on boards of one kind."""

    def claim(evidence, _):
        runs = list(filter(happens, evidence.runs))
        return bool(runs) and all(map(where, runs))

    return claim


def marks_of_lone_queens(evidence):
    """Gives each right mark as its steps down and across from the queen."""
    for run in evidence.runs:
        if len(queens := squares_of(run.given, "Q")) == 1:
            marks = [(r, c) for r, c in run.changes(".", "*") if run.right[r][c] == "*"]
            yield from ((r - queens[0][0], c - queens[0][1]) for r, c in marks)


def never_runs(evidence, message):
    said, marks = re.search(r"never run ([^.]*)", message)[1], list(marks_of_lone_queens(evidence))
    if reach := re.match(r"more than (\d+)", said):
        return all(max(map(abs, mark)) <= int(reach[1]) for mark in marks)
    never = {DIRECTIONS[WAYS.index(way)] for way in said.split(", or ")}
    return not never & {tuple(np.sign(mark)) for mark in marks}


def leaves_an_edge(evidence, _):
    def is_marked(side):
        return any(side(run.given, *at) for run in evidence.runs for at in run.changes(".", "*"))

    sides = [lambda _, r, c: r == 0, lambda rows, r, c: r == len(rows) - 1]
    sides += [lambda _, r, c: c == 0, lambda rows, r, c: c == len(rows[0]) - 1]
    return not all(map(is_marked, sides))


def is_mirrored(evidence, _):
    def marks_the_mirror_image(run):
        mirrored = {(c, r) for r, c in squares_of(run.right, "*Q")} | {*squares_of(run.given, "Q")}
        return set(run.changes(".", "*")) <= mirrored

    lone = [run for run in evidence.runs if "".join(run.given).strip(".") == "Q"]
    return all(marks_the_mirror_image(run) for run in lone if not is_oblong(run))


def is_oblong(run):
    return len(run.given) != len(run.given[0])


def is_missed(run):
    return bool(run.right) and not run.found and not run.error


def refuses_a_finished_board(evidence, message):
    rows, target = re.search(r"on one: \[(.*)\], with a target of (\d+)", message).groups()
    given = tuple(re.findall(r'"(.*?)"', rows))
    returns_none = attempt(evidence.names, "search", given, int(target))[:2] == ((), "")
    return queens_on(given) == int(target) and returns_none


def misses_by_its_guesses(evidence, _):
    """The guesses are at fault only if the search accepts every finished board."""
    finished = {(run.right, run.target) for run in evidence.runs if is_missed(run)}
    return bool(finished) and all(attempt(evidence.names, "search", *it)[0] for it in finished)


def raises(*phrases):
    return lambda _, message: all(words in message for words in phrases)


def is_short(run):
    return bool(run.yours) and queens_on(run.yours) < run.target


def clashes(run):
    return bool(run.yours and first_clash(run.yours))


CLAIMS = {
    "square is on the board": some(lambda run: run.error == "IndexError"),
    "neither true nor false": raises("truth value of an array"),
    "a board from None": lambda evidence, _: evidence.method == "search",
    "each turn of this loop": lambda _, message: bool(re.search(r"\(line \d+: while ", message)),
    "smaller than your own": raises("search(", "recursion limit"),
    "closer to an end": raises("recursion limit"),
    "queen's own square": some(lambda run: run.changes("Q", ".*#")),
    "index -1": some(lambda run: run.looks_back),
    "Which constant": some(lambda run: run.changes(".", "Q#")),
    "may change": some(lambda run: run.changes("*", ".Q#")),
    "wall itself": some(lambda run: run.changes("#", ".Q*")),
    "loop do when it meets a wall": only(lambda run: run.extra, lambda run: run.has("#")),
    "board with no queen": some(lambda run: run.extra and not run.has("Q")),
    "even on an empty board": some(lambda run: run.extra and not "".join(run.given).strip(".")),
    "marks nothing": lambda evidence, _: not list(marks_of_lone_queens(evidence)),
    "never run": never_runs,
    "never mark one edge": leaves_an_edge,
    "mirrored": is_mirrored,
    "right on square boards": only(lambda run: run.yours != run.right, is_oblong),
    "only on the edge": only(lambda run: run.missed, lambda r: all(map(r.on_edge, r.missed))),
    "look for queens": only(
        lambda run: run.missed, lambda run: any(map(run.on_edge, squares_of(run.given, "Q")))
    ),
    "every queen get": only(lambda run: run.missed, lambda run: queens_on(run.given) > 1),
    "wall end only": only(lambda run: run.missed, lambda run: run.has("#")),
    "square that ends an attack": only(
        lambda run: run.missed, lambda run: run.has("*") or queens_on(run.given) > 1
    ),
    "Follow your code on one": refuses_a_finished_board,
    "every empty square": misses_by_its_guesses,
    "only one guess": some(lambda run: is_missed(run) and run.to_add == 1),
    "try every other square": misses_by_its_guesses,
    "never returns a right board": lambda evidence, _: not any(r.found for r in evidence.runs),
    "only when no queen is to be added": only(lambda run: run.found, lambda run: not run.to_add),
    "already has enough queens": some(lambda run: is_missed(run) and not run.to_add),
    "more queens than it has rows": only(
        is_missed, lambda run: run.target > min(len(run.given), len(run.given[0]))
    ),
    "number of queens to add": only(is_missed, lambda run: run.has("Q")),
    "stop adding queens": some(lambda run: run.yours and queens_on(run.yours) > run.target),
    "half as many": some(lambda run: is_short(run) and run.to_add == 2),
    "too few queens": some(lambda run: is_short(run) and not run.right),
    "even where none exists": some(lambda run: is_short(run) and not run.right),
    "which board does your code hand back": some(lambda run: is_short(run) and run.right),
    "go on a *": some(lambda run: run.changes("*", "Q")),
    "no other attacks her": some(clashes),
    "clash only after a dead end": only(clashes, lambda run: run.to_add > 1),
    "every guess has failed": some(lambda run: run.error == "no board" and not run.right),
    "ends, but is not always right": some(
        lambda run: run.found != bool(run.right) or is_short(run)
    ),
}
