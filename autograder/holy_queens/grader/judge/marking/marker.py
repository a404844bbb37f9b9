"""Marking one answer: each question on its own merits, and each mistake charged once."""

import contextlib
from collections.abc import Callable, Iterator

from holy_queens.grader.assignment import Examiner, Question
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.judge.cells import judge
from holy_queens.grader.judge.probe import Probe
from holy_queens.grader.judge.script import Script
from holy_queens.grader.judge.session import Session
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import split_cell
from holy_queens.grader.results import Assessment, Mistake, Verdict
from holy_queens.grader.sandbox.trial import Trial

from .charges import by_rules, credit_for, settle, weighed
from .edits import Code, defined_by
from .hard_coding import as_hard_coded, is_hard_coded
from .mending import Mend, Mender
from .readable import Readable
from .slips import told_with

STEP_LIMIT = 6_000_000  # for a call in a mended or lent run: far more than right answers take
OpenSession = Callable[[Answer, int], Session]


class Marker:
    def __init__(
        self, master: Master, script: Script, marking: Marking, open_session: OpenSession
    ) -> None:
        self.master, self.script, self.marking = master, script, marking
        self.assignment, self.open_session = master.assignment, open_session
        self.points = {check.name: check.points for check in master.checks}

    @contextlib.contextmanager
    def probing(self, version: Answer, examiner: Examiner) -> Iterator[Probe]:
        probe = Probe(self.open_session(version, 0), examiner.cases())
        try:
            yield probe
        finally:
            probe.session.stop()

    def mark(self, answer: Answer, verdicts: dict[str, Verdict], assessment: Assessment) -> None:
        """Adds the mistakes, the credit and any flags to the assessment."""
        if not any(verdict.message for verdict in verdicts.values()):
            return
        readable = Readable(answer, self.assignment, self.probing)
        self.assessment, self.readable = assessment, readable.version
        flags = list(assessment.flags)
        self.mends: dict[str, Mend] = {}  # by question
        self.mark_questions(readable, verdicts)
        if shared := self.shared_mends():
            assessment.mistakes, assessment.credit, assessment.flags = [], {}, flags
            self.mends = shared
            self.mark_questions(readable, verdicts)

    def shared_mends(self) -> dict[str, Mend]:
        """A mend in a shared helper, found for a later question, that also mends an earlier one."""
        return {
            earlier: mend
            for later, mend in self.mends.items()
            for earlier in self.assignment.question(later).builds_on
            if earlier in self.wrong
            and earlier not in self.mends
            and self.passes(without_substitutes(mend.version), self.assignment.question(earlier))
        }

    def passes(self, version: Answer, question: Question) -> bool:
        return not any(verdict.message for verdict in self.rejudge(version, question).values())

    def mark_questions(self, readable: Readable, verdicts: dict[str, Verdict]) -> None:
        self.version = self.readable  # it takes on each mend
        self.wrong, cleared = list[str](), []
        for name, checks in self.master.questions().items():
            own = {c.name: verdicts[c.name] for c in checks if c.name in verdicts}
            failed = {check: verdict for check, verdict in own.items() if verdict.message}
            if not failed:
                continue
            question, worth = self.assignment.question(name), sum(self.points[c] for c in own)
            mistakes = readable.mistakes(name, worth, self.marking)
            if name not in readable.unreadable:
                mistakes += self.mistakes_in(question, own, worth)
            if mistakes:
                self.wrong.append(name)
                self.charge(question, mistakes, failed, worth)
            else:
                cleared.append((question, failed, worth))
        for question, failed, worth in cleared:  # they fail only through another question
            self.charge(question, [], failed, worth)

    def charge(
        self, question: Question, mistakes: list[Mistake], failed: dict[str, Verdict], worth: float
    ) -> None:
        losses = {check: self.points[check] - (v.score or 0) for check, v in failed.items()}
        lost, found = sum(losses.values()), self.assessment.mistakes
        if not mistakes and found and self.marking.credit_back:
            found[0] = found[0]._replace(checks=(*found[0].checks, *failed))
        elif not mistakes:
            mistakes = [self.follows_from(question, failed)._replace(cost=lost)]
        if mistakes:
            mistakes = settle(mistakes, lost, worth, self.marking)
            mistakes[0] = mistakes[0]._replace(checks=mistakes[0].checks or tuple(failed))
            found += [mistake._replace(question=question.name) for mistake in mistakes]
        self.assessment.credit |= credit_for(losses, sum(mistake.cost for mistake in mistakes))

    def follows_from(self, question: Question, failed: dict[str, Verdict]) -> Mistake:
        if not self.assessment.mistakes:  # it passed on a second run, with nothing changed
            self.doubt(f"{question.name} fails on some runs and passes on others")
            return Mistake(
                f"{question.name}: it does not always work", [*failed.values()][0].message
            )
        first = self.assessment.mistakes[0].question
        fact = f"Your {question.name} is right once {first} is. Fix {first} first."
        return Mistake(f"{question.name}: waits for {first}", fact, is_own=False)

    def doubt(self, flag: str) -> None:
        self.assessment.flags.append(flag)

    def rejudge(self, version: Answer, question: Question) -> dict[str, Verdict]:
        session = self.open_session(version, STEP_LIMIT)
        try:
            return judge(self.script.of_question(question.name), session)
        finally:
            session.stop()

    def versions_for(self, question: Question) -> list[Answer]:
        """As mended so far, with a substitute for what it builds on, and as it was."""
        sources = [
            self.assignment.question(n).substitute for n in question.builds_on if n in self.wrong
        ]
        lent = [s._replace(origin="substitute") for source in sources for s in split_cell(source)]
        versions = [self.version] if self.version is not self.readable else []
        if lent:
            versions.append(self.readable.with_statements(self.readable.statements + lent))
        return [*versions, self.readable]

    def mistakes_in(
        self, question: Question, own: dict[str, Verdict], worth: float
    ) -> list[Mistake]:
        if not (examiner := question.examiner):
            versions = [v for v in self.versions_for(question) if v.as_handed_in]
            return self.as_the_cells_say(
                question, own, [self.rejudge(v, question) for v in versions]
            )
        tried = []
        for version in self.versions_for(question):
            verdicts = self.rejudge(version, question) if version.as_handed_in else own
            if not (trials := [verdict.trial for verdict in verdicts.values() if verdict.trial]):
                return self.as_the_cells_say(question, own, [verdicts])
            tried.append((version, trials))
        with contextlib.ExitStack() as stack:
            options = []
            for version, trials in tried:
                probe = stack.enter_context(self.probing(version, examiner))
                options.append((probe, [trial for trial in probe.survey if trial.fault] + trials))
                probe.session.stop()
            if is_hard_coded(examiner, options[-1][0], own):
                self.doubt(f"{question.name} passes only the visible examples, as hard-coding does")
                return [as_hard_coded(question, examiner, *options[-1], worth)]

            def merit(option: tuple[Probe, list[Trial]]) -> tuple[float, int]:
                probe = option[0]
                share = examiner.count_rules(probe).share if probe.survey else 0
                probe.session.stop()
                return share, sum(trial.kind not in ("error", "limit") for trial in probe.survey)

            # On a tie, the student's own version: its messages need no redacting.
            probe, failed = max(reversed(options), key=merit) if options[1:] else options[0]
            return self.examine(question, examiner, probe, failed, worth)

    def as_the_cells_say(
        self, question: Question, own: dict[str, Verdict], others: list[dict[str, Verdict]]
    ) -> list[Mistake]:
        """One mistake for each message of a cell that fails in every version."""
        mistakes: dict[str, Mistake] = {}
        for check in (check for check in self.master.checks if check.name in own):
            tried = [own[check.name], *(v[check.name] for v in others if check.name in v)]
            if all(verdict.message for verdict in tried):
                message, score = tried[0].message, max(verdict.score or 0 for verdict in tried)
                why = "That is what the checks that it fails are worth."
                first = mistakes.get(message, Mistake(check.title, message, question.hint, why=why))
                cost = first.cost + check.points - score
                mistakes[message] = first._replace(checks=(*first.checks, check.name), cost=cost)
        return list(mistakes.values())

    def examine(
        self,
        question: Question,
        examiner: Examiner,
        probe: Probe,
        failed: list[Trial],
        worth: float,
    ) -> list[Mistake]:
        mistakes = examiner.explain(failed, probe)
        if all(trial.kind == "unstarted" for trial in failed) and not any_passes(probe):
            return [
                mistakes[0]._replace(cost=worth, why="There is nothing to give credit for yet.")
            ]
        if not probe.survey:
            self.doubt(f"{question.name} could not be tried further, so it gets no credit back")
            self.assessment.is_certain = False
            return [mistakes[0]._replace(cost=worth)]
        is_explained = bool(mistakes[0].weight)
        if mend := self.mends.get(question.name) or self.mend(
            question, probe, failed, is_explained
        ):
            self.mends[question.name], self.version = mend, without_substitutes(mend.version)
            return self.as_slips(question, examiner, mistakes[0], mend, worth)
        mistakes = by_rules(mistakes, examiner.count_rules(probe), worth, self.marking)
        self.doubts_on(question, probe)
        return mistakes

    def doubts_on(self, question: Question, probe: Probe) -> None:
        """Where behaviour may hide work that a reader would give credit for."""
        stopped = sum(trial.kind in ("error", "limit") for trial in probe.survey)
        if stopped > len(probe.survey) / 2:
            self.doubt(f"{question.name} seldom runs to its end, so its code may deserve more")
        code, others = Code(probe.answer), self.assignment.others_than(question.name)
        reached = [
            {n for _, part in code.reached_from(name, others) for n in defined_by(part)}
            for name in (question.name, *(n for n in question.builds_on if n in self.wrong))
        ]
        if len(reached) > 1 and (shared := set.intersection(*reached) - {"__init__"}):
            self.doubt(f"one mistake in {min(shared)} may have been charged to two questions")

    def mend(
        self, question: Question, probe: Probe, failed: list[Trial], is_explained: bool
    ) -> Mend | None:
        def confirm(version: Answer) -> Verdict | None:
            probe.session.stop()  # there is one student's process at a time
            return next((v for v in self.rejudge(version, question).values() if v.message), None)

        probe.session.stop()
        mend = Mender(probe, self.assignment, question.name, confirm).mend(failed, is_explained)
        probe.session.stop()
        return mend

    def as_slips(
        self, question: Question, examiner: Examiner, first: Mistake, mend: Mend, worth: float
    ) -> list[Mistake]:
        """One mistake for each edit, unless one diagnosis covers them all and costs less."""
        each = self.marking.share_of("slip")
        if first.weight and self.marking.share_of(first.weight) < each * len(mend.slips):
            whole = told_with(question, first, mend.slips[0])
            whole = whole._replace(places=tuple(slip.place for slip in mend.slips))
            return [weighed(whole, first.weight, worth, self.marking)]
        mistakes = [told_with(question, first, mend.slips[0])]
        for slip in mend.slips[1:]:
            with self.probing(slip.before, examiner) as probe:
                failed = [trial for trial in probe.survey if trial.fault]
                bare = Mistake(f"{question.name}: another slip", "Some checks still fail.")
                later = examiner.explain(failed, probe)[0] if failed else bare
            later = later._replace(fact=f"Once the slip above is put right: {later.fact}")
            mistakes.append(told_with(question, later, slip))
        mistakes = [weighed(mistake, "slip", worth, self.marking) for mistake in mistakes]
        if len(mistakes) > 1:
            why = f"It is one of {len(mistakes)} slips, and the rest is right."
            return [mistake._replace(why=why) for mistake in mistakes]
        return mistakes


def without_substitutes(version: Answer) -> Answer:
    return version.with_statements([s for s in version.statements if not s.is_substitute])


def any_passes(probe: Probe) -> bool:
    return any(not trial.fault for trial in probe.survey)
