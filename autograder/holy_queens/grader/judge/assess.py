"""One student's files, from their bytes to verdicts and mistakes."""

import contextlib
import hashlib

from holy_queens.exercise.checking.script import compile_script
from holy_queens.exercise.judge import ExerciseJudge
from holy_queens.exercise.reading.answer_finding import Reading, read_answer
from holy_queens.grader.assignment import Question
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.course.settings import Marking
from holy_queens.grader.errors import OUR_FAULT, Unreadable
from holy_queens.grader.files import Files, digest
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.bounds import bounded_reading
from holy_queens.grader.notebook.document import Document, read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import modules_among
from holy_queens.grader.notebook.notebook_notes import cell_notes
from holy_queens.grader.repair.by_tests import ModelCases, PlainMarker
from holy_queens.grader.repair.charging import as_the_cells_say
from holy_queens.grader.results import BLANK, Assessment, Span, Verdict
from holy_queens.grader.running.notebooks import Judged, NotebookJudge, Work
from holy_queens.grader.running.verdicts import STALE
from holy_queens.grader.sandbox.scratch import Contents

from .answers import Presenter, answers_in, essence


class Assessor:
    def __init__(
        self, master: Master, handed_out: HandedOut, launcher: Launcher, marking: Marking | None
    ) -> None:
        """Without `marking`, an exercise gets only its checks' verdicts."""
        self.master, self.handed_out, self.launcher = master, handed_out, launcher
        self.marking, self.script = marking, compile_script(master)
        self.notebooks = NotebookJudge(master, handed_out, launcher)
        self.cases = ModelCases(self.notebooks)
        self.parts = parts_of(master).values()
        self.stale: list[str] = []  # the cells with a check of ours that the model answer fails

    def assess(self, raw: bytes | None, files: Files | None = None) -> Assessment:
        """`raw` is the first notebook, if it was handed in. Any further ones are among `files`."""
        files = (files or {}) | ({} if raw is None else {self.master.notebooks[0].file: raw})
        self.launcher.next_student()
        try:
            return self.assess_files(files)
        except Unreadable as cause:
            return Assessment(unreadable=str(cause))
        except Exception as fault:
            cause_text = f"{OUR_FAULT} ({type(fault).__name__}: {fault})"
            return Assessment(unreadable=cause_text, is_certain=False)

    def assess_files(self, files: Files) -> Assessment:
        with bounded_reading():
            documents = self.documents_among(files)
            main = documents.get(self.master.main_notebook)
            reading = main and read_answer(main, self.handed_out, modules_among(files))
        work = {name: document.cells for name, document in documents.items()}
        others: Contents = {n: raw for n, raw in files.items() if not n.endswith(".ipynb")}
        judged = self.notebooks.judge(work, others)
        parts = []
        for notebook in self.master.notebooks:
            if not (document := documents.get(notebook.name)):
                parts.append(self.missing(notebook))
                continue
            checks = {check.name for check in self.master.checks_in(notebook)}
            verdicts = {name: v for name, v in judged.verdicts.items() if name in checks}
            if reading and document is main:
                part = self.assess_exercise(reading, verdicts, work, others)
                listing = reading.whole.listing()
            else:
                part = self.assess_plain(notebook, document, verdicts)
                listing = part.listing
            self.add_answers(part, notebook, document, judged, listing, others)
            parts.append(part)
        assessment, *further = parts
        for part in further:
            assessment.add(part)
        if self.marking and self.master.assignment.is_plain:
            self.mark_plain(assessment, PlainMarker(self.cases, self.marking, judged, others))
        assessment.seconds += judged.run.seconds
        assessment.doubts += judged.doubts
        assessment.flags += [verdict.doubt for verdict in judged.verdicts.values() if verdict.doubt]
        assessment.notes += [verdict.note for verdict in judged.verdicts.values() if verdict.note]
        assessment.absent_packages = [t.package for t in judged.troubles if t.package]
        assessment.is_certain &= all(trouble.is_limit for trouble in judged.troubles)
        return assessment

    def mark_plain(self, assessment: Assessment, marker: PlainMarker) -> None:
        """The cells' scores stand even if marking fails."""
        try:
            marker.mark(assessment)
        except Exception as fault:
            assessment.flags.append(f"not all slips are named, because {OUR_FAULT} ({fault!r})")
            assessment.is_certain = False
        finally:
            self.launcher.stop_running()

    def documents_among(self, files: Files) -> dict[str, Document]:
        documents = {}
        for notebook in (n for n in self.master.running_order if n.file in files):
            assignment = self.handed_out.of(notebook.name).assignment
            forgiven = [Unreadable] if notebook in self.master.ungraded else []
            with contextlib.suppress(*forgiven):
                documents[notebook.name] = own = read_document(files[notebook.file], assignment)
                if own.kernel not in ("", "python3", notebook.kernel):
                    own.notes.append(f"names the kernel {own.kernel:.40}")
        return documents

    def exercise_judge(self, work: Work, files: Contents) -> ExerciseJudge:
        folder = self.notebooks.folder_for(
            self.notebooks.plans_for(work), files, self.master.public
        )
        return ExerciseJudge(
            self.master,
            self.script.without(self.stale),
            self.handed_out,
            self.launcher,
            self.marking,
            folder,
        )

    def assess_exercise(
        self, reading: Reading, verdicts: dict[str, Verdict], work: Work, files: Contents
    ) -> Assessment:
        """A stale test says nothing of the answer, so marking is not told of it."""
        stale = {n: v for n, v in verdicts.items() if v.is_stale} | dict.fromkeys(self.stale, STALE)

        def sound(found: dict[str, Verdict]) -> dict[str, Verdict]:
            return {name: verdict for name, verdict in found.items() if name not in stale}

        def judge_again(version: Answer) -> dict[str, Verdict]:
            name = self.master.main_notebook
            edited = work | {name: version.put_into(work[name])}
            return sound(self.notebooks.judge(edited, files, is_shown=False).verdicts)

        judge = self.exercise_judge(work, files)
        assessment = judge.assess_reading(reading, sound(verdicts), judge_again)
        assessment.add(self.as_the_cells_say(stale))
        return assessment

    def assess_plain(
        self, notebook: Notebook, document: Document, verdicts: dict[str, Verdict]
    ) -> Assessment:
        assessment, handed_out = self.as_the_cells_say(verdicts), self.handed_out.of(notebook.name)
        assessment.notes = document.notes + cell_notes(document.cells, handed_out)
        assessment.listing = handed_out.own_code(document.cells)
        return assessment

    def add_answers(
        self,
        assessment: Assessment,
        notebook: Notebook,
        document: Document,
        judged: Judged,
        listing: list[tuple[int, str]],
        files: Contents,
    ) -> None:
        """What people read, and the digest by which we tell that it has changed."""
        handed_out = self.handed_out.of(notebook.name)
        answers = answers_in(document.cells, notebook, self.master, handed_out)
        by_hand = [check.name for check in self.master.checks_in(notebook) if check.by_hand]
        for name in by_hand:
            is_untouched = name in answers and answers[name].is_untouched
            assessment.verdicts[name] = Verdict(0, "Missing.") if is_untouched else Verdict(None)
        presenter = Presenter(self.master, notebook, answers)
        presenter.take(judged, assessment, files | self.master.public)
        self.present(assessment, presenter)
        content = ["\n\n".join(source for _, source in listing)]
        content += filter(None, (answers[name].text for name in by_hand if name in answers))
        content += [content for answer in answers.values() for _, content in answer.pictures]
        assessment.digest = hashlib.sha256(repr(content).encode()).hexdigest()

    def present(self, assessment: Assessment, presenter: Presenter) -> None:
        presenter.add_what_is_gone()
        notebook = presenter.notebook.name
        assessment.executed[notebook] = presenter.executed()
        for part in (part for part in self.parts if part.checks[0].notebook == notebook):
            cells = presenter.span_of(part)
            if part.by_hand:
                is_blank = assessment.verdicts[part.cells[0]].message
                judged = range(len(presenter.cells)) if presenter.is_task(part) else cells
                sameness = BLANK if is_blank else presenter.sameness_of(list(judged))
            else:  # any of the student's code may bear on a test
                sameness = digest(repr(essence(assessment.code, True)).encode())
            assessment.spans[part.name] = Span(cells, sameness)

    def missing(self, notebook: Notebook) -> Assessment:
        checks, text = self.master.checks_in(notebook), f"{notebook.file} was not handed in"
        verdict = Verdict(0, f"{text}.", label="the notebook is missing")
        assessment = self.as_the_cells_say({c.name: verdict for c in checks if not c.by_hand})
        assessment.verdicts |= {
            check.name: Verdict(0, "Missing.") for check in checks if check.by_hand
        }
        assessment.flags.append(f"{text}, and scores 0")
        self.present(assessment, Presenter(self.master, notebook, {}))
        return assessment

    def as_the_cells_say(self, verdicts: dict[str, Verdict]) -> Assessment:
        assessment = Assessment(verdicts=dict(verdicts))
        for name, checks in self.master.columns().items():
            own = {check: verdicts[check] for check in checks if check in verdicts}
            assessment.mistakes += as_the_cells_say(self.master, Question(name), own, {})
        return assessment
