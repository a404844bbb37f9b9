"""The part of the master that the judge runs: the graded cells, and what they draw on."""

import ast
import re
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from holy_queens.grader.course.master import Check, Master, visible_part
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.statements import Statement, needed_by, split_cell
from holy_queens.grader.sandbox.asserts import with_values_shown
from holy_queens.grader.sandbox.counting import with_inner

CLOCK = re.compile(
    r"\b(process_time|perf_counter|monotonic|time\.time|thread_time)(_ns)?\(|\btimeit\b"
)


class Step(NamedTuple):
    check: Check | None  # None for what only prepares a check
    body: CodeType
    last: CodeType | None = None  # a closing expression, whose value may be partial credit

    @property
    def names(self) -> set[str]:
        codes = (inner for code in (self.body, self.last) if code for inner in with_inner(code))
        return {name for code in codes for name in code.co_names}


class Script(NamedTuple):
    steps: list[Step]
    answer_names: frozenset[str]
    folder: Path
    muted: tuple[str, ...]  # drawing is skipped while grading

    def user_of(self, name: str) -> str:
        """The first question whose cells use this name, if any does."""
        users = (step.check for step in self.steps if step.check and name in step.names)
        return next((check.question for check in users), "")

    def of_question(self, name: str) -> "Script":
        steps = [step for step in self.steps if not step.check or step.check.question == name]
        return self._replace(steps=steps)


def compile_script(master: Master) -> Script:
    checks = {check.name: check for check in master.checks if not check.by_hand}
    cells = [(cell, split_cell(cell.source)) for cell in master.cells if cell.kind == "code"]
    answer = [s for cell, found in cells if cell.nbgrader.get("solution") for s in found]
    answer_names = frozenset(name for s in answer if not s.is_import for name in s.binds)
    support = [
        s._replace(binds=s.binds | s.alters - {"np"} - answer_names)
        for cell, found in cells
        if cell.grade_id not in checks
        for s in found
        if not s.error and (s.is_import or not cell.nbgrader.get("solution"))
    ]
    graded = [s for cell, found in cells if cell.grade_id in checks for s in found]
    muted = (*master.assignment.drawing, "display")
    needed = needed_by({name for s in graded for name in s.uses}, support) - set(muted)
    wanted = {s.key for s in support if s.binds & needed or (s.is_import and not s.binds)}

    steps: list[Step] = []
    for cell, found in cells:
        if cell.grade_id in checks:
            steps.append(graded_step(checks[cell.grade_id], found, visible_part(cell.source)))
        else:
            sources = [s.source for s in found if s.key in wanted]
            steps += [Step(None, compile(source, "<master>", "exec")) for source in sources]
    return Script(steps, answer_names, master.folder, muted)


def clock_warnings(master: Master) -> list[str]:
    return [
        f"The graded cell {cell.grade_id} reads a clock, but under `holy-queens grade` it runs "
        "apart from the student's code and does not see its time. Use hidden.count_steps instead."
        for cell in master.cells
        if cell.nbgrader.get("grade")
        and not cell.nbgrader.get("solution")
        and CLOCK.search(cell.source)
    ]


def graded_step(check: Check, statements: list[Statement], visible: str) -> Step:
    if error := next((s.error for s in statements if s.error), None):
        raise Refusal(f"The master's cell {check.name} does not parse ({error}). Correct it.")
    tree = ast.Module([], [])
    for statement in statements:
        part = ast.parse(statement.source)
        tree.body += (with_values_shown(part) if statement.source in visible else part).body
    last = None
    if tree.body and isinstance(closing := tree.body[-1], ast.Expr):
        last = compile(ast.Expression(closing.value), "<master>", "eval")
        tree.body.pop()
    return Step(check, compile(tree, "<master>", "exec"), last)
