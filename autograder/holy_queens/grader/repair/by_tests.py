"""Marking a plain assignment: each mended slip is named, and charged once if the course asks."""

from functools import cached_property, partial

from holy_queens.grader.course.settings import Marking
from holy_queens.grader.results import Assessment, Mistake, Verdict
from holy_queens.grader.running.execution import Execution
from holy_queens.grader.running.notebooks import Judged, NotebookJudge
from holy_queens.grader.sandbox.scratch import Contents

from .assert_cases import Case, cases_in
from .assert_mends import PlainMender, Plan, answer_in, called_by, shortened, used_by
from .charging import BY_THE_CHECKS
from .code import Code, names_defined_in
from .findings import Account, Finding, Slip
from .hints import HINTS, REASONS, TELLING
from .pricing import cheapest, credit_for, within

MOST_SECONDS = 3  # of a run, which each mend repeats
NOT_ANSWERED = "not answered"


def tests_of(question: str, plan: Plan, judge: NotebookJudge) -> Plan:
    return [c for c in plan if c.check and judge.master.check(c.check).question == question]


class ModelCases:
    """Each question's, found once and only when an answer needs them."""

    def __init__(self, judge: NotebookJudge) -> None:
        self.judge, self.known = judge, dict[str, list[Case]]()

    @cached_property
    def model_plans(self) -> list[Plan]:
        return self.judge.plans_for(self.judge.model_work()[0])

    @property
    def model_plan(self) -> Plan:
        return [cell for plan in self.model_plans for cell in plan]

    def of(self, question: str) -> list[Case]:
        if question not in self.known:
            judge, plan = self.judge, self.model_plan
            folder = judge.folder_for(self.model_plans, judge.model_work()[1], judge.master.files)
            mender = PlainMender(judge.launcher, folder)
            self.known[question] = mender.usable_cases(plan, tests_of(question, plan, judge))
        return self.known[question]


