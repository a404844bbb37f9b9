"""Trying further cases on an answer. All budgets are in steps, so every machine sees the same."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from holy_queens.grader.calls.counting import seconds_for
from holy_queens.grader.calls.outcome import Outcome, past_limit
from holy_queens.grader.calls.trial import AnyCall, AnyCase, Trial
from holy_queens.grader.kernel.process import StudentError
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.results import Place
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.watchdog import OPTIONAL_SHARE, Allowance

from .session import UNLIMITED, Session

LONGEST_CALL = 8000  # steps for a call in a sample, unless it is known to need more
SAMPLE = 12  # cases
T = TypeVar("T")

STEPS_TO_LOOP = 30_000  # by which an endless call on a small case is in its loop
STEPS_IF_SLOW = 1_000_000  # steps that tell slow code from code that never ends
MOST_RUNAWAYS, STEPS_IF_ENDLESS = 3, 3000  # after so many in a survey, each call gets so many steps
CASES_IN_A_BATCH = 40
COST_WITH_A_SUBSTITUTE = 3  # of a step, since those of the substitute are not counted
NO_END = past_limit("endless")


class Variant(NamedTuple):
    """A statement that takes the place of a slice of an answer's."""

    start: int
    end: int
    source: str
    line: int


class Probe:
    def __init__(self, session: Session, cases: Sequence[AnyCase]) -> None:
        self.session, self.cases = session, cases
        self.answer: Answer = session.loader.answer
        self.speed = "usual"  # or, once a call has outlasted its usual_steps, "slow" or "endless"
        self.steps_used = 0
        self.step_cost = COST_WITH_A_SUBSTITUTE if self.answer.has_substitute else 1
        self.taken: dict[AnyCall, int] = {}  # the steps of each call that ended in the survey
        self.backstop = Allowance(seconds_for(0), session.full.wait * OPTIONAL_SHARE)

    def steps_for(self, call: AnyCall) -> int:
        return max(call.steps, call.usual_steps, STEPS_IF_SLOW if self.speed == "slow" else 0)

    def attempt(self, call: AnyCall) -> Outcome:
        """Within the call's own steps, and keeping what it prints."""
        session = self.session
        session.allow(UNLIMITED, self.backstop)
        try:
            outcome = session.attempt(call)
        except (LimitHit, StudentError):
            outcome = Outcome("unfinished")
        self.steps_used += call.steps - outcome.steps_left
        return outcome

    def trial(self, case: AnyCase) -> Trial:
        outcome = self.attempt(case.call._replace(steps=self.steps_for(case.call)))
        return self.as_trial(case, outcome)

    def as_trial(self, case: AnyCase, outcome: Outcome) -> Trial:
        if outcome.kind == "unfinished" and not case.call.steps:
            if self.speed == "usual":
                outcome = self.attempt(case.call._replace(steps=STEPS_IF_SLOW))
                self.speed = "endless" if outcome.kind == "unfinished" else "slow"
            if outcome.kind == "unfinished":
                outcome = NO_END
        return Trial(case, outcome, case.fault_in(outcome))

    def afresh(self, case: AnyCase, earlier: tuple[AnyCall, ...] = ()) -> Trial:
        self.session.stop()
        if earlier:
            self.attempt_each([call._replace(steps=STEPS_IF_SLOW) for call in earlier])
        return self.trial(case)._replace(earlier=earlier)

    @cached_property
    def survey(self) -> list[Trial]:
        """A trial of every case, or none at all: a pattern in part of them could mislead."""
        self.session.stop()
        trials: list[Trial] = []
        while waiting := self.cases[len(trials) :]:
            batch = waiting[:CASES_IN_A_BATCH]
            calls = [case.call._replace(steps=self.steps_for(case.call)) for case in batch]
            if sum(trial.kind == "limit" for trial in trials) >= MOST_RUNAWAYS:
                self.speed = "endless"
                calls = [call._replace(steps=STEPS_IF_ENDLESS) for call in calls]
            earlier = tuple(self.session.history) if self.session.is_running else ()
            if not (outcomes := self.attempt_each(calls)):
                return []
            for i, (case, outcome) in enumerate(zip(batch, outcomes)):
                trials.append(self.as_trial(case, outcome)._replace(earlier=(*earlier, *calls[:i])))
                if outcome.kind not in ("unfinished", "limit"):
                    self.taken[case.call] = calls[i].steps - outcome.steps_left
        return trials

    def traced(
        self, version: Answer, variants: list[Variant], calls: list[AnyCall]
    ) -> list[list[Outcome]]:
        """For each variant of that version, or for the version itself. A list may end early."""
        statements = [
            (s.source, s.line) if version.is_essential(s) else None for s in version.statements
        ]
        steps = sum(call.steps for call in calls) * (len(variants) or 1)
        sent = self.send(steps, "trace_each", version.name, statements, variants, calls)
        results = [self.received(outcomes, calls) for outcomes in sent]
        return results or [[]] * (len(variants) or 1)

    def traced_trials(
        self, version: Answer, variants: list[Variant], cases: list[AnyCase], steps: list[int]
    ) -> list[list[Trial]]:
        """A case that is not reached counts as one that never ends."""
        calls = [case.call._replace(steps=limit) for case, limit in zip(cases, steps)]
        results = []
        for outcomes in self.traced(version, variants, calls):
            ended = [
                NO_END._replace(lines=o.lines) if o.kind == "unfinished" else o for o in outcomes
            ]
            ended += [NO_END] * (len(cases) - len(ended))
            results.append([Trial(c, o, c.fault_in(o)) for c, o in zip(cases, ended)])
        return results

    def in_its_loop(self, call: AnyCall) -> Outcome:
        [outcomes] = self.traced(self.answer, [], [call._replace(steps=STEPS_TO_LOOP)])
        self.session.stop()
        return outcomes[0] if outcomes and outcomes[0].kind == "unfinished" else NO_END

    def place_of(self, outcome: Outcome) -> Place | None:
        return self.answer.place_of(outcome.line, outcome.code)

    @property
    def has_substitute(self) -> bool:
        return self.answer.has_substitute

    def attempt_each(self, calls: list[AnyCall]) -> list[Outcome]:
        sent = self.send(sum(call.steps for call in calls), "attempt_each", self.answer.name, calls)
        outcomes = self.received(sent, calls)
        self.session.history += calls[: len(outcomes)]
        return [self.session.fit_to_show(outcome) for outcome in outcomes]

    def send(self, steps: int, request: str, *arguments: object) -> list[Any]:
        session = self.session
        session.allow(UNLIMITED, self.backstop)
        backstop = self.backstop._replace(cpu=min(seconds_for(steps), session.full.cpu))
        try:
            return list(session.process.ask(backstop, request, *arguments))
        except (LimitHit, StudentError, TypeError):
            return []

    def received(self, sent: Any, calls: list[AnyCall]) -> list[Outcome]:
        try:
            outcomes = [self.session.process.as_outcome(*pair) for pair in zip(sent, calls)]
        except (LimitHit, TypeError):
            return []
        self.steps_used += self.step_cost * sum(
            c.steps - o.steps_left for c, o in zip(calls, outcomes)
        )
        return outcomes


def evenly(items: Sequence[T], count: int) -> list[T]:
    places = {i * len(items) // count for i in range(count)} if items else set()
    return [items[i] for i in sorted(places)]
