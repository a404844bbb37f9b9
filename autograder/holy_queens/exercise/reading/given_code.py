"""The handout's code, in which the helpers are told from the toolkit that draws and checks."""

from collections.abc import Iterable

from holy_queens.exercise.cases.calls import CLASS_NAME, TOOLKIT
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.statements import Statement, needed_by


def is_toolkit(statement: Statement) -> bool:
    return TOOLKIT in statement.binds | statement.uses


class GivenCode:
    def __init__(self, handed_out: HandedOut) -> None:
        self.handed_out, split = handed_out, handed_out.split
        self.keys = {statement.key for found in split.values() for statement in found}
        code = [cell for cell in handed_out.cells if cell.kind == "code"]
        ungraded = [
            s for cell in code if not cell.nbgrader.get("grade") for s in split[cell.source]
        ]
        stubs = [s for cell in code if cell.nbgrader.get("solution") for s in split[cell.source]]
        self.toolkit = sorted({name for s in ungraded if is_toolkit(s) for name in s.binds})
        self.definitions = [
            s for s in ungraded if not is_toolkit(s) and CLASS_NAME not in s.uses - s.binds
        ]
        self.answer_names = {name for s in stubs if not s.is_import for name in s.binds}

    def holds(self, statement: Statement) -> bool:
        return statement.key in self.keys or is_toolkit(statement)

    def prelude(self, used: Iterable[str], with_stub: bool) -> list[Statement]:
        """Gives the helpers, and any other handed-out definition that is used."""
        usable = [s for s in self.definitions if with_stub or CLASS_NAME not in s.binds]
        needed = needed_by([*self.handed_out.assignment.helpers, *used], usable)
        return [statement for statement in usable if statement.binds & needed]
