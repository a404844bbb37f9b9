"""One file, from its bytes to its verdicts and mistakes."""

import hashlib
from typing import NamedTuple

from holy_queens.grader.assignment import Question
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.bounds import bounded_reading
from holy_queens.grader.notebook.document import Document, read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import Modules
from holy_queens.grader.notebook.reading import Reading, read_answer
from holy_queens.grader.notebook.written import written_answer
from holy_queens.grader.results import Assessment, Doubt, Verdict
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher
from holy_queens.grader.sandbox.outcome import Outcome

from .borrowing import borrowing_in
from .cells import judge
from .doubts import doubts_on
from .loading import Loader
from .marking.marker import Marker, as_the_cells_say
from .marking.workbench import Workbench
from .script import compile_script
from .session import Session

OUR_FAULT = "the grader failed, which is our fault and not the student's"


class Run(NamedTuple):
    """One version of an answer, judged."""

    answer: Answer
    verdicts: dict[str, Verdict]
    assessment: Assessment

    @property
    def failures(self) -> list[tuple[str, str]]:
        return [
            (name, verdict.message) for name, verdict in self.verdicts.items() if verdict.message
        ]

    def score_for(self, checks: list[str]) -> float:
        scores = [self.verdicts[name].score or 0 for name in checks if name in self.verdicts]
        return sum(scores) + sum(self.assessment.credit.get(name, 0) for name in checks)


