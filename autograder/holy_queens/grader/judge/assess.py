"""One file, from its bytes to its verdicts and mistakes."""

import hashlib

from holy_queens.grader.assignment import Question
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.answer import Answer, read_answer
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import Assessment, Verdict
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher

from .cells import judge
from .loading import Loader
from .marking.marker import Marker
from .script import compile_script
from .session import Session

OUR_FAULT = "the grader failed, which is our fault and not the student's"


class Assessor:
    def __init__(
        self, master: Master, handed_out: HandedOut, launcher: Launcher, marking: Marking
    ) -> None:
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        self.script = compile_script(master)
        self.marker = Marker(master, self.script, marking, self.session_for)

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

    def session_for(self, answer: Answer, step_limit: int = 0) -> Session:
        return Session(Loader(self.launcher, answer, self.handed_out.toolkit), step_limit)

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
        verdicts = self.judge_answer(answer, assessment)
        assessment.verdicts |= {n: v._replace(trial=None, calls=()) for n, v in verdicts.items()}
        if any(verdict.message for verdict in verdicts.values()):
            self.mark(answer, verdicts, assessment)
        return assessment

    def judge_answer(self, answer: Answer, assessment: Assessment) -> dict[str, Verdict]:
        if answer.syntax_error:
            return self.all_fail(f"Python cannot read your answer: {answer.syntax_error}")
        session = self.session_for(answer)
        try:
            session.start()
            if error := session.loader.definition_error():
                assessment.flags.append(f"defining the {self.master.assignment.kind} {error}")
                return self.all_fail(f"No check could run, because defining {answer.name} {error}.")
            verdicts = judge(self.script, session)
        finally:
            session.stop()
        assessment.seconds = session.seconds
        assessment.notes += session.loader.notes()
        assessment.flags += [f"{name} {v.limit}" for name, v in verdicts.items() if v.limit][:1]
        return verdicts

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

    def all_fail(self, message: str) -> dict[str, Verdict]:
        return {c.name: Verdict(0, message) for c in self.master.checks if not c.by_hand}

    def mark(self, answer: Answer, verdicts: dict[str, Verdict], assessment: Assessment) -> None:
        """The verdicts stand even if marking fails."""
        try:
            self.marker.mark(answer, verdicts, assessment)
        except Exception as fault:
            assessment.flags.append(f"no credit is given back, because {OUR_FAULT} ({fault!r})")
            assessment.credit, assessment.is_certain = {}, False
            assessment.mistakes = self.marker.as_the_cells_say(Question(""), verdicts, [])
