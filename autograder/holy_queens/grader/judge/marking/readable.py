"""The version of an answer in which every function parses, and the syntax errors on the way."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from holy_queens.grader.assignment import Assignment, Examiner, Question
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.judge.probe import Probe
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import needed_by, split_cell
from holy_queens.grader.results import Mistake, Place

from .charges import weighed
from .edits import Code, names_in
from .mending import spread
from .slips import find_slip
from .syntax import Block, blocks_in

Probing = Callable[[Answer, Examiner], AbstractContextManager[Probe]]
MOST_BLOCKS = 6  # that do not parse and are worth an edit


class Readable:
    def __init__(self, answer: Answer, assignment: Assignment, probing: Probing) -> None:
        self.version, self.assignment, self.probing = answer, assignment, probing
        self.errors: dict[str, list[Mistake]] = {}  # by question
        self.unreadable: set[str] = set()  # the questions whose own function no edit makes parse
        if not answer.syntax_error:
            return
        broken = [
            (index, block)
            for index, statement in enumerate(answer.statements)
            if statement.error and statement.binds
            for block in blocks_in(statement.source)
            if block.error_in(block.lines)
        ]
        for index, block in broken:
            self.version = with_block(self.version, index, block, block.stub())
        for index, block in broken[:MOST_BLOCKS]:
            self.restore(answer, index, block)
        self.version = described_anew(self.version)

    def restore(self, answer: Answer, index: int, block: Block) -> None:
        question, statement = self.owner_of(block.name), answer.statements[index]
        at, reason = block.error_in(block.lines) or (0, "")
        place = Place(statement.line + block.start + at, block.lines[at].strip()[:200])
        fact = f"Python cannot read line {place.line}: {reason}."
        if readings := block.readings():
            lines = self.best_of(readings, index, block, question)
            self.version = with_block(self.version, index, block, lines)
            mended = with_block(answer, index, block, lines).statements[index].source
            place = find_slip("syntax", answer, index, mended).place
        elif block.name == question.name:
            self.unreadable.add(question.name)
        elif not question.examiner or not block.name:
            self.unreadable.update(known.name for known in self.assignment.questions)
        mistake = Mistake(f"{question.name}: a syntax error", fact, places=(place,))
        self.errors.setdefault(question.name, []).append(mistake)

    def owner_of(self, function: str) -> Question:
        """The question that is named for it, or else the first that uses it, or else the first."""
        questions, code = self.assignment.questions, Code(described_anew(self.version))
        names = tuple(question.name for question in questions)
        if function in names:
            return self.assignment.question(function)
        for question in questions:
            parts = code.reached_from(question.name, names)
            if any(function in names_in(part) for _, part in parts):
                return question
        return questions[0]

    def best_of(
        self, readings: list[list[str]], index: int, block: Block, question: Question
    ) -> list[str]:
        if len(readings) == 1 or not question.examiner:
            return readings[0]
        cases = spread(list(question.examiner.cases()))
        calls = [case.call._replace(steps=case.call.usual_steps) for case in cases]
        with self.probing(described_anew(self.version), question.examiner) as probe:

            def passes(lines: list[str]) -> int:
                version = described_anew(with_block(self.version, index, block, lines))
                outcomes = zip(cases, probe.traced(version, calls))
                return sum(o.kind != "unfinished" and not c.fault_in(o) for c, o in outcomes)

            return max(readings, key=passes)

    def mistakes(self, question: str, worth: float, marking: Marking) -> list[Mistake]:
        errors = self.errors.get(question, [])
        if question not in self.unreadable:
            return [weighed(error, "slip", worth, marking) for error in errors]
        first = (errors or next(iter(self.errors.values())))[0]
        why = "No small edit makes it readable, so it could not be run."
        return [first._replace(cost=worth, why=why)]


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
