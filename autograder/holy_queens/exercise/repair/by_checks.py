"""Marking one answer: each question on its own merits, and each mistake charged once."""

from typing import NamedTuple

from holy_queens.grader.assignment import Examiner, Question
from holy_queens.grader.calls.trial import Trial
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.charging import BY_THE_CHECKS, as_the_cells_say
from holy_queens.grader.repair.code import Code, names_defined_in
from holy_queens.grader.repair.findings import Account, Finding
from holy_queens.grader.repair.hints import REASONS
from holy_queens.grader.repair.pricing import Price, cheapest, credit_for, may_be_a_slip, within
from holy_queens.grader.results import Doubt, Mistake, Verdict

from .finder import Finder
from .hard_coding import is_hard_coded
from .parsable import Readable
from .telling import Teller
from .workbench import Workbench


class Marks(NamedTuple):
    mistakes: list[Mistake]
    credit: dict[str, float]  # by check
    doubts: list[Doubt]


class Marker:
    def __init__(
        self, bench: Workbench, marking: Marking, answer: Answer, verdicts: dict[str, Verdict]
    ) -> None:
        self.bench, self.marking, self.verdicts = bench, marking, verdicts
        self.master, self.assignment = bench.master, bench.master.assignment
        self.readable = Readable(answer, bench)
        self.version = self.readable.version  # it takes on each mend
        self.unmended: set[str] = set()  # the questions that it still gets wrong
        self.attempted: set[str] = set()  # those with real work, which right code may replace
        self.marks = Marks([], {}, [])

    def mark(self) -> Marks:
        cleared = []  # questions that fail only through another
        for name, checks in self.master.questions().items():
            own = {c.name: self.verdicts[c.name] for c in checks if c.name in self.verdicts}
            points = {check.name: check.points for check in checks if check.name in own}
            losses = {c: points[c] - (v.score or 0) for c, v in own.items() if v.message}
            question = self.assignment.question(name)
            if mistakes := losses and self.mistakes_in(question, own, sum(points.values())):
                self.charge(name, mistakes, losses)
            elif losses:
                cleared.append((name, losses))
        for name, losses in cleared:
            self.clear(name, losses)
        return self.marks

    def doubt(self, question: str, text: str) -> None:
        self.marks.doubts.append(Doubt(question, text))

    def charge(self, question: str, mistakes: list[Mistake], losses: dict[str, float]) -> None:
        """Marking only gives points back, so the mistakes cost at most what the checks did."""
        lost = sum(losses.values())
        costs = within([mistake.cost for mistake in mistakes], lost)
        if not self.marking.credit_back:
            costs[0] = round(lost - sum(costs[1:]), 2)
        for i, (mistake, cost) in enumerate(zip(mistakes, costs)):
            why = mistake.why if cost == mistake.cost else BY_THE_CHECKS
            checks = mistake.checks or (() if i else tuple(losses))
            mistake = mistake._replace(question=question, cost=cost, why=why, checks=checks)
            self.marks.mistakes.append(mistake)
        self.marks.credit.update(credit_for(losses, sum(costs)))

    def clear(self, question: str, losses: dict[str, float]) -> None:
        found, lost = self.marks.mistakes, sum(losses.values())
        if not found:  # it passed on a second run, with nothing changed
            self.doubt(question, f"{question} fails on some runs and passes on others")
            message = self.verdicts[next(iter(losses))].message
            mistake = Mistake(f"{question}: it does not always work", message)
        elif self.marking.credit_back:
            found[0] = found[0]._replace(checks=(*found[0].checks, *losses))
            self.marks.credit.update(losses)
            return
        else:
            first = found[0].question
            fact = f"Your {question} is right once {first} is. Fix {first} first."
            mistake = Mistake(f"{question}: waits for {first}", fact, is_own=False)
        self.charge(question, [mistake._replace(cost=lost, why=BY_THE_CHECKS)], losses)

    def mistakes_in(
        self, question: Question, own: dict[str, Verdict], worth: float
    ) -> list[Mistake]:
        name = question.name
        syntax = tuple(Finding("slip", (slip,)) for slip in self.readable.slips.get(name, []))
        if name in self.readable.unreadable:
            self.unmended.add(name)
            self.doubt(name, f"{name} has a syntax error that no small edit mends")
            return [self.readable.as_mistake(name, worth)]
        if syntax and not self.marking.credit_back:
            self.doubt(name, f"a syntax error in {name} fails every check")
        tried = []
        for version in self.versions_for(question):
            verdicts = self.bench.rejudge(version, question) if version.as_handed_in else own
            trials = [verdict.trial for verdict in verdicts.values() if verdict.trial]
            if not (trials and question.examiner):
                price = cheapest([Account(syntax)], worth, self.marking)
                told = self.told(question, price, version, worth)
                failed = as_the_cells_say(self.master, question, own, verdicts)
                for other in sorted(self.attempted) if failed else []:
                    is_used = other in self.bench.script.names_of.get(name, ())
                    if is_used and not self.assignment.question(other).substitute:
                        self.doubt(name, f"a mistake in {other} may have cost points in {name} too")
                return told + failed
            tried.append((version, trials))
        assert question.examiner
        return self.examine(question, question.examiner, tried, syntax, own, worth)

    def versions_for(self, question: Question) -> list[Answer]:
        """With right code for what it builds on, and as it was, since it may rely on a fault."""
        needed = question.builds_on if question.examiner else sorted(self.attempted)
        best = self.bench.with_substitutes(self.version, self.unmended.intersection(needed))
        return [best] if best is self.readable.version else [best, self.readable.version]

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
        if is_hard_coded(examiner, self.bench.probe(tried[-1][0], examiner), own):
            self.doubt(name, f"{name} passes only the visible examples, as hard-coding does")
            return [self.as_hard_coded(name, examiner, version, failed)._replace(cost=worth)]
        found = Finder(self.bench, question, examiner, version).find(failed)
        price = cheapest([after_syntax(syntax, a) for a in found.accounts], worth, self.marking)
        if may_be_a_slip(price, found.is_cut_short, worth, self.marking):
            self.doubt(name, f"some of what {name} is charged for may be a slip that was not found")
        if found.mended is not version:
            self.version = found.mended.without_substitutes()
        if found.is_right:
            self.unmended.remove(name)
        else:
            self.doubts_on(question, price, version, failed)
            self.attempted |= {name} if price.account.is_real_work else set()
        return self.told(question, price, version, worth)

    def relies_on_a_fault(
        self, tried: list[tuple[Answer, list[Trial]]], examiner: Examiner
    ) -> bool:
        """Whether it fails far less often with another question's fault than without."""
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
        pattern = examiner.diagnose(probe.survey + failed, probe, []).patterns[0]
        return examiner.explain(pattern, probe)._replace(
            label=f"{name}: only the visible examples work",
            hint="Your code has to work the answer out, for any input.",
        )

    def doubts_on(
        self, question: Question, price: Price, version: Answer, failed: list[Trial]
    ) -> None:
        """Where behaviour may hide work that a reader would give credit for."""
        name, remainder = question.name, price.account.remainder
        if limits := [trial.outcome.detail for trial in failed if trial.kind == "limit"]:
            self.doubt(name, f"{name} {limits[0]}")
        if price.is_weak and remainder and remainder.seldom_ends:
            self.doubt(name, f"{name} seldom runs to its end, so its code may deserve more")
        elif price.is_weak:
            self.doubt(
                name, f"no small edit or known mistake explains {name}, so its score is an estimate"
            )
        code, others = Code(version), self.assignment.others_than(name)
        reached = [
            names_defined_in(code.reached_from(other, others))
            for other in (name, *(n for n in question.builds_on if n in self.unmended))
        ]
        if len(reached) > 1 and (shared := set.intersection(*reached) - {"__init__"}):
            self.doubt(name, f"one mistake in {min(shared)} may have been charged to two questions")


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
