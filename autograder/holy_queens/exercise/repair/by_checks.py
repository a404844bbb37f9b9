"""Finding the faults in a student's class, with each method judged on its own merits."""

import ast
from functools import cached_property

from holy_queens.exercise.diagnosis.explain import diagnose, explain
from holy_queens.exercise.diagnosis.ideas import effort_in
from holy_queens.grader.calls.trial import Trial
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.charging import as_the_cells_say
from holy_queens.grader.repair.code import Code, names_defined_in
from holy_queens.grader.repair.findings import Account, Finding
from holy_queens.grader.repair.hints import REASONS
from holy_queens.grader.repair.pricing import Price, cheapest, may_be_a_slip
from holy_queens.grader.results import Doubt, Mistake, Verdict

from .finder import Finder
from .hard_coding import is_hard_coded
from .parsable import Parsable
from .questions import Examiner, Question, others_than, question_named
from .telling import Teller
from .workbench import Workbench


class CheckFaultFinder:
    """The `FaultFinder` for one version of a student's class."""

    def __init__(
        self, bench: Workbench, marking: Marking, answer: Answer, verdicts: dict[str, Verdict]
    ) -> None:
        self.bench, self.marking, self.verdicts = bench, marking, verdicts
        self.master, self.answer = bench.master, answer
        self.mended: Answer | None = None  # with each mend so far
        self.unmended: set[str] = set()  # the questions that it still gets wrong
        self.attempted: set[str] = set()  # those with real work, which right code may replace
        self.first_at_fault = ""  # the first question with a mistake of its own
        self.doubts: list[Doubt] = []

    @cached_property
    def parsable(self) -> Parsable:
        return Parsable(self.answer, self.bench)

    def doubt(self, question: str, text: str) -> None:
        self.doubts.append(Doubt(question, text))

    def cause_of(self, question: str) -> str:
        return self.first_at_fault

    def mistakes_in(self, question: str, worth: float) -> list[Mistake]:
        checks = self.master.columns()[question]
        own = {name: self.verdicts[name] for name in checks if name in self.verdicts}
        mistakes = self.find(question_named(question), own, worth)
        if mistakes and not self.first_at_fault:
            self.first_at_fault = question
        return mistakes

    def find(self, question: Question, own: dict[str, Verdict], worth: float) -> list[Mistake]:
        name = question.name
        syntax = tuple(Finding("slip", (slip,)) for slip in self.parsable.slips.get(name, []))
        if name in self.parsable.unreadable:
            self.unmended.add(name)
            self.doubt(name, f"{name} has a syntax error that no small edit fixes")
            return [self.parsable.as_mistake(name, worth)]
        if syntax and not self.marking.credit_back:
            self.doubt(name, f"a syntax error in {name} fails every check")
        tried = []
        for version in self.versions_for(question):
            verdicts = self.bench.rejudge(version, question) if version.as_handed_in else own
            trials = [verdict.trial for verdict in verdicts.values() if verdict.trial]
            if not (trials and question.examiner):
                price = cheapest([Account(syntax)], worth, self.marking)
                told = self.told(question, price, version, worth)
                failed = as_the_cells_say(self.master, failing_in_both(own, verdicts))
                for other in sorted(self.attempted) if failed else []:
                    is_used = other in self.bench.script.names_of.get(name, ())
                    if is_used and not question_named(other).substitute:
                        self.doubt(name, f"a mistake in {other} may have cost points in {name} too")
                return told + failed
            tried.append((version, trials))
        assert question.examiner
        return self.examine(question, question.examiner, tried, syntax, own, worth)

    def versions_for(self, question: Question) -> list[Answer]:
        """Gives it with right code for what it builds on, and as it was: it may rely on a fault."""
        needed = question.builds_on if question.examiner else sorted(self.attempted)
        best = self.bench.with_substitutes(
            self.mended or self.parsable.version, self.unmended.intersection(needed)
        )
        return [best] if best is self.parsable.version else [best, self.parsable.version]

    def examine(
        self,
        question: Question,
        examiner: Examiner,
        tried: list[tuple[Answer, list[Trial]]],
        syntax: tuple[Finding, ...],
        own: dict[str, Verdict],
        worth: float,
    ) -> list[Mistake]:
        name = question.name
        version, failed = tried[-1] if self.relies_on_a_fault(tried, examiner) else tried[0]
        self.unmended.add(name)
        if is_hard_coded(self.bench.probe(tried[-1][0], examiner), own):
            self.doubt(name, f"{name} passes only the visible examples, as hard-coding does")
            return [self.as_hard_coded(name, examiner, version, failed)._replace(cost=worth)]
        finder = Finder(self.bench, question, examiner, version)
        found, holds_the_idea = finder.find(failed), effort_in(name, finder.code) == "whole"
        price = cheapest([after_syntax(syntax, a) for a in found.accounts], worth, self.marking)
        if may_be_a_slip(price, found.is_cut_short, worth, self.marking, holds_the_idea):
            self.doubt(name, f"some of what {name} is charged for may be a slip that was not found")
        if found.mended is not version:
            self.mended = found.mended.without_substitutes()
        if found.is_right:
            self.unmended.remove(name)
            self.doubt_shared_code(question, version, found.mended)
        else:
            self.doubts_on(question, price, version, failed)
            self.attempted |= {name} if price.account.is_real_work else set()
        return self.told(question, price, version, worth)

    def relies_on_a_fault(
        self, tried: list[tuple[Answer, list[Trial]]], examiner: Examiner
    ) -> bool:
        """True if it fails far less often with another question's fault than without."""
        if len(tried) == 1 or any(trial.kind in ("limit", "unstarted") for trial in tried[1][1]):
            return False
        mended, own = (self.bench.probe(version, examiner).survey for version, _ in tried)
        return bool(own) and 2 * sum(map(examiner.distance, own)) < sum(
            map(examiner.distance, mended)
        )

    def told(self, question: Question, price: Price, start: Answer, worth: float) -> list[Mistake]:
        alone = {
            weight: cheapest([Account((Finding(weight),))], worth, self.marking).total
            for weight in REASONS
        }
        return Teller(self.bench, question, start).mistakes(price, alone)

    def as_hard_coded(
        self, name: str, examiner: Examiner, version: Answer, failed: list[Trial]
    ) -> Mistake:
        probe = self.bench.probe(version, examiner)
        pattern = diagnose(probe.survey + failed, probe, []).patterns[0]
        return explain(pattern, probe)._replace(
            label=f"{name}: only the visible examples work",
            hint="Your code has to work the answer out, for any input.",
        )

    def doubts_on(
        self, question: Question, price: Price, version: Answer, failed: list[Trial]
    ) -> None:
        """Tells a person where behaviour may hide work that a reader would give credit for."""
        name, remainder = question.name, price.account.remainder
        if limits := [trial.outcome.detail for trial in failed if trial.kind == "limit"]:
            self.doubt(name, f"{name} {limits[0]}")
        if price.is_weak and remainder and remainder.seldom_ends:
            self.doubt(name, f"{name} seldom runs to its end, so its code may deserve more")
        elif price.is_weak:
            self.doubt(
                name, f"no small edit or known mistake explains {name}, so its score is an estimate"
            )
        self.doubt_shared_code(question, version)

    def doubt_shared_code(
        self, question: Question, version: Answer, mended: Answer | None = None
    ) -> None:
        """Tells of a helper that an unmended question uses too. Of a mend, only what it edits."""
        name, code, others = question.name, Code(version), others_than(question.name)
        reached = [
            names_defined_in(code.reached_by((other,), others))
            for other in (name, *(n for n in question.builds_on if n in self.unmended))
        ]
        if mended:
            kept = {ast.dump(part.tree) for part in Code(mended).parts}
            reached[0] = names_defined_in([p for p in code.parts if ast.dump(p.tree) not in kept])
        if len(reached) > 1 and (shared := set.intersection(*reached) - {"__init__"}):
            self.doubt(name, f"one mistake in {min(shared)} may have been charged to two questions")


def failing_in_both(own: dict[str, Verdict], again: dict[str, Verdict]) -> dict[str, Verdict]:
    """Gives the verdicts that fail again in a mended version, each with the higher score."""
    pairs = {name: (verdict, again.get(name, verdict)) for name, verdict in own.items()}
    return {
        name: first._replace(score=max(first.score or 0, second.score or 0))
        for name, (first, second) in pairs.items()
        if second.message
    }


def after_syntax(syntax: tuple[Finding, ...], account: Account) -> Account:
    """To edit a line that Python could not read mends the same slip: we may have misread it."""

    def lines_of(finding: Finding) -> set[int]:
        return {place.line for slip in finding.slips for place in slip.places}

    joined, others = list(syntax), []
    for finding in account.findings:
        same = [i for i, f in enumerate(joined) if lines_of(f) & lines_of(finding)]
        if same and finding.weight == "slip":
            joined[same[0]] = Finding("slip", joined[same[0]].slips + finding.slips)
        else:
            others.append(finding)
    return account._replace(findings=(*joined, *others))
