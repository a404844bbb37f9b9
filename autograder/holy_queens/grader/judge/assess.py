"""One file, from its bytes to its verdicts and mistakes."""

import hashlib

from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.answer import Answer, read_answer
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import Assessment, Mistake, Verdict
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher

from .cells import judge
from .explaining import find_mistakes, plain_mistakes
from .loading import Loader
from .script import compile_script
from .session import Session

OUR_FAULT = "the grader failed, which is our fault and not the student's"


class Assessor:
    def __init__(self, master: Master, handed_out: HandedOut, launcher: Launcher) -> None:
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        self.script = compile_script(master)

    def check_master(self) -> None:
        """A check that the model answer fails would fail every student."""
        answer = read_answer(self.master.model_answer(), self.handed_out)
        if faults := answer.syntax_error or "\n".join(self.lost_points(answer)[:3]):
            raise Refusal(
                "The master's own answer does not get full marks, so nobody was graded. The fault "
                f"is in the master or limits.toml, and not with any student.\n{faults}"
            )

    def lost_points(self, answer: Answer) -> list[str]:
        session = self.session_for(answer)
        try:
            verdicts = judge(self.script, session)
        except GraderFault as fault:
            return [str(fault)]
        finally:
            session.stop()
        points = {check.name: check.points for check in self.master.checks}
        return [
            f"{name}: {verdict.cause or verdict.message}"
            for name, verdict in verdicts.items()
            if (verdict.score or 0) < points[name]
        ]

    def session_for(self, answer: Answer) -> Session:
        return Session(Loader(self.launcher, answer, self.handed_out.toolkit))

    def assess(self, raw: bytes) -> Assessment:
        try:
            document = read_document(raw, self.master.assignment)
            return self.assess_answer(read_answer(document, self.handed_out))
        except Unreadable as cause:
            return Assessment(unreadable=str(cause))
        except Exception as fault:
            return Assessment(unreadable=f"{OUR_FAULT} ({type(fault).__name__}: {fault})")

    def assess_answer(self, answer: Answer) -> Assessment:
        assessment = Assessment(notes=list(answer.notes), flags=list(answer.flags))
        self.describe(answer, assessment)
        if answer.syntax_error:
            fact = f"Python cannot read your answer, so no check could run: {answer.syntax_error}"
            return self.fail_all(assessment, "a syntax error", fact)
        session, kind = self.session_for(answer), self.master.assignment.kind
        try:
            session.start()
            if error := session.loader.definition_error():
                assessment.flags.append(f"defining the {kind} {error}")
                fact = f"No check could run, because defining {answer.name} {error}."
                return self.fail_all(assessment, f"the {kind} cannot be defined", fact)
            verdicts = judge(self.script, session)
            session.stop()
            assessment.seconds = session.seconds
            assessment.notes += session.loader.notes()
            assessment.verdicts |= {name: v._replace(trial=None) for name, v in verdicts.items()}
            assessment.flags += [f"{name} {v.limit}" for name, v in verdicts.items() if v.limit][:1]
            self.explain(assessment, verdicts, session)
        finally:
            session.stop()
        return assessment

    def describe(self, answer: Answer, assessment: Assessment) -> None:
        """What can be said without running anything."""
        stubs = {cell.grade_id: cell.source.strip() for cell in self.handed_out.cells}
        solutions = [cell.grade_id for cell in self.master.cells if cell.nbgrader.get("solution")]
        written = {name: answer.written.get(name, "") for name in solutions}
        by_hand = [check.name for check in self.master.checks if check.by_hand]
        for name in by_hand:
            untouched = name in answer.written and answer.written[name].strip() == stubs.get(name)
            assessment.verdicts[name] = Verdict(0, "Not started.") if untouched else Verdict(None)
        assessment.listing, assessment.written = answer.listing(), written
        content = [assessment.code, *filter(None, (written.get(name) for name in by_hand))]
        assessment.digest = hashlib.sha256(repr(content).encode()).hexdigest()

    def fail_all(self, assessment: Assessment, label: str, fact: str) -> Assessment:
        checks = tuple(check.name for check in self.master.checks if not check.by_hand)
        assessment.verdicts |= dict.fromkeys(checks, Verdict(0, fact))
        assessment.mistakes = [Mistake(label, fact, checks=checks)]
        return assessment

    def explain(
        self, assessment: Assessment, verdicts: dict[str, Verdict], session: Session
    ) -> None:
        """The verdicts stand even if explaining them fails."""
        try:
            assessment.mistakes = find_mistakes(verdicts, self.master, session)
        except Exception as fault:
            assessment.flags.append(
                f"the marks stand, but in explaining them {OUR_FAULT} ({fault!r})"
            )
            assessment.mistakes = plain_mistakes(verdicts, self.master)
