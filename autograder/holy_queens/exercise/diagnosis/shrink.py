"""Making a counterexample smaller while its fault remains."""

from collections.abc import Callable, Iterator

from holy_queens.exercise.cases.board_variants import solved
from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import Case, of_kind
from holy_queens.exercise.checking.surveyor import Surveyor
from holy_queens.grader.calls.trial import Trial
from holy_queens.puzzle.rules import Rows, first_clash, squares_of, transposed, with_symbol

MOST_TRIES, MOST_STEPS = 200, 400_000  # for one counterexample
MOST_RESTARTS = 25  # in looking for the earlier calls that matter


def without_rows(rows: Rows) -> Iterator[Rows]:
    length = len(rows) // 2
    while length:
        for start in range(len(rows) - length, -1, -length):
            yield rows[:start] + rows[start + length :]
        length //= 2


def smaller_boards(rows: Rows) -> Iterator[Rows]:
    yield from without_rows(rows)
    yield from map(transposed, without_rows(transposed(rows)))
    if len(rows) > 1 and len(rows[0]) > 1:  # a diagonal survives if a row and a column go together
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


def shrink(
    trial: Trial,
    probe: Surveyor,
    attempt: Callable[[Case], Trial],
    shows: Callable[[Trial], object],
) -> Trial:
    last_step, tried = probe.steps_used + MOST_STEPS, set[Call]()
    while True:
        for call in smaller_calls(trial.call):
            if len(tried) >= MOST_TRIES or probe.steps_used >= last_step:
                return trial
            if call not in tried:
                tried.add(call)
                if shows(smaller := attempt(solved(call))):
                    trial = smaller
                    break
        else:
            return trial


def shrink_with_history(trial: Trial, probe: Surveyor) -> Trial | None:
    """Finds the fewest earlier calls that a fault needs. None if it does not come again."""

    def twice(case: Case) -> Trial:
        return probe.afresh(case, (case.call,))

    if (repeated := twice(trial.case)).fault:
        return shrink(repeated, probe, twice, of_kind(repeated))
    if not (best := probe.afresh(trial.case, trial.earlier)).fault:
        return None
    length, start = len(best.earlier) // 2, 0
    for _ in range(MOST_RESTARTS):
        if not length:
            break
        fewer = probe.afresh(best.case, best.earlier[:start] + best.earlier[start + length :])
        if fewer.fault:
            best, length, start = fewer, min(length, len(fewer.earlier) // 2), 0
        elif (start := start + length) >= len(best.earlier):
            length, start = length // 2, 0
    return best