class PlainMarker:
    """Of one student."""

    def __init__(self, cases: ModelCases, marking: Marking, judged: Judged, files: Contents):
        self.cases, self.marking, self.judged = cases, marking, judged
        self.judge, self.master = cases.judge, cases.judge.master
        self.folder = self.judge.folder_for(judged.plans, files, self.master.files)
        self.plan, self.verdicts = judged.run.plan, judged.verdicts  # these take on each mend
        self.unmended: dict[str, str] = {}  # functions, each with the question that fails on it

    def mark(self, assessment: Assessment) -> None:
        run, causes = self.judged.run, dict[str, Mistake]()
        for question in self.master.questions():
            if not (losses := self.losses_in(question, self.judged.verdicts)):
                continue
            if question in causes:
                self.clear(assessment, question, losses, causes[question])
            elif not (names := self.functions_of(question)):
                continue
            elif self.can_be_mended(question) and (slips := self.mend(question, run.plan)):
                cause = self.charge(assessment, question, losses, slips)
                cleared = (q for q in self.master.questions() if not self.losses_in(q))
                causes = dict.fromkeys(cleared, cause) | causes
            elif other := self.waits_for(question, names):
                self.clear(assessment, question, losses, Mistake("", "", question=other))
            else:
                self.unmended = dict.fromkeys(names, question) | self.unmended

    def functions_of(self, question: str) -> tuple[str, ...]:
        tests = tests_of(question, self.plan, self.judge)
        cases = [case for test in tests for case in cases_in(test.source)]
        return called_by(cases, answer_in(self.plan, tests))

    def waits_for(self, question: str, names: tuple[str, ...]) -> str:
        """An unmended question with whose model answer this one passes."""
        tests = tests_of(question, self.plan, self.judge)
        used = used_by(names, answer_in(self.plan, tests)).intersection(self.unmended)
        if not (used and self.can_be_mended(question)):
            return ""
        other = self.unmended[min(used)]
        model = self.cases.model_plan
        right = answer_in(model, tests_of(other, model, self.judge))
        own = Code(answer_in(self.plan, tests)).reached_by(names, tuple(used))
        if names_defined_in(own) & names_defined_in(Code(right).parts):
            return ""  # the model's code would replace this question's too
        code = "\n".join(s.source for s in right.statements if s.is_import or s.origin == "own")
        plan, at = list(self.plan), self.plan.index(tests[0])
        plan[at] = plan[at]._replace(source=f"{code}\n{plan[at].source}")
        return other if self.passes(question, [], plan) else ""

    def losses_in(
        self, question: str, verdicts: dict[str, Verdict] | None = None
    ) -> dict[str, float]:
        verdicts = verdicts or self.verdicts
        return {
            check.name: check.points - (verdict.score or 0)
            for check in self.master.questions()[question]
            if (verdict := verdicts.get(check.name)) and verdict.message
        }

    def can_be_mended(self, question: str) -> bool:
        run, tests = self.judged.run, tests_of(question, self.plan, self.judge)
        verdicts = [self.judged.verdicts[test.check] for test in tests]
        if any(v.is_stale or v.label == NOT_ANSWERED for v in verdicts):
            return False
        seconds = self.judge.model.seconds if run.timeouts else run.seconds
        return seconds < MOST_SECONDS and bool(self.cases.of(question))

    def mend(self, question: str, own: Plan) -> list[Slip]:
        tried: list[tuple[Plan, dict[str, Verdict]]] = []
        mender = PlainMender(self.judge.launcher, self.folder)
        tests = tests_of(question, own, self.judge)
        answer = answer_in(self.plan, tests)._replace(as_handed_in=answer_in(own, tests))
        passes, cases = partial(self.passes, question, tried), self.cases.of(question)
        if not (mend := mender.mend(answer, self.plan, cases, tuple(self.unmended), passes)):
            return []
        self.plan, self.verdicts = next(found for found in tried if found[0] == mend.plan)
        return mend.slips

    def passes(
        self, question: str, tried: list[tuple[Plan, dict[str, Verdict]]], plan: Plan
    ) -> bool:
        """The question's real tests, and all that passed before. No other wait is met again."""
        wanted = {test.check for test in tests_of(question, plan, self.judge)}
        failures = self.judged.run.failures
        left_out = [i for i, f in failures.items() if f.is_timeout and plan[i].check not in wanted]
        run = Execution(self.judge.launcher, self.master.rules, plan, is_visible=False)
        run.full = shortened(run.full)
        verdicts = self.judge.verdicts_of(run.run(self.folder, left_out))
        verdicts |= {plan[i].check: self.verdicts[plan[i].check] for i in left_out if plan[i].check}
        tried.append((plan, verdicts))
        wanted |= {name for name, verdict in self.verdicts.items() if not verdict.message}
        return not any(verdicts[name].message for name in wanted)

    def replace(self, assessment: Assessment, question: str, mistakes: list[Mistake]) -> None:
        at = next(i for i, m in enumerate(assessment.mistakes) if m.question == question)
        assessment.mistakes[at:] = mistakes + [
            mistake for mistake in assessment.mistakes[at:] if mistake.question != question
        ]

    def charge(
        self, assessment: Assessment, question: str, losses: dict[str, float], slips: list[Slip]
    ) -> Mistake:
        """Gives the first mistake, with the lines of all."""
        checks = [check for check in self.master.questions()[question] if not check.by_hand]
        worth, lost = sum(check.points for check in checks), sum(losses.values())
        account = Account(tuple(Finding("slip", (slip,)) for slip in slips))
        costs = within(cheapest([account], worth, self.marking).costs, lost)
        assessment.suggested[question] = round(worth - sum(costs), 2)
        if self.marking.credit_back:
            assessment.credit |= credit_for(losses, sum(costs))
        else:
            costs = [lost, *[0] * len(slips)]
        [seen, *_] = failures = [m for m in assessment.mistakes if m.question == question]
        facts = " ".join(dict.fromkeys(mistake.fact for mistake in failures))
        mistakes: list[Mistake] = []
        for slip, cost in zip(slips, costs):
            label, hint = TELLING.get(slip.kind) or ("a slip in one line", HINTS[slip.kind])
            first = Mistake("", f"Also, {label}.") if mistakes else seen
            mistakes.append(
                first._replace(
                    label=f"{question}: {label}",
                    fact=first.fact if mistakes else f"{facts} The cause: {label}.",
                    hint=hint,
                    checks=tuple(losses),
                    question=question,
                    weight="slip",
                    cost=cost,
                    why=REASONS["slip"] if self.marking.credit_back else BY_THE_CHECKS,
                    places=slip.places,
                    diff=slip.diff,
                )
            )
        self.replace(assessment, question, mistakes)
        return mistakes[0]._replace(places=tuple(place for s in slips for place in s.places))

    def clear(
        self, assessment: Assessment, question: str, losses: dict[str, float], cause: Mistake
    ) -> None:
        """It fails only through another question's mistake. Only a mend gives credit back."""
        is_credited = self.marking.credit_back and bool(cause.diff)
        checks = self.master.questions()[question]
        assessment.suggested[question] = sum(c.points for c in checks if not c.by_hand)
        assessment.credit |= losses if is_credited else {}
        mistake = Mistake(
            f"{question}: waits for {cause.question}",
            f"This fails only through the mistake that is shown under {cause.question}.",
            checks=tuple(losses),
            is_own=False,
            question=question,
            cost=0 if is_credited else sum(losses.values()),
            places=cause.places,
        )
        self.replace(assessment, question, [mistake])
