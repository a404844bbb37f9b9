"""Telling an answer that looks up the visible examples from one that works them out."""

from collections.abc import Sequence

from holy_queens.exercise.cases.board_variants import STEPS_TO_RECALL, variants_of
from holy_queens.exercise.checking.surveyor import Surveyor
from holy_queens.grader.calls.trial import AnyCase
from holy_queens.grader.results import Verdict


def is_hard_coded(probe: Surveyor, own: dict[str, Verdict]) -> bool:
    def fails(case: AnyCase) -> bool:
        return bool(case.fault_in(probe.attempt(case.call._replace(steps=STEPS_TO_RECALL))))

    def variants_in(verdict: Verdict) -> Sequence[AnyCase]:
        """Varies a cell's one example, if the answer passed that. The cell may try some itself."""
        first, *others = verdict.calls
        variants = variants_of(first)
        known = {case.call._replace(steps=STEPS_TO_RECALL) for case in variants}
        return variants if known.issuperset(others) else []

    groups = (variants_in(v) for v in own.values() if len(v.calls) > bool(v.message))
    return any(variants and all(map(fails, variants)) for variants in groups)
