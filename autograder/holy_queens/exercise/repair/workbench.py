"""Running versions of one answer, to find its faults."""

from collections.abc import Callable, Iterable
from statistics import fmean

from holy_queens.exercise.checking.check_session import CheckSession
from holy_queens.exercise.checking.script import Script
from holy_queens.exercise.checking.surveyor import Surveyor
from holy_queens.exercise.checking.verdicts import judge, with_kernels
from holy_queens.grader.calls.trial import Trial
from holy_queens.grader.course.master import Master
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.repair.probe import LONGEST_CALL, SAMPLE, evenly
from holy_queens.grader.results import Verdict

from .questions import Examiner, Question, question_named

STEP_LIMIT = 6_000_000  # for a call in an edited version: far more than right answers take
JudgeInKernel = Callable[[Answer], dict[str, Verdict]]


class Workbench:
    def __init__(
        self,
        master: Master,
        script: Script,
        open_session: Callable[[Answer, int], CheckSession],
        judge_in_kernel: JudgeInKernel,
    ) -> None:
        self.judge_in_kernel = judge_in_kernel
        self.master, self.script, self.open_session = master, script, open_session
        self.probes: dict[object, Surveyor] = {}

    def probe(self, version: Answer, examiner: Examiner) -> Surveyor:
        """Gives the same one for the same version, so that each is surveyed once."""
        key = (examiner, *(statement.source for statement in version.statements))
        if key not in self.probes:
            self.probes[key] = Surveyor(self.open_session(version, 0), examiner.cases())
        return self.probes[key]

    def sample(self, version: Answer, examiner: Examiner) -> list[Trial]:
        """Gives trials of a few small cases, with only what the calls gave."""
        cases = sorted(examiner.cases(), key=lambda case: case.call.usual_steps)
        cases = evenly(cases[: len(cases) * 2 // 3], SAMPLE)
        probe = self.probe(version, examiner)
        [trials] = probe.traced_trials(version, [], cases, [LONGEST_CALL] * len(cases))
        probe.session.stop()
        return [t._replace(outcome=t.outcome._replace(steps_left=0, lines=())) for t in trials]

    def distance(self, version: Answer, examiner: Examiner) -> float:
        return fmean(map(examiner.distance, self.sample(version, examiner)))

    def with_substitutes(self, version: Answer, questions: Iterable[str]) -> Answer:
        sources = [question_named(name).substitute for name in questions]
        added = [s._replace(origin="substitute") for text in sources for s in split_cell(text)]
        if not added:
            return version
        own = version.as_handed_in or version
        return version._replace(statements=version.statements + added, as_handed_in=own)

    def rejudge(self, version: Answer, question: Question) -> dict[str, Verdict]:
        script, checks = (
            self.script.of_question(question.name),
            self.master.questions()[question.name],
        )
        verdicts = judge(script, self.open_session(version, STEP_LIMIT))
        own = [check.name for check in checks if check.is_in_kernel]
        if own and not any(verdict.trial for verdict in verdicts.values()):
            kernels = {n: v for n, v in self.judge_in_kernel(version).items() if n in own}
            verdicts = with_kernels(verdicts, kernels)
        return verdicts
