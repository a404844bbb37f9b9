"""Trying one question's tests on slips in its model answer."""

import time
from dataclasses import dataclass, field

from holy_queens.grader.calls.asserting import Asserting
from holy_queens.grader.repair.assert_cases import PASSED, cases_in
from holy_queens.grader.repair.examples import Example, ExampleMaker
from holy_queens.grader.repair.probe import Probe
from holy_queens.grader.repair.rerunning import Rerunner, are_passed
from holy_queens.grader.repair.tested_code import answer_in, called_by, probe_of, with_edits
from holy_queens.grader.repair.ties import without_ties
from holy_queens.grader.running.verdicts import result_of

from .choice import Suggestion
from .liberties import allowed
from .mutants import Mutant, mutants_of
from .suspects import ROOM, Suspect, differences_of, passes_all, tried

TRIES = 400  # inputs for each function
MOST_SECONDS = 8  # for the slips of one question
LONGEST_TEST = 200  # characters of a line that is suggested
NOT_ALONE = "its tests need the whole notebook, as when another cell writes their file"


class NotExamined(Exception):
    """Its words say why."""


@dataclass
class Examined:
    tests: list[Asserting]  # the statements of its tests that can run without the notebook
    examples: list[Example]
    caught: int = 0  # slips that the tests fail
    slips: list[Suspect] = field(default_factory=list)  # that they pass
    untried: int = 0  # slips for which there was no time
    passed_over: list[str] = field(default_factory=list)  # functions that have no examples
    students: list[Suspect] = field(default_factory=list)  # all with full marks
    left_out: int = 0  # further ones, which no longer pass or cannot be tried
    suggestions: list[Suggestion] = field(default_factory=list)


class Examiner:
    def __init__(self, rerunner: Rerunner, question: str, others: tuple[str, ...]) -> None:
        """`others` are functions whose slips belong to other questions."""
        self.rerunner, self.question, self.others = rerunner, question, others
        self.plan = rerunner.model_plan
        self.cells = rerunner.tests_of(question, self.plan)

    def examine(self) -> Examined:
        rerunner = self.rerunner
        if not self.cells:
            raise NotExamined("it has no test cell that runs in the notebook")
        if not rerunner.cost_of(self.question).is_passed:
            raise NotExamined("the model answer does not pass its tests")
        model = answer_in(self.plan, self.cells)
        probe = probe_of(model, rerunner.judge.launcher, rerunner.model_folder)
        try:
            return self.examine_in(probe)
        finally:
            probe.session.stop()

    def examine_in(self, probe: Probe) -> Examined:
        maker = ExampleMaker(probe, [cell.source for cell in self.cells])
        names = [name for name in maker.names if name not in self.others] or maker.names
        varied = (maker.examples(name, TRIES, takes_liberties=True) for name in names)
        examples = [e for own in varied for e in without_ties(own, maker)]
        if not (examples := [example for example in examples if len(example.test) <= LONGEST_TEST]):
            is_called = called_by(list(cases_in(c.source for c in self.cells)), probe.answer)
            raise NotExamined(
                NOT_ALONE if is_called and not names else why_no_examples(names, maker)
            )
        statements = [case.call for case in cases_in(cell.source for cell in self.cells)]
        outcomes = tried(probe, probe.answer, statements, len(statements))
        tests = [
            test._replace(usual_steps=300 + ROOM * test.usual_steps - outcome.steps_left)
            for test, outcome in zip(statements, outcomes)
            if outcome.value == PASSED
        ]
        found = Examined(tests, examples)
        found.passed_over = sorted({*names} - {e.input.name for e in examples})
        called = dict.fromkeys(call.name for example in examples for call in example.input.calls)
        passing = self.passing_mutants(probe, found, tuple(called))
        numbers = {i: n for n, i in enumerate(sorted(allowed(examples, passing, maker)))}
        found.examples = [examples[i] for i in numbers]
        needs_the_notebook = len(tests) < len(statements) or self.has_partial_credit()
        deadline = time.monotonic() + MOST_SECONDS / 2
        for mutant, failed in passing:
            if not (differences := {numbers[i]: failed[i] for i in failed if i in numbers}):
                continue
            if needs_the_notebook and time.monotonic() > deadline:
                found.untried += 1
            elif needs_the_notebook and not self.passes_in_the_notebook(mutant, probe):
                found.caught += 1
            else:
                found.slips.append(Suspect(mutant.words, differences))
        return found

    def passing_mutants(
        self, probe: Probe, found: Examined, names: tuple[str, ...]
    ) -> list[tuple[Mutant, dict[int, str]]]:
        """Gives each with its differences, and counts the others."""
        others = tuple(name for name in self.others if name not in names)
        marks, passing = self.rerunner.master.rules.solution_marks, []
        calls, deadline = [e.call for e in found.examples], time.monotonic() + MOST_SECONDS
        for mutant in mutants_of(probe.answer, names, others, self.plan, marks):
            if time.monotonic() > deadline:
                found.untried += 1
            elif passes_all(probe, mutant.answer, found.tests):
                passing.append((mutant, differences_of(probe, mutant.answer, calls)))
            else:
                found.caught += 1
        return passing

    def has_partial_credit(self) -> bool:
        """True if a test cell ends in a value, which may be its score."""
        model = self.rerunner.judge.model
        return any(result_of(model.cells[model.key_of(cell.check)]) for cell in self.cells)

    def passes_in_the_notebook(self, mutant: Mutant, probe: Probe) -> bool:
        plan = with_edits(self.plan, probe.answer, mutant.answer)
        return are_passed(self.rerunner.verdicts([self.question], plan, self.rerunner.model_folder))


def why_no_examples(functions: list[str], maker: ExampleMaker) -> str:
    if not functions:
        return "its tests call no function or class of the answer with arguments"
    names = ", ".join(f"`{name}`" for name in functions)
    if kinds := sorted(filter(None, maker.other_results)):
        return f"{names} gives a {kinds[0]}, which a test of one line cannot write out"
    if not maker.gives_results & {*functions}:
        return f"{names} gives no result, and changes no argument"
    return (
        f"{names} is slow or random, or its inputs or results are too long for a test of one line"
    )
