"""An edit that mends something, and what the student is told of it."""

import itertools
from typing import NamedTuple

from holy_queens.grader.assignment import Question
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.results import Mistake, Place

# By kind of edit. None of them gives the edit away.
HINTS = {
    "comparison": "Try the comparison on this line by hand, for the values at its very edge.",
    "condition": "When exactly should the condition on this line hold?",
    "sign": "Work out the arithmetic on this line by hand, for this example.",
    "value": "Is each fixed value on this line the one that you mean?",
    "off by one": "Which are the first and the last value that this line should cover?",
    "name": "Is each name on this line the one that you mean?",
    "swap": "Are the parts of this line in the right order?",
    "item": "Count the items here. Is each that you need there, once?",
    "jump": "After this line, where should your code go on?",
    "result": "What exactly should this line hand back?",
    "call": "Which calls does this line make, and which should it make?",
    "stray statement": "What is this line for, and what does it undo or cut short?",
    "missing statement": "What else has to change along with this line?",
    "order": "In which order do this step and the next have to happen?",
    "missing call": "Has everything been done that this line relies on?",
}
# These say more than the code's behaviour can, so they give the mistake its name and hint.
TELLING = {
    "return": (
        "a result is not handed back",
        "This line works something out. How does the caller get to know it?",
    ),
    "copy": (
        "a copy and its original are mixed up",
        "After this line, do you hold a second array, or a second name for the same one? Which of "
        "the two do you need?",
    ),
    "truth test": (
        "a result is used as a condition",
        "An array is neither true nor false. How else can you tell a result from no result?",
    ),
    "assignment": (
        "an assignment does not do what it should",
        "Which side of this line should change, and which side does?",
    ),
    "indentation": (
        "a line is in the wrong block",
        "How often should this line run, and under which loop or condition does it stand?",
    ),
}


class Slip(NamedTuple):
    kind: str
    place: Place
    before: Answer  # the version in which it was found


def find_slip(kind: str, version: Answer, index: int, mended: str) -> Slip:
    """`mended` is the new source of the statement at `index`."""
    statement = version.statements[index]
    old, new = statement.source.split("\n"), mended.split("\n")
    differing = [i for i, (a, b) in enumerate(itertools.zip_longest(old, new)) if a != b]
    at = min(differing[0], len(old) - 1)
    if len(new) > len(old):
        edit = f"add: {new[differing[0]].strip()}"
    elif kind == "order":
        edit = "swap it with the next statement"
    elif old[at].strip() == new[at].strip():
        edit = "indent it" if len(new[at]) > len(old[at]) else "dedent it"
    else:
        edit = " ".join(new[at].split())
    here = Place(statement.line + at, old[at].strip()[:200])
    own = version.place_of(here.line, here.code)
    if not own:  # an earlier edit changed this very line, which the student must not see
        own = (version.as_handed_in or version).place_at(statement.cell, here.line)
    return Slip(kind, own._replace(mended=edit), version)


def told_with(question: Question, mistake: Mistake, slip: Slip) -> Mistake:
    """A hint from behaviour stays only if its pattern explained every failure."""
    mistake = mistake._replace(places=(slip.place,))
    if slip.kind in TELLING:
        label, hint = TELLING[slip.kind]
        return mistake._replace(label=f"{question.name}: {label}", hint=hint)
    if mistake.weight and mistake.hint:
        return mistake
    return mistake._replace(label=f"{question.name}: a slip in one line", hint=HINTS[slip.kind])
