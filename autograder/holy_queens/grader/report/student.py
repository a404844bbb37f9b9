"""One student's feedback, as a page and as a notebook."""

from typing import Any

import jinja2

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.markup.listing import blamed
from holy_queens.grader.markup.safe_cells import Node
from holy_queens.grader.notebook.document import notebook_text
from holy_queens.grader.results import Result, points

from .account import account
from .notebook import as_text, own_cells, table, text_cells
from .pages import templates
from .remarks import Annotator, is_waiting, questions_table


class Feedback:
    def __init__(self, result: Result, master: Master, course: Course) -> None:
        self.result, self.master, self.course = result, master, course
        self.annotator = None
        if result.assessment and result.is_assessed:
            self.annotator = Annotator(result, result.assessment, master, course)

    def shown_notebooks(self) -> list[Notebook]:
        """Gives the notebooks that the student is shown in full."""
        return self.master.notebooks

    def page(self) -> str:
        return self.render(templates().get_template("student.html"))

    def render(self, template: jinja2.Template, **further: Any) -> str:
        result, master = self.result, self.master
        waiting = [c for c in master.checks if self.annotator and is_waiting(result, c.name)]
        return template.render(
            result=result,
            assessment=result.assessment,
            master=master,
            course=self.course,
            annotator=self.annotator,
            notebooks=self.shown_notebooks(),
            blamed=frozenset(blamed(result.assessment) if result.assessment else ()),
            waiting=sum(check.points for check in waiting),
            questions=questions_table(result, master) if self.annotator else [],
            **further,
        )

    def notebook(self) -> str:
        result = self.result
        top = [
            f"# {as_text(self.course.title)}",
            f"Feedback for {as_text(result.name or result.student_id)}",
        ]
        if result.score is not None:
            top.append(f"## {points(result.score)} of {points(self.master.max_score)} points")
            rows = [[as_text(text), shown] for text, shown in self.score_rows()]
            rows.append(["**Your score**", points(result.score)])
            top.append(table(["Why this score?", "Points"], rows))
        elif result.assessment:
            top.append(f"We could not grade your file: {as_text(result.assessment.unreadable)}.")
            top.append("This is not a zero. Please get in touch with your instructor.")
        cells = text_cells([top + [f"> {as_text(reason)}" for reason in result.reasons]])
        return notebook_text(cells + (self.work_cells(self.annotator) if self.annotator else []))

    def score_rows(self) -> list[tuple[str, str]]:
        """Gives the lines that add up to the score, each with its points."""
        if self.annotator:
            return [row[:2] for row in questions_table(self.result, self.master)]
        return [(line.text, line.shown) for line in account(self.result, self.master)]

    def work_cells(self, annotator: Annotator) -> list[Node]:
        """Gives the student's work, with all that is said of it."""
        cells = []
        for notebook in self.shown_notebooks():
            cells += text_cells([[f"# {as_text(notebook.file)}"]])
            cells += own_cells(annotator.cells_of(notebook))
        return cells


def feedback_for(result: Result, master: Master, course: Course) -> Feedback:
    return master.assignment.stage(Feedback)(result, master, course)
