"""Reading the master's graded cells: their questions, and their calls of our checks."""

import ast
import builtins

from holy_queens.exercise.cases.calls import CLASS_NAME
from holy_queens.grader.course.master import Check, CheckCode, CheckReader, Master, Notebook
from holy_queens.grader.course.questions import is_made_up
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.statements import Statement, split_cell
from holy_queens.grader.package import PACKAGE

# The checks that are made outside the student's process, by their names in graded cells.
CHECKS = {
    "check_propagate": "holy_queens.handout.checks:check_propagate",
    "check_search": "holy_queens.handout.checks:check_search",
    "hidden": "holy_queens.hidden",
}


class ExerciseCheckReader(CheckReader):
    """Any further notebook of the assignment is read in the usual way."""

    def questions_in(self, notebook: Notebook, before: list[Check]) -> dict[str, str]:
        if notebook.name != self.course.name:
            return super().questions_in(notebook, before)
        if not answer_cells(notebook):
            raise Refusal("The master has no answer cell. Mark the answer as an autograded answer.")
        return {cell.grade_id: self.question_of(cell.grade_id) for cell in notebook.cells}

    def question_of(self, cell_id: str) -> str:
        """A cell that belongs to none of ours starts a question, named by its id up to a _."""
        for question in self.course.assignment.questions:
            if cell_id.lower().startswith(question):
                return question
        if is_made_up(cell_id):
            return "other"
        return cell_id.split("_")[0] or cell_id

    def code_of(self, notebook: Notebook, test: Cell) -> CheckCode:
        if notebook.name != self.course.name:
            return super().code_of(notebook, test)
        return with_calls_apart(test.source)


def answer_cells(notebook: Notebook) -> list[Cell]:
    return [c for c in notebook.cells if c.kind == "code" and c.nbgrader.get("solution")]


def cell_of_the_class(master: Master) -> Cell:
    cells = answer_cells(master.notebooks[0])
    return next((cell for cell in cells if master.assignment.is_opened_in(cell.source)), cells[0])


def with_calls_apart(source: str) -> CheckCode:
    statements = split_cell(source)
    imports = [s for s in statements if s.is_import and PACKAGE.name in s.source]
    checks = set(CHECKS).union(*(s.binds for s in imports))
    if not (calls := [s for s in statements if is_a_check(s, checks)]):
        return CheckCode("", source)
    others = [s for s in statements if s not in calls and s not in imports]
    unused = [s for s in imports if not any(s.binds & other.uses for other in others)]
    lines = source.split("\n")
    for statement in (*calls, *unused):
        first, count = statement.line - 1, statement.source.count("\n") + 1
        lines[first : first + count] = ["#"] * count
    return CheckCode(
        "\n".join(s.source for s in (*imports, *calls)), "\n".join(lines) if others else ""
    )


def is_a_check(statement: Statement, checks: set[str]) -> bool:
    """True for a call of a check with the class, and then only values that are written out."""
    if statement.error or not statement.uses & checks:
        return False
    match ast.parse(statement.source).body:
        case [ast.Expr(ast.Call(function, [ast.Name(name), *values], keywords))] if (
            name == CLASS_NAME
        ):
            nodes = (node for value in (*values, *keywords) for node in ast.walk(value))
            names = {node.id for node in nodes if isinstance(node, ast.Name)}
            return ast.unparse(function).split(".")[0] in checks and names <= {*dir(builtins)}
    return False
