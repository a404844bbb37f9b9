"""The part of the master that the judge runs: the graded cells, and what they draw on."""

import ast
import re
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from holy_queens.grader.course.master import Check, Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.notebook.statements import Statement, needed_by, split_cell
from holy_queens.grader.sandbox.asserts import with_values_shown

CLOCK = re.compile(
    r"\b(process_time|perf_counter|monotonic|time\.time|thread_time)(_ns)?\(|\btimeit\b"
)
BY_THE_CLOCK = "so its score may differ from one machine to the next."
NO_CLOCK = (
    "but under `holy-queens grade` it runs apart from the student's code and does not see its "
    "time. Use hidden.count_steps instead."
)


class Step(NamedTuple):
    check: Check | None  # None for what only prepares a check
    body: CodeType
    last: CodeType | None = None  # a closing expression, whose value may be partial credit


class Script(NamedTuple):
    steps: list[Step]
    answer_names: frozenset[str]
    folder: Path
    muted: tuple[str, ...]  # drawing is skipped while grading
    names_of: dict[str, set[str]]  # for each question, the words in its graded cells

    def user_of(self, name: str) -> str:
        """The first question whose cells use this name, if any does."""
        return next((question for question, used in self.names_of.items() if name in used), "")

    def of_question(self, name: str) -> "Script":
        steps = [step for step in self.steps if not step.check or step.check.question == name]
        return self._replace(steps=steps)


def compile_script(master: Master) -> Script:
    by_machine = {c.name: c for c in master.checks_in(master.notebooks[0]) if not c.by_hand}
    checks = {name: check for name, check in by_machine.items() if not check.is_beside}
    names_of: dict[str, set[str]] = {}
    for cell in (cell for cell in master.cells if cell.grade_id in by_machine):
        words = re.findall(r"\w+", re.sub("(?m)#.*", "", cell.source))
        names_of.setdefault(by_machine[cell.grade_id].question, set()).update(words)
    cells = [
        (cell, split_cell(cell.source)) for cell in master.cells if cell.kind == "code" and checks
    ]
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
            steps.append(
                graded_step(checks[cell.grade_id], found, master.rules.visible_part(cell.source))
            )
        else:
            sources = [s.source for s in found if s.key in wanted]
            steps += [Step(None, compile(source, "<master>", "exec")) for source in sources]
    return Script(steps, answer_names, master.folder, muted, names_of)


def clock_warnings(master: Master) -> list[str]:
    warnings = []
    for notebook in master.notebooks:
        sources = {notebook.name_of(cell.grade_id): cell.source for cell in notebook.cells}
        for check in master.checks_in(notebook):
            if not check.by_hand and CLOCK.search(sources[check.name]):
                effect = BY_THE_CLOCK if check.is_beside else NO_CLOCK
                warnings.append(f"The graded cell {check.name} reads a clock, {effect}")
    return warnings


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
