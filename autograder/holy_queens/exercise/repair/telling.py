"""Putting priced findings into words for the student."""

from holy_queens.exercise.diagnosis.explain import explain
from holy_queens.grader.calls.trial import Pattern
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.repair.findings import Finding, Remainder
from holy_queens.grader.repair.hints import HINTS, REASONS, TELLING
from holy_queens.grader.repair.pricing import Price
from holy_queens.grader.results import Mistake

from .questions import Examiner, Question
from .workbench import Workbench

AT_THE_FLOOR = "It costs less here, because an attempt always keeps some points."


class Teller:
    def __init__(self, bench: Workbench, question: Question, start: Answer) -> None:
        """`start` is the version in which the search for faults began."""
        self.bench, self.question, self.start = bench, question, start

    def mistakes(self, price: Price, full_costs: dict[str, float]) -> list[Mistake]:
        """`full_costs` gives what each weight costs where no floor is reached."""
        findings, remainder, effort = price.account
        mistakes: list[Mistake] = []
        for finding, cost in zip(findings, price.costs):
            if mistakes and not (cost or finding.slips):  # enough is said, and it is the least sure
                continue
            why = AT_THE_FLOOR if cost < full_costs[finding.weight] else REASONS[finding.weight]
            mistakes.append(
                self.of_finding(finding)._replace(weight=finding.weight, cost=cost, why=why)
            )
        if remainder and (price.costs[-1] or not findings):
            mistakes.append(self.of_remainder(remainder, effort)._replace(cost=price.costs[-1]))
        return mistakes

    def example(self, pattern: Pattern | None, version: Answer | None) -> Mistake:
        examiner: Examiner | None = self.question.examiner
        if not (pattern and version and examiner):
            return Mistake(f"{self.question.name}: some checks fail", "")
        mistake = explain(pattern, self.bench.probe(version, examiner))
        if version.statements != self.start.statements:
            return mistake._replace(fact=f"Once the slips above are put right: {mistake.fact}")
        return mistake

    def of_finding(self, finding: Finding) -> Mistake:
        mistake, name = self.example(finding.pattern, finding.version), self.question.name
        if not finding.slips:
            return mistake
        first = finding.slips[0]
        places = tuple(dict.fromkeys(place for slip in finding.slips for place in slip.places))
        diff = "\n".join(slip.diff for slip in finding.slips)
        mistake = mistake._replace(places=places, diff=diff, fact=first.fact or mistake.fact)
        if first.kind in TELLING:
            label, hint = TELLING[first.kind]
            return mistake._replace(label=f"{name}: {label}", hint=hint)
        if not (finding.pattern and finding.pattern.weight):
            mistake = mistake._replace(label=f"{name}: a slip in one line")
        elif finding.pattern.weight == finding.weight and mistake.hint:
            return mistake
        return mistake._replace(hint=HINTS[first.kind])

    def of_remainder(self, remainder: Remainder, effort: str) -> Mistake:
        mistake = self.example(remainder.pattern, remainder.version)
        if effort == "none":
            return mistake._replace(why="There is nothing to give credit for yet.")
        if effort == "begun":
            label = f"{self.question.name}: only begun"
            hint = self.question.first_step or mistake.hint
            return mistake._replace(label=label, hint=hint, why="You get a little for the start.")
        why = "We found no small change that fixes this, so its cost is an estimate."
        return mistake._replace(why=why)
