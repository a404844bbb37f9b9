"""Mending a notebook's functions, with the statements of its test cells as the cases."""

import ast
import builtins
import difflib
from collections.abc import Callable
from typing import NamedTuple

from holy_queens.grader.calls.trial import Trial
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import needed_by, split_cell
from holy_queens.grader.repair.edits.rounds import ROUNDS_FOR_FUNCTIONS
from holy_queens.grader.results import Verdict
from holy_queens.grader.running.restoring import Planned
from holy_queens.grader.sandbox.scratch import Contents
from holy_queens.grader.sandbox.watchdog import Allowance

from .assert_cases import MOST_CASES, MOST_STEPS_OF_THE_MODEL, Case, cases_in, distance
from .code import Code, defined_by, in_order, names_in, parsed
from .findings import Slip
from .loading import Loader
from .mending import Mender, Task, Version
from .probe import LONGEST_CALL, Probe, evenly
from .session import Session
from .slips import slip_between

MOST_STEPS = 200_000  # for one question
MOST_SECONDS = 0.1  # for all cases of the model answer; a plot takes longer
LONGEST_WAIT = 4  # seconds, for any cell or statement that the mender runs
MOST_GUESSES = 2
LEAST_KEPT = 0.6  # of the edited functions' code; a mend that keeps less is another answer
Plan = list[Planned]


class Mend(NamedTuple):
    slips: list[Slip]
    plan: Plan


def shortened(full: Allowance) -> Allowance:
    return full.times(min(1, LONGEST_WAIT / full.cpu))


def answer_in(plan: Plan, tests: Plan) -> Answer:
    """Gathers the statements on which the tests draw. Their cells are the plan's keys."""
    statements = []
    for key, planned in enumerate(plan[: plan.index(tests[0])]):
        for statement in split_cell(planned.source, key):
            is_given = planned.own is None
            if planned.notebook == tests[0].notebook and (statement.binds or not planned.check):
                statements.append(statement._replace(origin="handed out" if is_given else "own"))
    own = [statement for test in tests for statement in split_cell(test.source)]
    used = {name for s in own for name in s.uses} - {name for s in own for name in s.binds}
    answer = Answer("", [], statements, frozenset(needed_by(used, statements)), "", {})
    kept = [s for s in statements if not s.error and (s.is_import or answer.is_essential(s))]
    return answer._replace(statements=kept)


def called_by(cases: list[Case], answer: Answer) -> tuple[str, ...]:
    """Names the student's functions and methods that the cases name, or Python calls for them."""
    named = {n for c in cases for n in names_in(parsed(f"{c.call.setup}\n{c.call.statement}"))}
    functions = (p.tree.name for p in Code(answer).parts if isinstance(p.tree, ast.FunctionDef))
    return tuple(name for name in functions if name in named or name.startswith("__"))


def used_by(names: tuple[str, ...], answer: Answer) -> set[str]:
    return {name for part in Code(answer).reached_by(names, ()) for name in names_in(part.tree)}


def with_edits(plan: Plan, before: Answer, after: Answer) -> Plan:
    plan = list(plan)
    for old, new in reversed(list(zip(before.statements, after.statements))):
        if old.source != new.source:
            lines = plan[old.cell].source.split("\n")
            lines[old.line - 1 : old.line + old.source.count("\n")] = [new.source]
            plan[old.cell] = plan[old.cell]._replace(source="\n".join(lines))
    return plan


def share_kept(before: Answer, after: Answer) -> float:
    def shape(answer: Answer, names: set[str]) -> list[str]:
        trees = [p.tree for p in Code(answer).parts if defined_by(p.tree) & names]
        nodes = [node for tree in trees for node in in_order(tree)[1:]]
        return [type(node).__name__ for node in nodes if not isinstance(node, ast.arg)]

    old, new = ({ast.dump(p.tree): p.tree for p in Code(a).parts} for a in (before, after))
    edited = {name for key in new.keys() - old.keys() for name in defined_by(new[key])}
    if not edited:
        return 1
    if "Name" not in shape(before, edited):  # it gives a fixed value, and works nothing out
        return 0
    return difflib.SequenceMatcher(None, shape(before, edited), shape(after, edited)).ratio()


