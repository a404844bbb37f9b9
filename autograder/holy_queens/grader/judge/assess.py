"""One student's files, from their bytes to verdicts and mistakes."""

import hashlib

from holy_queens.grader.assignment import Question
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import Files
from holy_queens.grader.marking.marker import as_the_cells_say
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.bounds import bounded_reading
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import modules_among
from holy_queens.grader.notebook.notebook_notes import cell_notes
from holy_queens.grader.notebook.reading import read_answer
from holy_queens.grader.results import Assessment, Verdict
from holy_queens.grader.running.notebooks import Beside
from holy_queens.grader.sandbox.launcher import Launcher

from .answers import add_answers, answers_in
from .exercise import OUR_FAULT, ExerciseJudge


class Assessor:
    def __init__(
        self, master: Master, handed_out: HandedOut, launcher: Launcher, marking: Marking
    ) -> None:
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        self.beside = Beside(master, handed_out, launcher)
        self.exercise = ExerciseJudge(master, handed_out, launcher, marking, self.beside.given)

    def assess(self, raw: bytes | None, files: Files | None = None) -> Assessment:
        """`raw` is the first notebook, if it was handed in. Any further ones are among `files`."""
        first, *further = self.master.notebooks
        try:
            assessment = self.assess_notebook(first, raw, files or {})
            for notebook in further:
                own = (files or {}).get(notebook.file)
                assessment.add(self.assess_notebook(notebook, own, files or {}))
        except Unreadable as cause:
            return Assessment(unreadable=str(cause))
        except Exception as fault:
            cause_text = f"{OUR_FAULT} ({type(fault).__name__}: {fault})"
            return Assessment(unreadable=cause_text, is_certain=False)
        return assessment

    def assess_notebook(self, notebook: Notebook, raw: bytes | None, files: Files) -> Assessment:
        if raw is None:
            return self.missing(notebook)
        handed_out, checks = self.handed_out.of(notebook.name), self.master.checks_in(notebook)
        with bounded_reading():
            document = read_document(raw, handed_out.assignment)
            cells, is_plain = document.cells, handed_out.assignment.is_plain
            reading = None if is_plain else read_answer(document, handed_out, modules_among(files))
            answers = answers_in(cells, notebook, self.master, handed_out)
        shown = {i for answer in answers.values() for i in answer.cells}
        judged = self.beside.judge(notebook, cells, files, shown)
        if reading:

            def judge_again(version: Answer) -> dict[str, Verdict]:
                return self.beside.judge(notebook, version.put_into(cells), files).verdicts

            assessment = self.exercise.assess_reading(reading, judged.verdicts, judge_again)
        else:
            assessment = self.as_the_cells_say(judged.verdicts)
            assessment.notes = document.notes + cell_notes(cells, handed_out)
            assessment.listing = handed_out.own_code(cells)
        assessment.seconds += judged.seconds
        assessment.doubts += judged.doubts
        assessment.flags += [verdict.doubt for verdict in judged.verdicts.values() if verdict.doubt]
        assessment.is_certain &= all(trouble.is_limit for trouble in judged.troubles)
        by_hand = [check.name for check in checks if check.by_hand]
        add_answers(assessment, answers, judged.outputs, by_hand)
        listing = reading.whole.listing() if reading else assessment.listing
        content = ["\n\n".join(source for _, source in listing)]
        content += filter(None, map(assessment.written.get, by_hand))
        content += [content for answer in answers.values() for _, content in answer.pictures]
        assessment.digest = hashlib.sha256(repr(content).encode()).hexdigest()
        return assessment

    def missing(self, notebook: Notebook) -> Assessment:
        checks, text = self.master.checks_in(notebook), f"{notebook.file} was not handed in"
        verdict = Verdict(0, f"{text}.", label="the notebook is missing")
        assessment = self.as_the_cells_say({c.name: verdict for c in checks if not c.by_hand})
        assessment.verdicts |= {
            check.name: Verdict(0, "Missing.") for check in checks if check.by_hand
        }
        assessment.flags.append(f"{text}, and scores 0")
        return assessment

    def as_the_cells_say(self, verdicts: dict[str, Verdict]) -> Assessment:
        assessment = Assessment(verdicts=dict(verdicts))
        for name, checks in self.master.columns().items():
            own = {check: verdicts[check] for check in checks if check in verdicts}
            assessment.mistakes += as_the_cells_say(self.master, Question(name), own, {})
        return assessment
