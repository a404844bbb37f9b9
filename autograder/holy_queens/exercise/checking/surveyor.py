"""Trying further boards on a wrong answer, to find the patterns in its failures."""

from collections.abc import Sequence
from functools import cached_property

from holy_queens.grader.calls.outcome import Outcome
from holy_queens.grader.calls.trial import AnyCall, AnyCase, Trial
from holy_queens.grader.kernel.process import StudentError
from holy_queens.grader.repair.probe import NO_END, Probe
from holy_queens.grader.repair.session import UNLIMITED
from holy_queens.grader.results import Place
from holy_queens.grader.sandbox.limits import LimitHit

from .check_session import CheckSession

STEPS_TO_LOOP = 30_000  # by which an endless call on a small case is in its loop
STEPS_IF_SLOW = 1_000_000  # steps that tell slow code from code that never ends
MOST_RUNAWAYS, STEPS_IF_ENDLESS = 3, 3000  # after so many in a survey, each call gets so many steps
CASES_IN_A_BATCH = 40


class Surveyor(Probe):
    session: CheckSession

    def __init__(self, session: CheckSession, cases: Sequence[AnyCase]) -> None:
        super().__init__(session)
        self.cases = cases
        self.speed = "usual"  # or, once a call has outlasted its usual_steps, "slow" or "endless"

    def steps_for(self, call: AnyCall) -> int:
        return max(call.steps, call.usual_steps, STEPS_IF_SLOW if self.speed == "slow" else 0)

    def attempt(self, call: AnyCall) -> Outcome:
        """Makes the call within its own steps, and keeps what it prints."""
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
        """Tries the case in a new process, as after a restart of the student's kernel."""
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

    def in_its_loop(self, call: AnyCall) -> Outcome:
        """Gives the outcome of an endless call, with the line of the loop in which it stays."""
        [outcomes] = self.traced(self.answer, [], [call._replace(steps=STEPS_TO_LOOP)])
        self.session.stop()
        return outcomes[0] if outcomes and outcomes[0].kind == "unfinished" else NO_END

    def place_of(self, outcome: Outcome) -> Place | None:
        return self.answer.place_of(outcome.line, outcome.code)

    def attempt_each(self, calls: list[AnyCall]) -> list[Outcome]:
        sent = self.send(sum(call.steps for call in calls), "attempt_each", self.answer.name, calls)
        outcomes = self.received(sent, calls)
        self.session.history += calls[: len(outcomes)]
        return [self.session.fit_to_show(outcome) for outcome in outcomes]
