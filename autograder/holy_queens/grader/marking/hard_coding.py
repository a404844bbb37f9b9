"""Telling an answer that looks up the visible examples from one that works them out."""

from holy_queens.grader.assignment import Examiner
from holy_queens.grader.results import Verdict
from holy_queens.grader.sandbox.steps import STEPS_TO_RECALL
from holy_queens.grader.sandbox.trial import AnyCase

from .probe import Probe


def is_hard_coded(examiner: Examiner, probe: Probe, own: dict[str, Verdict]) -> bool:
    def fails(case: AnyCase) -> bool:
        return bool(case.fault_in(probe.attempt(case.call._replace(steps=STEPS_TO_RECALL))))

    passed = [v.calls[0] for v in own.values() if len(v.calls) > bool(v.message)]
    groups = filter(None, map(examiner.variants, passed))
    return any(all(map(fails, variants)) for variants in groups)
