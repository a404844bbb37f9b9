"""Charging each mistake once."""

from holy_queens.grader.assignment import Question
from holy_queens.grader.course.master import Master
from holy_queens.grader.results import Mistake, Verdict

BY_THE_CHECKS = "That is what the checks that it fails are worth."


def as_the_cells_say(
    master: Master, question: Question, own: dict[str, Verdict], again: dict[str, Verdict]
) -> list[Mistake]:
    """One mistake for each message of a cell that fails, and fails again in a mended version."""
    mistakes: dict[str, Mistake] = {}
    for check in (check for check in master.checks if check.name in own):
        tried = [own[check.name], again.get(check.name, own[check.name])]
        if all(verdict.message for verdict in tried):
            message, score = tried[0].message, max(verdict.score or 0 for verdict in tried)
            label = tried[0].label and f"{check.question}: {tried[0].label}"
            new = Mistake(
                label or check.title,
                message,
                "" if tried[0].is_stale else question.hint,
                printed=tried[0].printed,
                question=check.question,
                why=BY_THE_CHECKS,
                places=(tried[0].place,) if tried[0].place else (),
            )
            first = mistakes.get(message, new)
            cost = first.cost + check.points - score
            mistakes[message] = first._replace(checks=(*first.checks, check.name), cost=cost)
    return list(mistakes.values())
