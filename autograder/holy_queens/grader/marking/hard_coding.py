"""Telling an answer that looks up the visible examples from one that works them out."""

from holy_queens.grader.assignment import Examiner
from holy_queens.grader.results import Verdict
from holy_queens.grader.sandbox.trial import AnyCase

from .probe import Probe

STEPS_TO_RECALL = 20_000  # code that works for longer on a case is not looking it up


def is_hard_coded(examiner: Examiner, probe: Probe, own: dict[str, Verdict]) -> bool:
    def fails(case: AnyCase) -> bool:
        return bool(case.fault_in(probe.attempt(case.call._replace(steps=STEPS_TO_RECALL))))

    passed = [v.calls[0] for v in own.values() if not v.message and len(v.calls) == 1]
    groups = filter(None, map(examiner.disguises, passed))
    return any(all(map(fails, disguises)) for disguises in groups)
