"""Trying further cases on an answer. All budgets are in steps, so every machine sees the same."""

from collections.abc import Sequence
from functools import cached_property

from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.results import Place
from holy_queens.grader.sandbox.counting import seconds_for
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.outcome import Outcome, past_limit
from holy_queens.grader.sandbox.process import StudentError
from holy_queens.grader.sandbox.trial import AnyCall, AnyCase, Trial
from holy_queens.grader.sandbox.watchdog import OPTIONAL_SHARE, Allowance

from .session import UNLIMITED, Session

STEPS_TO_LOOP = 30_000  # by which an endless call on a small case is in its loop
STEPS_IF_SLOW = 1_000_000  # steps that tell slow code from code that never ends
MOST_RUNAWAYS, STEPS_IF_ENDLESS = 3, 3000  # after so many in a survey, each call gets so many steps
CASES_IN_A_BATCH = 40
NO_END = past_limit("endless")


class Probe:
    def __init__(self, session: Session, cases: Sequence[AnyCase]) -> None:
        self.session, self.cases = session, cases
        self.answer: Answer = session.loader.answer
        self.speed = "usual"  # or, once a call has outlasted its usual_steps, "slow" or "endless"
        self.steps_used = 0
        self.backstop = Allowance(seconds_for(0), session.full.wait * OPTIONAL_SHARE)

    def steps_for(self, call: AnyCall) -> int:
        return max(call.steps, call.usual_steps, STEPS_IF_SLOW if self.speed == "slow" else 0)

    def attempt(self, call: AnyCall) -> Outcome:
        """Within the call's own steps, and keeping what it prints."""
        session = self.session
        session.allow(UNLIMITED, self.backstop)
        try:
            outcome = session.attempt(session.number_of(self.answer.name), call)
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
            self.send("attempt_each", [call._replace(steps=STEPS_IF_SLOW) for call in earlier])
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
            earlier = tuple(self.session.history) if self.session.running else ()
            if not (outcomes := self.send("attempt_each", calls)):
                return []
            for i, (case, outcome) in enumerate(zip(batch, outcomes)):
                trials.append(self.as_trial(case, outcome)._replace(earlier=(*earlier, *calls[:i])))
        return trials

    def traced(self, version: Answer, calls: Sequence[AnyCall]) -> list[Outcome]:
        """With the essential statements of that version in place of the answer's own."""
        statements = [(s.source, s.line) for s in version.statements if version.is_essential(s)]
        return self.send("trace_each", calls, version.name, statements)

    def in_its_loop(self, call: AnyCall) -> Outcome:
        outcomes = self.traced(self.answer, [call._replace(steps=STEPS_TO_LOOP)])
        self.session.stop()
        return outcomes[0] if outcomes and outcomes[0].kind == "unfinished" else NO_END

    def place_of(self, outcome: Outcome) -> Place | None:
        return self.answer.place_of(outcome.line, outcome.code)

    @property
    def has_substitute(self) -> bool:
        return any(statement.is_substitute for statement in self.answer.statements)

    def send(self, request: str, calls: Sequence[AnyCall], *before: object) -> list[Outcome]:
        session = self.session
        session.allow(UNLIMITED, self.backstop)
        steps = sum(call.steps for call in calls)
        backstop = self.backstop._replace(cpu=min(seconds_for(steps), session.full.cpu))
        try:
            before = before or (session.number_of(self.answer.name),)
            sent = session.process.ask(backstop, request, *before, calls)
            outcomes = [session.process.as_outcome(*pair) for pair in zip(sent, calls)]
        except (LimitHit, StudentError, TypeError):
            outcomes = []
        session.history += calls[: len(outcomes)]
        self.steps_used += sum(c.steps - o.steps_left for c, o in zip(calls, outcomes))
        return [session.fit_to_show(outcome) for outcome in outcomes]
