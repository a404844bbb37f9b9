"""Looking for the small edits that make a question pass every check."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.judge.probe import Probe
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.results import Verdict
from holy_queens.grader.sandbox.trial import AnyCase, Trial

from .edits import Code
from .slips import Slip, find_slip

# Budgets for one question. An edit takes about a millisecond, and so do 1,000 traced steps.
MOST_EDITS, MOST_STEPS, MOST_CONFIRMATIONS = 900, 400_000, 3
EDITS_IF_EXPLAINED = 300  # when behaviour already explains every failure
LONGEST_CALL = 30_000  # steps; a case that needs more is left to the full checks
USUAL_LENGTH = 5000  # characters; an edit of longer code counts as several
MOST_SLIPS = 3
MOST_CRASHES = 2
SAMPLE = 14  # cases that fail, and as many that pass, on which an edit is tried


class Mend(NamedTuple):
    version: Answer
    slips: list[Slip]


def spread(cases: list[AnyCase]) -> list[AnyCase]:
    """A few of the cheapest, and the others evenly from the cheaper two thirds."""
    cases = sorted(cases, key=lambda case: case.call.usual_steps)
    rest = cases[4 : max(SAMPLE, len(cases) * 2 // 3)]
    return cases[:4] + rest[:: max(1, -(-len(rest) // (SAMPLE - 4)))]


def with_override(version: Answer, index: int, override: str) -> Answer | None:
    if not override:
        return None
    statements = list(version.statements)
    statements.insert(index + 1, statements[index]._replace(source=override, line=1))
    return version._replace(statements=statements)


class Mender:
    def __init__(
        self,
        probe: Probe,
        assignment: Assignment,
        question: str,
        confirm: Callable[[Answer], Verdict | None],
    ) -> None:
        """`confirm` runs every check of the question, and gives the first that fails."""
        self.probe, self.confirm = probe, confirm
        self.assignment, self.question = assignment, question
        self.edits = self.confirmations = self.crashes = 0
        self.last_step = probe.steps_used + MOST_STEPS
        self.failing: list[AnyCase] = []
        self.passing: list[AnyCase] = []

    def mend(self, failed: list[Trial], is_explained: bool) -> Mend | None:
        self.edits = MOST_EDITS - EDITS_IF_EXPLAINED if is_explained else 0
        self.failing = spread([trial.case for trial in failed if not trial.call.steps])
        self.passing = spread(
            [trial.case for trial in self.probe.survey if not (trial.fault or trial.call.steps)]
        )
        mend = Mend(self.probe.answer, [])
        while self.failing and len(mend.slips) < MOST_SLIPS:
            if not (better := self.best_edit(mend)):
                return None
            mend, left = better
            if not left:
                return mend
            self.passing += [case for case in self.failing if case not in left]
            self.failing = left
        return None

    def best_edit(self, mend: Mend) -> tuple[Mend, list[AnyCase]] | None:
        """One that finishes, or else the one that helps most; with the cases that still fail."""
        best, seen = None, set[tuple[int, str]]()
        effort = 1 + sum(len(s.source) for s in mend.version.statements) // USUAL_LENGTH
        code = Code(mend.version, self.assignment.helpers)
        for index, edit in code.edits(self.question, self.assignment.others_than(self.question)):
            if self.is_spent():
                break
            original = mend.version.statements[index].source
            if (source := edit.applied_to(original)) == original or (index, source) in seen:
                continue
            seen.add((index, source))
            self.edits += effort
            version = mend.version.with_source(index, source)
            quick = with_override(mend.version, index, code.override(index, edit)) or version
            left = self.still_failing(quick, len(best[1]) if best else len(self.failing))
            if left == []:
                left = self.fails_in_full(version)
            if left is not None:
                slip = find_slip(edit.kind, mend.version, index, source)
                best = Mend(version, [*mend.slips, slip]), left
                if not left:
                    break
        return best

    def is_spent(self) -> bool:
        return (
            self.edits >= MOST_EDITS
            or self.probe.steps_used >= self.last_step
            or self.confirmations >= MOST_CONFIRMATIONS
            or self.crashes >= MOST_CRASHES
        )

    def still_failing(self, version: Answer, to_beat: int) -> list[AnyCase] | None:
        """None as soon as the edit breaks a case, or cannot leave fewer than `to_beat`."""
        if self.failures(version, self.failing[:1]):
            return None
        left: list[AnyCase] = []
        for start, end in ((0, 2), (2, 6), (6, None)):
            if broken := self.failures(version, self.passing[start:end]):
                self.passing.remove(broken[0])
                self.passing.insert(0, broken[0])  # it will catch the next such edit sooner
                return None
            left += self.failures(version, self.failing[1:][start:end])
            if len(left) >= to_beat or len(left) > 0.75 * len(self.failing):
                return None
        return left

    def failures(self, version: Answer, cases: Sequence[AnyCase]) -> list[AnyCase]:
        if not cases:
            return []
        slowness = 20 if self.probe.speed == "slow" else 1
        steps = [slowness * min(case.call.usual_steps, LONGEST_CALL) for case in cases]
        calls = [case.call._replace(steps=limit) for case, limit in zip(cases, steps)]
        if not (outcomes := self.probe.traced(version, calls)):
            self.crashes += 1
            return list(cases)
        failed = [case for case, outcome in zip(cases, outcomes) if case.fault_in(outcome)]
        last = len(outcomes) - 1
        if outcomes[last].kind != "unfinished":
            return failed
        if cases[last].call.usual_steps > steps[last] and cases[last] is not self.failing[0]:
            return failed  # it may only be a long case
        return failed + list(cases[last:])

    def fails_in_full(self, version: Answer) -> list[AnyCase] | None:
        """Nothing if every check passes. Else the failing case, if a next edit may mend it."""
        self.confirmations += 1
        if not (verdict := self.confirm(version)):
            return []
        if not verdict.trial:
            return None
        case = verdict.trial.case
        if case.call.steps or case in self.failing or case in self.passing:
            return None  # no quick trial tells one edit from another on this case
        if self.failures(self.probe.answer, [case]):  # as it did before any edit
            self.failing.insert(1, case)
            return [case]
        self.passing.insert(0, case)
        return None
