"""The questions of a notebook, and their names. Each is an answer with its graded cells."""

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.results import WHOLE_FILE

LONGEST_NAME = 50
LABEL_LEVEL = 7  # a line that starts with a label, as "Exercise 3.", is a heading below all others
FENCED = re.compile(r"(?ms)^ *(```|~~~).*?^ *\1")
HEADING = re.compile(
    r"(?mi)^ {0,3}(?P<marks>#{1,6}) +(?P<marked>.+)|<h(?P<level>[1-6])\b[^>]*>(?P<tagged>.+?)</h"
    r"|^(?P<underlined>\w.*)\n(?P<line>===+|---+) *$"
)
POINTS = re.compile(r"(?i)[(\[][^(\[)\]]*\b(points?|pts?|marks?)\b[^)\]]*[)\]]|<[^>]*>|[*`#$]")
LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
LABEL = re.compile(
    r"(?i:question|exercise|problem|task|part|q) ?(\d+(\.\d+)*[a-z]?\b|[A-Z]\b|\(\w\))"
)
LETTER = re.compile(r"\(?([a-z])\)( |$)")
BOLD_START = re.compile(r"\s*(?:\*\*|__)(.{1,40}?)(?:\*\*|__)")
NO_TOPIC = re.compile(r"(?i)(your )?(answer|solution|code|hints?|notes?|tests?)( here)?")
DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+)")


class Heading(NamedTuple):
    level: int
    text: str
    number: int  # which tells it from another with the same words


@dataclass
class Question:
    answer: Cell | None
    headings: list[Heading]  # those that it stands under, the outermost first
    letter: str  # such as "(b)", in a text since the question before
    graded: list[Cell]


def questions_of(cells: list[Cell], lead: str, taken: set[str], mark: str) -> dict[str, str]:
    """Names each graded cell's question.

    `lead` starts a name that is not clear without it, and `mark` starts a model answer.
    """
    questions = list(questions_among(cells))
    choices = [names_for(question, questions, lead, mark) for question in questions]
    names, taken = dict[int, str](), taken | {WHOLE_FILE}
    for offered in zip(*choices):
        wanted = {i: name for i, name in enumerate(offered) if name and i not in names}
        counts = Counter([*wanted.values(), *names.values()])
        names |= {i: name for i, name in wanted.items() if counts[name] == 1}
    found = dict[str, str]()
    for i, question in enumerate(questions):
        name = names.get(i, choices[i][-1])
        name = lead + name if name in taken else name
        numbered = (f"{name} ({n})" for n in itertools.count(2))
        taken.add(name := next(n for n in itertools.chain([name], numbered) if n not in taken))
        found |= {cell.grade_id: name for cell in question.graded}
    return found


def questions_among(cells: list[Cell]) -> Iterator[Question]:
    question, headings, letter = None, list[Heading](), ""
    numbers = itertools.count()
    for cell in cells:
        is_answer, is_task = cell.nbgrader.get("solution"), cell.nbgrader.get("task")
        if cell.kind == "markdown" and not is_answer:
            text = FENCED.sub("", cell.source)
            found = headings_in(text)
            if is_task:  # whose other headings are its own steps
                found = found[:1] or bold_start(text)
            for level, words in found:
                outer = [above for above in headings if above.level < level]
                headings = [*outer, Heading(level, words, next(numbers))]
            letters = [f"({m[1]})" for line in text.split("\n") if (m := LETTER.match(plain(line)))]
            if found or letters:
                letter = letters[0] if len(letters) == 1 else ""
        is_graded = cell.nbgrader.get("grade") or is_task
        if is_answer or is_task or (is_graded and not question):
            question = Question(cell if is_answer or is_task else None, headings, letter, [])
        if question and is_graded:
            if not question.graded:
                yield question
            question.graded.append(cell)
            letter = "" if letter == question.letter else letter


def headings_in(text: str) -> list[tuple[int, str]]:
    """Gives each with its level. A label below the last counts too, if it is the only one."""
    headings, end = [], 0
    for found in HEADING.finditer(text):
        level = len(found["marks"] or "") or int(found["level"] or 0)
        words = plain(found["marked"] or found["tagged"] or found["underlined"])
        if words and not NO_TOPIC.fullmatch(words):
            headings.append((level or (1 if found["line"][0] == "=" else 2), shortened(words)))
            end = found.end()
    labels = [label[0] for line in text[end:].split("\n") if (label := LABEL.match(plain(line)))]
    return headings + [(LABEL_LEVEL, label) for label in labels if len(labels) == 1]


def bold_start(text: str) -> list[tuple[int, str]]:
    words = plain(bold[1]) if (bold := BOLD_START.match(text)) else ""
    return [(LABEL_LEVEL, words)] if words and not NO_TOPIC.fullmatch(words) else []


def plain(markdown: str) -> str:
    return " ".join(POINTS.sub("", LINK.sub(r"\1", markdown)).split()).strip(" .:_–-")


def shortened(heading: str) -> str:
    """Cuts a long heading after its label, as in "Exercise 3: …", or else between two words."""
    if len(heading) > LONGEST_NAME and (label := LABEL.match(heading)):
        return label[0]
    short = textwrap.shorten(heading, LONGEST_NAME, placeholder="…", break_on_hyphens=False)
    return heading[:LONGEST_NAME] if short == "…" else short  # a language without spaces


def names_for(question: Question, questions: list[Question], lead: str, mark: str) -> list[str]:
    """Gives the names that it could have, the best first. One that it lacks is empty."""

    def under(heading: Heading) -> list[Question]:
        return [other for other in questions if heading in other.headings]

    answer, headings = question.answer, question.headings
    chosen = answer.grade_id if answer and not is_made_up(answer.grade_id) else ""
    is_title = [heading.number == 0 and heading.level == 1 for heading in headings]
    own = [h.text for h, title in zip(headings, is_title) if not title and len(under(h)) == 1]
    own.sort(key=lambda text: not LABEL.match(text))
    shared = [heading for heading in headings if len(under(heading)) > 1]
    heading = own[0] if own else ""
    above = shared[-1].text if shared else ""
    above = found[0] if (found := LABEL.match(above)) else above
    number = [other is question for other in (under(shared[-1]) if shared else questions)]
    numbered = f"question {number.index(True) + 1}"
    return [
        chosen,
        heading,
        function_in(question, mark),
        f"{above}: {heading}" if above and heading else "",
        f"{above} {question.letter}" if above and question.letter else "",
        headings[-1].text if headings and not shared else "",
        f"{above}: {numbered}" if above else lead + numbered,
    ]


def function_in(question: Question, mark: str) -> str:
    """Names the function or class that the student completes, or else the first that is tested."""
    if not question.answer or question.answer.kind != "code":
        return ""
    given, _, rest = question.answer.source.partition(mark)
    is_inside = rest and given.rpartition("\n")[2][:1].isspace()
    if is_inside and (defined := DEFINITION.findall(given)):
        return str(defined[-1])
    tests = " ".join(cell.source for cell in question.graded if cell is not question.answer)
    used = set(re.findall(r"\w+", tests))
    return next((name for name in DEFINITION.findall(rest or given) if name in used), "")


def is_made_up(cell_id: str) -> bool:
    """True if nbgrader or Jupyter chose the id, and not a person."""
    return bool(re.fullmatch(r"cell-[0-9a-f-]+|(?=.*\d)[0-9a-f-]{8,}", cell_id))
