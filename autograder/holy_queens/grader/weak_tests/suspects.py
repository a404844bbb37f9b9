"""Answers that pass a question's tests, and the inputs on which they differ from the model's."""

from typing import NamedTuple

from holy_queens.grader.calls.asserting import Asserting
from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.assert_cases import PASSED
from holy_queens.grader.repair.probe import NO_END, Probe

MOST_STEPS = 400_000  # after which a call is taken never to end
ROOM = 10  # times the steps of a mend, since an answer that is only slow is not wrong


class Suspect(NamedTuple):
    name: str  # a student's id, or words for a slip in the model answer
    differences: dict[int, str]  # what it does with each example that it fails, by their numbers


def tried(
    probe: Probe, answer: Answer, calls: list[Asserting], most_failures: int
) -> list[Outcome]:
    limited = [call._replace(steps=ROOM * call.usual_steps) for call in calls]
    return probe.outcomes("try_asserts", answer, limited, most_failures)


def passes_all(probe: Probe, answer: Answer, calls: list[Asserting]) -> bool:
    return [outcome.value for outcome in tried(probe, answer, calls, 1)] == [PASSED] * len(calls)


def fails_any(probe: Probe, answer: Answer, calls: list[Asserting]) -> bool:
    """To take many steps is not to fail, since the real tests count none."""
    outcomes = tried(probe, answer, calls, len(calls))
    return any(o.value != PASSED and o.kind != "unfinished" for o in outcomes)


def differences_of(probe: Probe, answer: Answer, calls: list[Asserting]) -> dict[int, str]:
    outcomes = tried(probe, answer, calls, len(calls))
    if not probe.session.is_running:  # some call has ended its process
        outcomes = []
        for call in calls:
            outcomes += tried(probe, answer, [call], 1) or [NO_END]
            if not probe.session.is_running:
                break
    # If the smallest input that ran out of steps does end, the answer is only slow.
    if unfinished := [i for i, outcome in enumerate(outcomes) if outcome.kind == "unfinished"]:
        patient = calls[unfinished[0]]._replace(usual_steps=MOST_STEPS // ROOM)
        if any(outcome.kind != "unfinished" for outcome in tried(probe, answer, [patient], 1)):
            outcomes = [o._replace(value=PASSED) if o.kind == "unfinished" else o for o in outcomes]
    return {i: what_came_of(o) for i, o in enumerate(outcomes) if o.value != PASSED}


def what_came_of(outcome: Outcome) -> str:
    """Completes "their code gives ..."."""
    if outcome.kind == "value":
        return outcome.detail or "another result"
    return outcome.cause if outcome.kind in ("error", "unstarted") else "no result in time"
