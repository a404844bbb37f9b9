"""Making a counterexample smaller while its fault remains."""

import time
from collections.abc import Callable, Iterator

from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.rules import Rows, first_clash, squares_of, with_symbol

from .calls import Call
from .faults import Case
from .probe import Probe, is_same, solved

SHRINK_SECONDS, HISTORY_SECONDS = 0.3, 1.5


def without_rows(rows: Rows) -> Iterator[Rows]:
    length = len(rows) // 2
    while length:
        for start in range(len(rows) - length, -1, -length):
            yield rows[:start] + rows[start + length :]
        length //= 2


def transposed(rows: Rows) -> Rows:
    return tuple(map("".join, zip(*rows)))


def smaller_boards(rows: Rows) -> Iterator[Rows]:
    yield from without_rows(rows)
    yield from map(transposed, without_rows(transposed(rows)))
    if len(rows) > 1 < len(rows[0]):  # a diagonal survives only if a row and a column go together
        for fewer in (rows[1:], rows[:-1]):
            yield from (tuple(row[1:] for row in fewer), tuple(row[:-1] for row in fewer))
    for symbol in "*#Q":
        squares = squares_of(rows, symbol)
        if len(squares) > 1:
            yield with_symbol(rows, squares, ".")
        yield from (with_symbol(rows, [square], ".") for square in squares)


def smaller_calls(call: Call) -> Iterator[Call]:
    if call.ints:
        yield call._replace(ints=False)
    targets = [call.target, call.target - 1] if call.target > 1 else [call.target]
    for rows in smaller_boards(call.given):
        for target in targets:
            enough = call.method == "propagate" or len(squares_of(rows, "Q")) <= target
            if enough and not first_clash(rows):
                yield call._replace(given=rows, target=target)
    if call.target > max(1, len(squares_of(call.given, "Q"))):
        yield call._replace(target=call.target - 1)


def shrink(trial: Trial, find: Callable[[Case], Trial | None]) -> Trial:
    deadline, tried = time.monotonic() + SHRINK_SECONDS, set()
    while True:
        for call in smaller_calls(trial.case.call):
            if time.monotonic() > deadline:
                return trial
            if call not in tried:
                tried.add(call)
                if (smaller := find(solved(call))) and is_same(smaller, trial):
                    trial = smaller
                    break
        else:
            return trial


def shrink_with_history(trial: Trial, probe: Probe) -> Trial | None:
    """For a fault that needs earlier calls: as few as will do. None if it does not come again."""

    def twice(case: Case) -> Trial | None:
        return probe.find_afresh(case, (case.call,))

    if repeated := twice(trial.case):
        return shrink(repeated, twice)
    best = probe.find_afresh(trial.case, trial.earlier)
    deadline, length = time.monotonic() + HISTORY_SECONDS, len(trial.earlier) // 2
    while best and length and time.monotonic() < deadline:
        calls = best.earlier
        for start in range(0, len(calls), length):
            if fewer := probe.find_afresh(best.case, calls[:start] + calls[start + length :]):
                best, length = fewer, min(length, len(fewer.earlier) // 2)
                break
            if time.monotonic() > deadline:
                break
        else:
            length //= 2
    return best
