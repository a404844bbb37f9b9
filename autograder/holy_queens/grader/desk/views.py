"""What the desk's pages show."""

from datetime import datetime
from functools import cache, partial
from typing import Any

import jinja2
import msgspec

from holy_queens.grader.course.kept import executed_of, model_outputs
from holy_queens.grader.markup.listing import blamed
from holy_queens.grader.report import pages
from holy_queens.grader.report.account import account
from holy_queens.grader.report.model_cells import asked_and_answered
from holy_queens.grader.results import points

from .deciding import as_shown
from .earlier import form_of, listed
from .queue import Queue


@cache
def templates() -> jinja2.Environment:
    environment = pages.templates_in(__package__)
    environment.filters["clock"] = lambda time: f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
    environment.filters["plain"] = msgspec.to_builtins
    return environment


def answer_view(queue: Queue, student: str) -> dict[str, Any]:
    current, course, master = queue.current, queue.current.course, queue.current.master
    decisions = current.decisions_on([student])[student]
    result, marks, _ = current.score(student, decisions)
    part, assessment, cells = queue.part, result.assessment, []
    has_no_cell = False
    shows_listing = bool(part and part.question in master.assignment.questions)
    if part and assessment and not shows_listing:
        executed = executed_of(course, assessment).get(part.checks[0].notebook)
        span = assessment.spans[part.name].cells
        cells = [executed.for_marker[i] for i in span] if executed else []
        cells = [cell for cell in cells if not cell["metadata"].get("nbgrader", {}).get("task")]
        if executed and (not cells or assessment.spans[part.name].is_empty):
            has_no_cell, cells = True, executed.for_student
    asks, model = asked_and_answered(master, part, model_outputs(course)) if part else ([], [])
    same, earlier = queue.same_as(result), listed(queue, student, decisions)
    shown = [as_shown(queue, student, decisions)]
    for other, own in current.decisions_on(result.student_id for result in same).items():
        # A decision that is newer than the results may make this another kind of answer.
        if all(decision.id <= current.last_decision for decision in own):
            shown.append(as_shown(queue, other, own))
    names, members = queue.names, list(shown[0].added)
    suggested, mistakes = None, []
    if assessment and part and not part.by_hand:
        suggested = assessment.suggested.get(part.question)
        mistakes = [mistake for mistake in result.mistakes if mistake.question == part.question]
    at = next(i for i, other in enumerate(queue.results) if other.student_id == student)
    return {
        "result": result,
        "assessment": assessment,
        "part": part,
        "flags": queue.flags_of(result),
        "asks": asks,
        "cells": cells,
        "has_no_cell": has_no_cell,
        "model": model,
        "shows_listing": shows_listing,
        "blamed": frozenset(blamed(assessment) if assessment else ()),
        "mistakes": mistakes,
        "account": account(result, master),
        "same": [current.results[own.student] for own in shown[1:]],
        "members": members,
        "others": [(own.student, member) for own in shown[1:] for member in own.added],
        "is_task": bool(part and master.is_task(part.checks[0])),
        "unnamed": partial(names.out_of_message, members),
        "unnamed_work": partial(names.out_of_work, members),
        "decisions": earlier,
        "before": queue.results[at - 1],
        "after": queue.results[(at + 1) % len(queue.results)],
        "state": {
            "students": [own.renamed(names.handle) for own in shown],
            "names": {names.handle(member): names.label(member) for member in members},
            "keys": {"answer": names.alias(student), "question": names.alias("")},
            "rubric": queue.rubric,
            "suggested": points(suggested),
            "isWhole": not part,
            "form": form_of(queue, marks),
        },
    }
