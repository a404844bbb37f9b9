"""Going through the questions that lost points, and charging each mistake once."""

import math
from dataclasses import replace
from typing import Protocol

from holy_queens.grader.course.master import Master
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.errors import OUR_FAULT
from holy_queens.grader.results import Assessment, Doubt, Mistake, Verdict

from .pricing import credit_for, within

BY_THE_CHECKS = "It costs the points of the failed tests."
Losses = dict[str, float]  # the points that each failed check of one question has lost


class FaultFinder(Protocol):
    """Finds what is wrong in one student's answers. It is asked in the order of the questions."""

    doubts: list[Doubt]

    def mistakes_in(self, question: str, worth: float) -> list[Mistake] | None:
        """Gives the question's own mistakes, each with its price.

        The list is empty if the question passes once another is mended. None says that nothing
        more is known than its cells have told.
        """

    def cause_of(self, question: str) -> str:
        """Names that other question. It is empty if this one passed with nothing changed."""


def repaired(
    assessment: Assessment, finder: FaultFinder, master: Master, marking: Marking
) -> Assessment:
    """Gives the assessment with its faults named and charged. Its verdicts stand in any case."""
    charger = Charger(assessment, master, marking)
    try:
        charger.charge_all(finder)
    except Exception as fault:
        flag = f"no slip is named and no credit is given back, because {OUR_FAULT} ({fault!r})"
        return replace(assessment, flags=[*assessment.flags, flag], is_certain=False)
    return replace(
        assessment,
        mistakes=[mistake for own in charger.mistakes.values() for mistake in own],
        credit=charger.credit,
        suggested=charger.suggested,
        doubts=[*assessment.doubts, *finder.doubts, *charger.doubts],
    )


class Charger:
    def __init__(self, assessment: Assessment, master: Master, marking: Marking) -> None:
        self.verdicts, self.gives_credit = assessment.verdicts, marking.credit_back
        self.tests = {
            question: [c for c in checks if c.name in self.verdicts and not c.by_hand]
            for question, checks in master.questions().items()
        }
        self.mistakes = {
            question: [mistake for mistake in assessment.mistakes if mistake.question == question]
            for question in self.tests
        }
        self.credit: dict[str, float] = {}
        self.suggested: dict[str, float] = {}
        self.doubts: list[Doubt] = []

    def worth(self, question: str) -> float:
        return sum(check.points for check in self.tests[question])

    def losses_in(self, question: str) -> Losses:
        return {
            check.name: check.points - (verdict.score or 0)
            for check in self.tests[question]
            if (verdict := self.verdicts[check.name]).message
        }

    def charge_all(self, finder: FaultFinder) -> None:
        cleared = []
        for question in filter(self.losses_in, self.tests):
            mistakes = finder.mistakes_in(question, self.worth(question))
            if mistakes:
                self.charge(question, mistakes)
            elif mistakes is not None:
                cleared.append(question)
        for question in cleared:  # last, since the cause may be in a later question
            self.clear(question, finder.cause_of(question))

    def charge(self, question: str, mistakes: list[Mistake]) -> None:
        """Points are only given back, so the mistakes cost at most what the checks did."""
        losses = self.losses_in(question)
        lost = sum(losses.values())
        costs = within([mistake.cost for mistake in mistakes], lost)
        own_cost = sum(cost for mistake, cost in zip(mistakes, costs) if mistake.is_own)
        if not self.gives_credit:
            costs[0] = round(lost - sum(costs[1:]), 2)
        elif sum(costs) < round(lost, 2):
            self.credit |= credit_for(losses, sum(costs))
        is_mended = all(mistake.diff or not mistake.is_own for mistake in mistakes)
        if is_mended and own_cost < sum(costs):
            self.suggested[question] = round(self.worth(question) - own_cost, 2)
        self.mistakes[question] = [
            mistake._replace(
                question=question,
                cost=cost,
                why=mistake.why if cost == mistake.cost else BY_THE_CHECKS,
                checks=mistake.checks or (() if i else tuple(losses)),
            )
            for i, (mistake, cost) in enumerate(zip(mistakes, costs))
        ]

    def clear(self, question: str, cause: str) -> None:
        """Deals with a question that fails only through the mistakes in `cause`."""
        losses = self.losses_in(question)
        if not cause:
            self.doubts.append(
                Doubt(question, f"{question} fails on some runs and passes on others")
            )
            message = self.verdicts[next(iter(losses))].message
            flaky = Mistake(f"{question}: it does not always work", message, cost=math.inf)
            self.charge(question, [flaky])
        elif self.gives_credit:
            first, *others = self.mistakes[cause]
            self.mistakes[cause] = [first._replace(checks=(*first.checks, *losses)), *others]
            self.mistakes[question] = []
            self.credit |= losses
        else:
            places = tuple(place for mistake in self.mistakes[cause] for place in mistake.places)
            self.charge(question, [waiting_for(cause, question)._replace(places=places)])


def waiting_for(cause: str, question: str) -> Mistake:
    """Gives the mistake of a question that is right once `cause` is. It costs all that was lost."""
    fact = f"This fails only through the mistake that is shown under {cause}. Fix {cause} first."
    return Mistake(f"{question}: waits for {cause}", fact, is_own=False, cost=math.inf)


def following(cause: str, failures: list[Mistake]) -> Mistake:
    """The same where the cause passes its own tests. The failures are then shown and charged."""
    first, facts = failures[0], " ".join(dict.fromkeys(failure.fact for failure in failures))
    return first._replace(
        label=f"{first.question}: follows from {cause}",
        fact=f"{facts} This passes once the model answer stands in place of yours to {cause}, "
        "whose own tests do not show all that this one relies on.",
        hint=" ".join(failure.hint for failure in failures if failure.hint),
        checks=(),
        cost=math.inf,
    )


def as_the_cells_say(master: Master, verdicts: dict[str, Verdict]) -> list[Mistake]:
    """Gives one mistake for each message with which a question's cells fail."""
    mistakes: dict[tuple[str, ...], Mistake] = {}
    for check in (check for checks in master.questions().values() for check in checks):
        if (verdict := verdicts.get(check.name)) and verdict.message:
            new = Mistake(
                f"{check.question}: {verdict.label}" if verdict.label else check.title,
                verdict.message,
                verdict.hint,
                printed=verdict.printed,
                question=check.question,
                why=BY_THE_CHECKS,
                places=(verdict.place,) if verdict.place else (),
            )
            first = mistakes.get(key := (check.question, verdict.message, verdict.hint), new)
            cost = first.cost + check.points - (verdict.score or 0)
            mistakes[key] = first._replace(checks=(*first.checks, check.name), cost=cost)
    return list(mistakes.values())
