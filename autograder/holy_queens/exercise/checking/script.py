"""The calls of our checks, as the master's graded cells make them."""

import pkgutil
import re
from types import CodeType
from typing import Any, NamedTuple

from holy_queens.exercise.reading.check_calls import CHECKS
from holy_queens.grader.course.master import Check, Master


class Script(NamedTuple):
    calls: dict[Check, CodeType]
    names: dict[str, Any]  # that they use, besides the answer's
    names_of: dict[str, set[str]]  # for each question, the words in its graded cells

    def user_of(self, name: str) -> str:
        """Names the first question whose cells use this name, if any does."""
        return next((question for question, used in self.names_of.items() if name in used), "")

    def without(self, names: list[str]) -> "Script":
        return self._replace(
            calls={c: code for c, code in self.calls.items() if c.name not in names}
        )

    def of_question(self, name: str) -> "Script":
        return self._replace(
            calls={c: code for c, code in self.calls.items() if c.question == name}
        )


def compile_script(master: Master) -> Script:
    checks = [check for check in master.checks_in(master.notebooks[0]) if not check.by_hand]
    names_of: dict[str, set[str]] = {}
    for check in checks:
        words = re.findall(r"\w+", re.sub("(?m)#.*", "", "\n".join(check.code)))
        names_of.setdefault(check.question, set()).update(words)
    calls = {c: compile(c.code.calls, "<master>", "exec") for c in checks if c.code.calls}
    names = {name: pkgutil.resolve_name(home) for name, home in CHECKS.items()}
    return Script(calls, names, names_of)
