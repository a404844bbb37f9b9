"""One file, from its bytes to its marks and mistakes."""

import hashlib
from typing import NamedTuple

from holy_queens.assignment.mistakes import find_mistakes
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook import CLASS_NAME
from holy_queens.grader.notebook.answer import Answer, read_answer
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import Assessment, Mark, Mistake
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher

from .cells import Verdict, judge
from .loading import Loader
from .script import compile_script
from .session import Session

OUR_FAULT = "the grader failed, which is our fault and not the student's"


class Assignment(NamedTuple):
    master: Master
    handed_out: HandedOut


class Assessor:
    def __init__(self, assignment: Assignment, launcher: Launcher) -> None:
        self.master, self.handed_out = assignment
        self.launcher, self.script = launcher, compile_script(self.master)

    def check_master(self) -> None:
        """A check that the reference answer fails would fail every student."""
        answer = read_answer(self.master.reference(), self.handed_out)
        session = self.session_for(answer)
        try:
            verdicts = [] if answer.syntax_error else judge(self.script, session)
            faults = [
                f"{v.check.name}: {v.cause or v.message}"
                for v in verdicts
                if v.score < v.check.points
            ]
        except GraderFault as fault:
            faults = [str(fault)]
        finally:
            session.stop()
        if fault_text := answer.syntax_error or "\n".join(faults[:3]):
            raise Refusal(
                "The master's own answer does not get full marks, so nobody was graded. The fault "
                f"is in the master or limits.toml, and not with any student.\n{fault_text}"
            )

    def session_for(self, answer: Answer) -> Session:
        return Session(Loader(self.launcher, answer, self.handed_out.toolkit))

    def assess(self, raw: bytes) -> Assessment:
        try:
            return self.assess_answer(read_answer(read_document(raw), self.handed_out))
        except Unreadable as cause:
            return Assessment(unreadable=str(cause))
        except Exception as fault:
            return Assessment(unreadable=f"{OUR_FAULT} ({type(fault).__name__}: {fault})")

    def assess_answer(self, answer: Answer) -> Assessment:
        assessment = Assessment(notes=list(answer.notes), flags=list(answer.flags))
        self.describe(answer, assessment)
        if answer.syntax_error:
            fact = f"Python cannot read your answer, so no check could run: {answer.syntax_error}"
            return self.without_a_class(assessment, "a syntax error", fact)
        session = self.session_for(answer)
        try:
            session.start()
            if error := session.loader.class_error():
                assessment.flags.append(f"defining the class {error}")
                fact = f"No check could run, because defining {CLASS_NAME} {error}."
                return self.without_a_class(assessment, "the class cannot be defined", fact)
            verdicts = judge(self.script, session)
            session.stop()
            assessment.seconds = session.seconds
            assessment.notes += session.loader.notes()
            assessment.marks |= {v.check.name: Mark(v.score, v.message) for v in verdicts}
            assessment.flags += [f"{v.check.name} {v.limit}" for v in verdicts if v.limit][:1]
            explain(assessment, verdicts, session)
        finally:
            session.stop()
        return assessment

    def describe(self, answer: Answer, assessment: Assessment) -> None:
        """What can be said without running anything."""
        given = {cell.grade_id: cell.source.strip() for cell in self.handed_out.cells}
        solutions = [cell.grade_id for cell in self.master.cells if cell.nbgrader.get("solution")]
        written = {name: answer.written.get(name, "") for name in solutions}
        by_hand = [check.name for check in self.master.checks if check.by_hand]
        for name in by_hand:
            untouched = name in answer.written and answer.written[name].strip() == given.get(name)
            assessment.marks[name] = Mark(0, "Not started.") if untouched else Mark(None)
        assessment.listing, assessment.written = answer.listing(), written
        content = [assessment.code, *filter(None, (written.get(name) for name in by_hand))]
        assessment.digest = hashlib.sha256(repr(content).encode()).hexdigest()

    def without_a_class(self, assessment: Assessment, label: str, fact: str) -> Assessment:
        checks = tuple(check.name for check in self.master.checks if not check.by_hand)
        assessment.marks |= dict.fromkeys(checks, Mark(0, fact))
        assessment.mistakes = [Mistake(label, fact, checks=checks)]
        return assessment


def explain(assessment: Assessment, verdicts: list[Verdict], session: Session) -> None:
    """The marks stand even if explaining them fails."""
    try:
        assessment.mistakes = find_mistakes(verdicts, session)
    except Exception as fault:
        assessment.flags.append(f"the marks stand, but in explaining them {OUR_FAULT} ({fault!r})")
        assessment.mistakes = [
            Mistake(v.check.title, v.message, checks=(v.check.name,)) for v in verdicts if v.message
        ]
