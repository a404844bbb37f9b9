"""Results as plain text."""

import re
import textwrap

from holy_queens.grader.course.master import Master
from holy_queens.grader.markup.messages import as_plain_text
from holy_queens.grader.results import Mistake, Result, points

from .account import account

UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Replaces the characters by which a student's text could steer a terminal."""
    return UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Replaces line breaks, so that one in a file's name cannot forge a line of ours."""
    return re.sub("[\n\u2028\u2029]", "\u2424", printable(text))


def mistake_text(mistake: Mistake) -> str:
    heading = f"{mistake.label}\nPoints lost: {points(mistake.cost)}. {mistake.why}".strip()
    parts = [heading, textwrap.indent(mistake.sketch, "  ")]
    parts += [f"{place.lead}: {place.code}" for place in mistake.places]
    fact = as_plain_text(mistake.fact)
    parts.append(f"{fact}\nHint: {mistake.hint}" if mistake.hint else fact)
    if mistake.paste:
        parts.append("To see it in your notebook, run:\n" + textwrap.indent(mistake.paste, "    "))
    return printable("\n\n".join(filter(None, parts)))


def feedback_text(result: Result, master: Master) -> str:
    """What the student's page says, without their code and the list of checks."""
    lines = [f"{line.shown:>7}  {line.text}" for line in account(result, master)]
    parts = ["\n".join([*lines, f"{points(result.score):>7}  Score"] if lines else [])]
    parts += result.reasons
    titles = {check.name: check.question for check in master.checks}
    for name, text in result.comments.items():
        parts.append(f"On {titles.get(name, 'your code')}: {text}")
    parts += map(mistake_text, result.mistakes)
    return printable("\n\n".join(filter(None, parts)))