class Assessor:
    def __init__(
        self, master: Master, handed_out: HandedOut, launcher: Launcher, marking: Marking
    ) -> None:
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        self.script = compile_script(master)
        self.marking = marking

    def check_master(self) -> None:
        """A check that the model answer fails would fail every student."""
        try:
            answer = read_answer(self.master.model_answer(), self.handed_out).whole
            verdicts = self.run(answer).verdicts
        except (GraderFault, Unreadable) as fault:
            faults = [str(fault)]
        else:
            points = {check.name: check.points for check in self.master.checks}
            lost = {name: v for name, v in verdicts.items() if (v.score or 0) < points[name]}
            faults = [f"{name}: {v.cause or v.message}" for name, v in lost.items()]
        if faults:
            raise Refusal(
                "The master's own answer does not get full marks, so nobody can be graded. The "
                "fault is in the master or limits.toml, and not with any student.\n"
                + "\n".join(faults[:3])
            )

    def session_for(self, answer: Answer, step_limit: int = 0) -> Session:
        return Session(Loader(self.launcher, answer, self.handed_out.toolkit), step_limit)

    def assess(self, raw: bytes, beside: Modules | None = None) -> Assessment:
        try:
            with bounded_reading():
                document = read_document(raw, self.master.assignment)
                reading = read_answer(document, self.handed_out, beside)
            assessment = self.assess_reading(reading)
            self.describe(document, reading, assessment)
        except Unreadable as cause:
            return Assessment(unreadable=str(cause))
        except Exception as fault:
            cause_text = f"{OUR_FAULT} ({type(fault).__name__}: {fault})"
            return Assessment(unreadable=cause_text, is_certain=False)
        return assessment

    def assess_reading(self, reading: Reading) -> Assessment:
        """Each question gets the best that any version of the answer earns."""
        runs: dict[object, Run] = {}
        for answer in (reading.whole, *reading.earlier):
            run = self.run(answer)
            if not run.failures:
                runs = {None: run}
                break
            runs.setdefault((*answer.listing(), *run.failures), run)
        for run in runs.values():
            self.mark(run)
        assessment = self.best_of(list(runs.values()))
        if assessment.mistakes and reading.version_doubt:
            self.doubt(assessment, reading.version_doubt)
        if borrowing := borrowing_in(reading.whole, self.handed_out):
            text = f"the answer {borrowing} the handout's own checking code"
            assessment.doubts.append(Doubt(next(iter(self.master.questions())), text))
        return assessment

    def best_of(self, runs: list[Run]) -> Assessment:
        columns = self.master.columns()
        everything = [name for checks in columns.values() for name in checks]
        runs = sorted(runs, key=lambda run: -run.score_for(everything))
        best = runs[0].assessment
        for question, checks in columns.items():
            other = max(runs, key=lambda run: run.score_for(checks)).assessment
            if other is not best:
                best.verdicts |= {n: v for n, v in other.verdicts.items() if n in checks}
                best.credit = {n: back for n, back in best.credit.items() if n not in checks}
                best.credit |= {n: back for n, back in other.credit.items() if n in checks}
                best.doubts = [doubt for doubt in best.doubts if doubt.question != question]
                best.doubts += [doubt for doubt in other.doubts if doubt.question == question]
                best.mistakes = [m for m in best.mistakes if m.question != question]
                best.mistakes += [m for m in other.mistakes if m.question == question]
        return best

    def run(self, answer: Answer) -> Run:
        assessment, session = Assessment(), self.session_for(answer)
        try:
            verdicts = self.judge_in(session, assessment)
        finally:
            session.stop()
        assessment.verdicts = {
            n: v._replace(outcome=None, trial=None, calls=()) for n, v in verdicts.items()
        }
        assessment.seconds, assessment.notes = session.seconds, session.loader.notes()
        # Marking judges a limit that a trial met, since it can try the call again.
        limited = [name for name, v in verdicts.items() if v.limit and not v.trial]
        for name in limited[:1]:
            question = self.master.check(name).question
            assessment.doubts.append(Doubt(question, f"{name} {verdicts[name].limit}"))
        assessment.flags += [verdict.doubt for verdict in verdicts.values() if verdict.doubt]
        for doubt in doubts_on(verdicts, session.loader):
            self.doubt(assessment, doubt)
        return Run(answer, verdicts, assessment)

    def judge_in(self, session: Session, assessment: Assessment) -> dict[str, Verdict]:
        answer = session.loader.answer
        if answer.syntax_error:
            return self.all_fail(f"Python cannot read your answer: {answer.syntax_error}")
        session.start()
        if error := session.loader.definition_error():
            assessment.flags.append(f"defining the {self.master.assignment.kind} {error.described}")
            message = f"No check could run, because defining {answer.name} {error.described}."
            return self.all_fail(message, error)
        return judge(self.script, session)

    def all_fail(self, message: str, outcome: Outcome | None = None) -> dict[str, Verdict]:
        verdict = Verdict(0, message, outcome=outcome)
        return {check.name: verdict for check in self.master.checks if not check.by_hand}

    def doubt(self, assessment: Assessment, cause: str) -> None:
        text = f"the lost points may be the fault of our set-up: {cause}"
        failed = [name for name, verdict in assessment.verdicts.items() if verdict.message]
        questions = dict.fromkeys(self.master.check(name).question for name in failed)
        assessment.doubts += [Doubt(question, text) for question in questions]
        assessment.is_certain = False

    def mark(self, run: Run) -> None:
        """The verdicts stand even if marking fails."""
        assessment, verdicts = run.assessment, run.verdicts
        if not run.failures:
            return
        bench = Workbench(self.master, self.script, self.session_for)
        try:
            marks = Marker(bench, self.marking, run.answer, verdicts).mark()
            assessment.mistakes, assessment.credit = marks.mistakes, marks.credit
            assessment.doubts += marks.doubts
        except Exception as fault:
            assessment.flags.append(f"no credit is given back, because {OUR_FAULT} ({fault!r})")
            assessment.is_certain = False
            assessment.mistakes = as_the_cells_say(self.master, Question(""), verdicts, {})
        finally:
            self.launcher.stop_running()

    def describe(self, document: Document, reading: Reading, assessment: Assessment) -> None:
        """Adds what can be said without running anything."""
        assessment.notes = reading.notes + assessment.notes
        assessment.flags = reading.flags + assessment.flags
        main, answers = self.master.main_answer().grade_id, {}
        for cell in self.master.cells:
            if cell.nbgrader.get("solution") and cell.grade_id != main:
                answers[cell.grade_id] = written_answer(
                    document.cells, self.handed_out, cell.grade_id
                )
        by_hand = [check.name for check in self.master.checks if check.by_hand]
        for name in by_hand:
            is_untouched = name in answers and answers[name].is_untouched
            assessment.verdicts[name] = Verdict(0, "Missing.") if is_untouched else Verdict(None)
        assessment.written = {name: answer.text for name, answer in answers.items()}
        assessment.listing = reading.whole.listing(self.handed_out.answer_names)
        code = "\n\n".join(source for _, source in reading.whole.listing())
        content = [code, *filter(None, map(assessment.written.get, by_hand))]
        assessment.digest = hashlib.sha256(repr(content).encode()).hexdigest()
