"""A student's feedback on Holy Queens: each mistake with its boards, the checks and their code."""

import base64
import importlib.util
from functools import cache
from pathlib import Path
from typing import NamedTuple

from holy_queens.exercise.reading.check_calls import cell_of_the_class
from holy_queens.grader.course.master import Check, Master, Notebook
from holy_queens.grader.course.parts import Part, parts_of
from holy_queens.grader.markup.listing import MOST_LINES, blamed, numbered
from holy_queens.grader.markup.safe_cells import Node
from holy_queens.grader.report.account import account
from holy_queens.grader.report.notebook import (
    as_code,
    as_markdown,
    as_text,
    own_cells,
    table,
    text_cells,
)
from holy_queens.grader.report.pages import templates_in
from holy_queens.grader.report.remarks import Annotated, Annotator
from holy_queens.grader.report.student import Feedback
from holy_queens.grader.results import Assessment, Mistake, Result, points


class ExerciseFeedback(Feedback):
    def shown_notebooks(self) -> list[Notebook]:
        return self.master.notebooks[1:]  # the first is mostly the lesson

    def page(self) -> str:
        result, master = self.result, self.master
        return self.render(
            templates_in(__package__).get_template("exercise.html"),
            account=account(result, master),
            rows=check_rows(result, master),
            comments=comments_on_code(result, master),
            written=written_answers(self.annotator) if self.annotator else [],
            model=cell_of_the_class(master),
        )

    def score_rows(self) -> list[tuple[str, str]]:
        return [(line.text, line.shown) for line in account(self.result, self.master)]

    def work_cells(self, annotator: Annotator) -> list[Node]:
        cells = text_cells(exercise_cells(self.result, annotator.assessment, self.master))
        for part, annotated in written_answers(annotator):
            cells += text_cells([[f"## {as_text(part.name)}", part.checks[0].prompt]])
            cells += own_cells(annotated)
        return cells + super().work_cells(annotator)


def written_answers(annotator: Annotator) -> list[tuple[Part, list[Annotated]]]:
    """Gives the lesson's questions that are marked by hand, each with the student's cells."""
    lesson, parts = annotator.master.notebooks[0], parts_of(annotator.master).values()
    written = [part for part in parts if part.by_hand and part.checks[0].notebook == lesson.name]
    cells = annotator.cells_of(lesson) if written else []
    return [(part, [cells[i] for i in annotator.span_of(part) if cells]) for part in written]


def comments_on_code(result: Result, master: Master) -> list[str]:
    """Gives those on the lesson's notebook, but for its answers that are marked by hand."""
    main = master.notebooks[0]
    by_hand = {check.name for check in master.checks if check.by_hand}
    own = {cell.grade_id for cell in main.cells} - by_hand
    leads = {check.name: f"{check.question}: " for check in master.checks}
    return [leads.get(name, "") + text for name, text in result.comments.items() if name in own]


class CheckRow(NamedTuple):
    check: Check
    state: str
    cause: int = 0  # the number of the mistake that tripped it


def check_rows(result: Result, master: Master) -> list[CheckRow]:
    if not (assessment := result.assessment) or assessment.unreadable:
        return []
    causes = {c: n for n, mistake in enumerate(assessment.mistakes, 1) for c in mistake.checks}
    # Such a mistake shares the failed checks of another, and no row can tell which tripped it.
    shared = {mistake.question for mistake in assessment.mistakes if not mistake.checks}

    def row(check: Check) -> CheckRow:
        verdict = assessment.verdicts[check.name]
        if check.name in result.by_hand:
            return CheckRow(check, "set by your instructor")
        if check.by_hand:
            return CheckRow(check, "missing" if verdict.message else "to be marked")
        if (
            check.name in causes
            and assessment.mistakes[causes[check.name] - 1].question not in shared
        ):
            return CheckRow(check, f"tripped by mistake {causes[check.name]}", causes[check.name])
        return CheckRow(check, "failed" if verdict.message else "✓ passed")

    return [row(check) for check in master.checks_in(master.notebooks[0])]


@cache
def picture(svg: str) -> str:
    """Turns it into a PNG, since Jupyter shows no SVG in a notebook that came from elsewhere."""
    import resvg_py

    matplotlib = importlib.util.find_spec("matplotlib")  # for its font, without importing it
    font = Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    png = resvg_py.svg_to_bytes(
        svg,
        skip_system_fonts=True,
        font_files=[str(font)],
        sans_serif_family="DejaVu Sans",
    )
    return f"data:image/png;base64,{base64.b64encode(bytes(png)).decode()}"


def mistake_cell(number: int, mistake: Mistake) -> list[str]:
    parts = [f"### {number}. {as_text(mistake.label)}"]
    parts.append(f"Points lost: {points(mistake.cost)}. {as_text(mistake.why)}")
    if figures := mistake.figures:
        pictures = [f"![{figure.title}]({picture(figure.svg)})" for figure in figures]
        parts += [table([figure.title for figure in figures], [pictures]), as_code(mistake.sketch)]
    parts.append(as_text(mistake.fact))
    parts += [f"{place.lead}:\n\n{as_code(place.code)}" for place in mistake.places]
    if mistake.hint:
        parts.append(f"> **Hint:** {as_text(mistake.hint)}")
    if mistake.paste:
        parts += [
            "To see it yourself, run this in a new cell of your notebook:",
            as_code(mistake.paste),
        ]
    if mistake.printed:
        parts += ["What your code printed:", as_code(mistake.printed)]
    return parts


def exercise_cells(result: Result, assessment: Assessment, master: Master) -> list[list[str]]:
    own = {check.question for check in master.checks_in(master.notebooks[0])}
    numbered_mistakes = enumerate(assessment.mistakes, 1)
    cells = [mistake_cell(number, m) for number, m in numbered_mistakes if m.question in own]
    rows = [[as_text(check.title), state] for check, state, _ in check_rows(result, master)]
    cells.append(["## The checks", table(["Check", "Result"], rows)])
    marked = blamed(assessment)
    lines = [
        f"{'→' if (number, text.strip()[:200]) in marked else ' '}{number:>4}  {text[:300]}"
        for number, text in numbered(assessment)[:MOST_LINES]
    ]
    comments = [as_markdown(text) for text in comments_on_code(result, master)]
    cells.append(
        [
            "## Your code",
            *(f"**From your instructor:** {c}" for c in comments),
            as_code("\n".join(lines)),
        ]
    )
    return cells
