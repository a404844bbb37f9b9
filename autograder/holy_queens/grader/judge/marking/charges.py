"""From what was found about a question, to the points that each mistake costs."""

from holy_queens.grader.assignment import RulesKept
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.results import Mistake

REASONS = {
    "corner": "It shows only in a corner case, or in the form of the result.",
    "slip": "It is one slip, and the rest is right.",
    "misconception": "It is one misunderstanding, and the rest is right.",
    "missed_idea": "It misses a central idea of the question.",
}


def weighed(mistake: Mistake, weight: str, points: float, marking: Marking) -> Mistake:
    cost = points * marking.share_of(weight)
    return mistake._replace(weight=weight, cost=cost, why=REASONS[weight])


def by_rules(
    mistakes: list[Mistake], rules: RulesKept, points: float, marking: Marking
) -> list[Mistake]:
    """For work that no edit mends. A diagnosis counts only if the rules that hold bear it out."""
    first = mistakes[0]
    if first.weight and rules.share >= (1 - marking.share_of(first.weight)) / 3:
        return [weighed(first, first.weight, points, marking)]
    cost = points * max(1 - rules.share, marking.share_of("slip"))
    why = "Your code keeps none of the rules yet."
    if rules.share and rules.kept:
        why = f"You get credit for this: {'; '.join(rules.kept)}."
        if rules.broken:
            why += f" Not yet: {'; '.join(rules.broken)}."
    others = [m._replace(cost=0, why="It is counted with the one above.") for m in mistakes[1:]]
    return [first._replace(cost=cost, why=why), *others]


def settle(mistakes: list[Mistake], lost: float, points: float, marking: Marking) -> list[Mistake]:
    """The costs in half points, and never more than the failed checks were worth."""
    asked = sum(mistake.cost for mistake in mistakes)
    if marking.credit_back and asked <= lost:
        step = 0.5 if points >= 10 else 0.01
        costs = [max(step, round(m.cost / step) * step) if m.cost else 0 for m in mistakes]
        if sum(costs) <= lost:
            return [m._replace(cost=round(cost, 2)) for m, cost in zip(mistakes, costs)]
    share = round(lost / len(mistakes), 2) if all(m.cost for m in mistakes) else 0
    costs = [round(lost - share * (len(mistakes) - 1), 2)] + [share] * (len(mistakes) - 1)
    why = "That is what the checks that it fails are worth."
    return [m._replace(cost=cost, why=why if cost else m.why) for m, cost in zip(mistakes, costs)]


def credit_for(losses: dict[str, float], cost: float) -> dict[str, float]:
    """The cost stays on the first checks that failed. The others get their points back."""
    credit = {}
    for check, lost in losses.items():
        stays = min(lost, cost)
        cost -= stays
        if back := round(lost - stays, 2):
            credit[check] = back
    return credit
