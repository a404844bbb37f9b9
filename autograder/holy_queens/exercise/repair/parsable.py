"""The version of an answer in which every function parses, and the syntax errors on the way."""

import itertools

from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import needed_by, split_cell
from holy_queens.grader.repair.code import FEWEST_STATEMENTS, Code, names_in
from holy_queens.grader.repair.findings import Slip
from holy_queens.grader.repair.pricing import FLOORS
from holy_queens.grader.repair.slips import slip_between
from holy_queens.grader.results import Mistake, Place

from .questions import QUESTIONS, Question, question_named
from .syntax import Block, Reading, blocks_in, code_lines
from .workbench import Workbench

MOST_BLOCKS = 6  # that do not parse and are worth an edit


def cannot_read(line: int, reason: str) -> str:
    return f"Python cannot read line {line}: {reason}" + ("" if reason.endswith("?") else ".")


class Parsable:
    def __init__(self, answer: Answer, bench: Workbench) -> None:
        self.version, self.bench = answer, bench
        self.slips: dict[str, list[Slip]] = {}  # by question
        # The questions whose own function no edit makes parse, each with its length in lines.
        self.unreadable: dict[str, tuple[Slip, int]] = {}
        if not answer.syntax_error:
            return
        broken = [
            (index, block)
            for index, statement in enumerate(answer.statements)
            if statement.error and statement.binds
            for block in blocks_in(statement.source)
            if block.error_in(block.lines)
        ]
        readings = [block.readings() for _, block in broken[:MOST_BLOCKS]]
        # Each is chosen while the others have their likeliest reading, since they call one another.
        for (index, block), found in itertools.zip_longest(broken, readings):
            lines = found[0][-1].lines if found else block.stub()
            self.version = with_block(self.version, index, block, lines)
        habits: set[tuple[str, str]] = set()
        for (index, block), found in zip(broken, readings):
            self.restore(answer, index, block, found, habits)
        self.version = described_anew(self.version)

    def restore(
        self,
        answer: Answer,
        index: int,
        block: Block,
        readings: list[Reading],
        habits: set[tuple[str, str]],
    ) -> None:
        question = self.owner_of(block.name)
        if not readings:
            self.set_aside(answer, index, block, question)
            return
        reading, before = self.best_of(readings, index, block, question), block.lines
        self.version = with_block(self.version, index, block, reading[-1].lines)
        slips = self.slips.setdefault(question.name, [])
        for habit, lines in reading:
            versions = (with_block(answer, index, block, text) for text in (before, lines))
            slip = slip_between("syntax", next(versions), next(versions), index)
            reason = (block.error_in(before) or (0, 0, ""))[2]
            slip = slip._replace(fact=cannot_read(slip.places[0].line, reason))
            if (question.name, habit) in habits:  # one fault, typed again
                last = slips.pop()
                slip = last._replace(
                    places=last.places + slip.places, diff=f"{last.diff}\n{slip.diff}"
                )
            habits.add((question.name, habit))
            slips.append(slip)
            before = lines

    def set_aside(self, answer: Answer, index: int, block: Block, question: Question) -> None:
        at, _, reason = block.error_in(block.lines) or (0, 0, "")
        line = answer.statements[index].line + block.start + at
        place = Place(line, block.lines[at].strip()[:200], "raised")
        slip = Slip("syntax", (place,), fact=cannot_read(line, reason))
        is_a_part = block.name and (question.examiner or block.name == question.name)
        for name in [question.name] if is_a_part else [q.name for q in QUESTIONS]:
            self.unreadable.setdefault(name, (slip, code_lines(block.lines) - 1))

    def owner_of(self, function: str) -> Question:
        """Gives the question named for it, or else the first to use it, or else the first."""
        questions, code = QUESTIONS, Code(described_anew(self.version))
        names = tuple(question.name for question in questions)
        if function in names or function in self.bench.master.columns():
            return question_named(function)
        for question in questions:
            parts = code.reached_by((question.name,), names)
            if any(function in names_in(part.tree) for part in parts):
                return question
        return question_named(self.bench.script.user_of(function) or questions[0].name)

    def best_of(
        self, readings: list[Reading], index: int, block: Block, question: Question
    ) -> Reading:
        if len(readings) == 1 or not (examiner := question.examiner):
            return readings[0]
        versions = [
            described_anew(with_block(self.version, index, block, reading[-1].lines))
            for reading in readings
        ]
        distances = [self.bench.distance(version, examiner) for version in versions]
        nearest = readings[distances.index(min(distances))]
        # A move can come nearer only by cutting off another fault. The mender tries moves later.
        is_a_move = all(repair.habit == "indent" for repair in nearest)
        return readings[0] if is_a_move and min(distances) else nearest

    def as_mistake(self, question: str, worth: float) -> Mistake:
        slip, length = self.unreadable[question]
        kept = FLOORS["begun" if length >= FEWEST_STATEMENTS else "none"]
        why = "No small edit makes it readable, so it could not be run."
        cost = round(worth * (1 - kept), 2)
        return Mistake(
            f"{question}: a syntax error", slip.fact, cost=cost, why=why, places=slip.places
        )


def with_block(version: Answer, index: int, block: Block, lines: list[str]) -> Answer:
    whole = version.statements[index].source.split("\n")
    whole[block.start : block.start + len(lines)] = lines
    return version.with_source(index, "\n".join(whole))


def described_anew(version: Answer) -> Answer:
    """What a statement uses is known only once it parses."""
    statements = [
        part._replace(line=s.line + part.line - 1, cell=s.cell)
        for s in version.statements
        for part in ([s._replace(line=1)] if s.uses else split_cell(s.source))
    ]
    essential = frozenset(needed_by(version.essential, statements))
    return version._replace(essential=essential).with_statements(statements)
