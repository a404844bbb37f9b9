"""The names that releases up to 1.3 gave to questions, and under which they kept marks."""

import itertools
import re

from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.course.questions import is_made_up
from holy_queens.grader.notebook.document import Cell

HEADING = re.compile(r"(?m)^#{1,6} +(.+)")
POINTS = re.compile(r"(?i)[(\[][^(\[]*\b(points?|pts?|marks?)\b[^)\]]*[)\]]|<[^>]*>|[*`#]")


def with_old_names(master: Master) -> Master:
    checks = list[Check]()
    for notebook in master.notebooks:
        own = master.checks_in(notebook)
        if notebook.name not in master.assignment.notebooks:  # whose names have not changed
            lead = f"{notebook.name} " if master.notebooks[1:] else ""
            names = old_questions(notebook.cells, lead, {check.question for check in checks})
            own = [c._replace(question=names[c.key.rpartition("/")[2]]) for c in own]
        checks += own
    return master._replace(checks=checks)


def old_questions(cells: list[Cell], lead: str, taken: set[str]) -> dict[str, str]:
    """Names each graded cell's question. `lead` starts a name that is not clear without it."""
    questions: dict[str, str] = {}
    heading = wanted = name = ""
    for cell in cells:
        if cell.nbgrader.get("solution") or cell.nbgrader.get("task"):
            wanted, name = heading if is_made_up(cell.grade_id) else cell.grade_id, ""
        elif cell.kind == "markdown" and (found := HEADING.findall(cell.source)):
            heading = " ".join(POINTS.sub("", found[-1]).split()).strip(" .:")[:40]
        if cell.nbgrader.get("grade") or cell.nbgrader.get("task"):
            own = set(questions.values())
            if not name and (wanted := wanted or heading):
                wanted = lead + wanted if wanted in taken else wanted
                numbered = (f"{wanted} ({n})" for n in itertools.count(2))
                name = next(n for n in itertools.chain([wanted], numbered) if n not in own | taken)
            name = questions[cell.grade_id] = name or f"{lead}question {len(own) + 1}"
    return questions
