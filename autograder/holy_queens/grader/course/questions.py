"""The questions of a notebook: each is an answer cell with the graded cells after it."""

import itertools
import re

from holy_queens.grader.calls.trial import Pattern as Pattern
from holy_queens.grader.notebook.document import Cell

HEADING = re.compile(r"(?m)^#{1,6} +(.+)")
POINTS = re.compile(r"(?i)[(\[][^(\[]*\b(points?|pts?|marks?)\b[^)\]]*[)\]]|<[^>]*>|[*`#]")


def questions_of(cells: list[Cell], lead: str, taken: set[str]) -> dict[str, str]:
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


def is_made_up(cell_id: str) -> bool:
    """True if nbgrader or Jupyter chose the id, and not a person."""
    return bool(re.fullmatch(r"cell-[0-9a-f-]+|(?=.*\d)[0-9a-f-]{8,}", cell_id))