def has_odd_chain(answer: Answer) -> bool:
    """Nobody means `a >= b <= c`, so code that still has one passes by luck."""
    ways = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE}, {ast.Eq})
    nodes = (node for part in Code(answer).parts for node in in_order(part.tree))
    chains = ({*map(type, n.ops)} for n in nodes if isinstance(n, ast.Compare) and n.ops[1:])
    return not all(any(chain <= way for way in ways) for chain in chains)


def one_a_line(slips: list[Slip]) -> list[Slip]:
    """Edits of the same line mend one slip."""
    joined: dict[object, Slip] = {}
    for slip in slips:
        first = joined.get(slip.places)
        joined[slip.places] = first._replace(diff=f"{first.diff}\n{slip.diff}") if first else slip
    return list(joined.values())


class AssertTrials:
    """Tries the statements of test cells on an answer, and on the mender's edits of it."""

    def __init__(self, launcher: Launcher, folder: Contents) -> None:
        self.launcher, self.folder = launcher, folder

    def surveyed(self, answer: Answer, cases: list[Case]) -> tuple[Probe, list[Trial]]:
        loader = Loader(self.launcher, answer, [], self.folder)
        loader.full = shortened(loader.full)
        probe = Probe(Session(loader))
        limits = [case.call.usual_steps for case in cases]
        return probe, probe.traced_trials(answer, [], list(cases), limits)[0]

    def usable_cases(self, model: Plan, tests: Plan) -> list[Case]:
        """Gives the cases that the model answer passes quickly, each with the steps others get."""
        answer = answer_in(model, tests)
        cases = evenly([case for test in tests for case in cases_in(test.source)], MOST_CASES)
        if not called_by(cases, answer):
            return []
        probe, trials = self.surveyed(answer, cases)
        watchdog = probe.session.process.watchdog
        before = watchdog.cpu
        probe.traced_trials(answer, [], list(cases), [MOST_STEPS_OF_THE_MODEL] * len(cases))
        is_quick = probe.session.is_running and watchdog.cpu - before < MOST_SECONDS
        probe.session.stop()
        usable = []
        for trial in (trial for trial in trials if is_quick and not trial.fault):
            steps = 300 + 10 * (MOST_STEPS_OF_THE_MODEL - trial.outcome.steps_left)
            usable.append(Case(trial.call._replace(usual_steps=min(steps, LONGEST_CALL))))
        return usable

    def mend(
        self,
        answer: Answer,
        plan: Plan,
        cases: list[Case],
        others: tuple[str, ...],
        passes: Callable[[Plan], bool],
    ) -> Mend | None:
        """`others` are functions that another question fails on. `passes` runs the real tests."""
        names = tuple(name for name in called_by(cases, answer) if name not in others)
        hidden = (name for s in answer.statements for name in s.binds if hasattr(builtins, name))
        names += tuple(sorted(hidden))
        needed = used_by(names, answer) & {*others}
        probe, trials = self.surveyed(answer, cases)

        def confirm(version: Version) -> Verdict | None:
            probe.session.stop()
            is_small = share_kept(answer, version.answer) >= LEAST_KEPT
            is_right = (
                is_small
                and needed <= used_by(names, version.answer)
                and not has_odd_chain(version.answer)
                and passes(with_edits(plan, answer, version.answer))
            )
            return None if is_right else Verdict(0)

        try:
            task = Task(names, others, distance, MOST_STEPS, ROUNDS_FOR_FUNCTIONS, MOST_GUESSES)
            nearest = Mender(probe, task, trials, confirm).nearest()
        finally:
            probe.session.stop()
        if not nearest.is_right:
            return None
        slips = [
            slip_between(v.step.edit.kind, v.step.parent.answer, v.answer, v.step.statement)
            for v in nearest.path()
            if v.step
        ]
        return Mend(one_a_line(slips), with_edits(plan, answer, nearest.answer))
