"""A lent or mended run holds right code, which the student's code can read and try to pass on.

So no text that such a run made is kept, only what can be told in our own words.
"""

import builtins

from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.sandbox.outcome import ENDLESS, OUT_OF_MEMORY, TOO_DEEP, Outcome

OWN_WORDS = {"", "False", "True", "[]", "()", ENDLESS, OUT_OF_MEMORY, TOO_DEEP}
IN_GENERAL = {"error": "an error", "limit": "was stopped", "other": "another kind of value"}


def sealed(outcome: Outcome, answer: Answer) -> Outcome:
    place = answer.place_of(outcome.line)
    line = f"line {place.line}: {place.code}" if place else ""
    detail = outcome.detail
    if outcome.kind == "error" and hasattr(builtins, detail.split(":")[0]):
        detail = detail.split(":")[0]
    elif detail not in OWN_WORDS:
        detail = IN_GENERAL.get(outcome.kind, "")
    return outcome._replace(detail=detail, line=line, printed="")
