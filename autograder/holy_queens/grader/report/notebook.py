"""The student's page as a notebook, for a site that shows feedback under the notebook's name."""

import base64
import importlib.util
import re
import textwrap
from functools import cache
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.markup.listing import MOST_LINES, blamed, numbered
from holy_queens.grader.markup.safe_cells import Node
from holy_queens.grader.notebook.document import Cell, notebook_text
from holy_queens.grader.results import Assessment, Mistake, Result, points

from .account import account, check_rows
from .remarks import Annotated, Annotator, Remark, comments_on_code, questions_table


def as_text(text: str) -> str:
    """So that Markdown, HTML and MathJax leave it as it is."""
    plain = re.sub(r"[\\`*_\[\]<>&|#~!]", lambda found: f"&#{ord(found[0])};", text)
    return " ".join(plain.replace("$", "<span>$</span>").split())


def as_code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def as_markdown(text: str) -> str:
    """An instructor's Markdown. Any HTML in it stays text."""
    return re.sub("<(?=[A-Za-z/!?])", "&lt;", text).replace("\n", "  \n")


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, [":--"] * len(headings), *rows])


@cache
def picture(svg: str) -> str:
    """As PNG, since Jupyter shows no SVG in a notebook that came from elsewhere."""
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


def remark_cell(remark: Remark) -> list[str]:
    parts = [f"**{as_text(remark.score)}**" if remark.score else ""]
    for mistake in remark.mistakes:
        parts += [as_text(mistake.fact), as_text(mistake.hint)]
        parts += [f"{place.lead}:\n\n{as_code(place.code)}" for place in mistake.places]
    parts += [f"**From your instructor:** {as_markdown(text)}" for text in remark.comments]
    if model := remark.model:
        is_code = model["cell_type"] == "code"
        parts += ["The model answer:", as_code(model["source"]) if is_code else model["source"]]
    return [textwrap.indent(part, "> ", lambda _: True) for part in parts if part]


def own_cells(annotated: list[Annotated]) -> list[Node]:
    cells = []
    for cell, _, remark in annotated:
        cells += [cell | {"metadata": {}}, *text_cells([remark_cell(remark)])]
    return cells


def text_cells(parts_of_each: list[list[str]]) -> list[Node]:
    sources = ("\n\n".join(filter(None, parts)) for parts in parts_of_each)
    return [Cell("markdown", source, {}).as_node() for source in sources if source]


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


def student_notebook(result: Result, master: Master, course: Course) -> str:
    top = [
        f"# {as_text(course.title)}",
        f"Feedback for {as_text(result.name or result.student_id)}",
    ]
    assessment = result.assessment
    if result.score is not None:
        top.append(f"## {points(result.score)} of {points(master.max_score)} points")
        rows = [[as_text(line.text), line.shown] for line in account(result, master)]
        if result.is_assessed and not master.main_notebook:
            rows = [[as_text(text), shown] for text, shown in questions_table(result, master)]
        top.append(
            table(["Why this score?", "Points"], [*rows, ["**Your score**", points(result.score)]])
        )
    elif assessment:
        top.append(f"We could not grade your file: {as_text(assessment.unreadable)}.")
        top.append("This is not a zero. Please get in touch with your instructor.")
    cells = text_cells([top + [f"> {as_text(reason)}" for reason in result.reasons]])
    if assessment and not assessment.unreadable:
        annotator = Annotator(result, assessment, master, course)
        if master.main_notebook:
            cells += text_cells(exercise_cells(result, assessment, master))
            for part, annotated in annotator.written():
                cells += text_cells([[f"## {as_text(part.name)}", part.checks[0].prompt]])
                cells += own_cells(annotated)
        for file, annotated in annotator.notebooks().items():
            cells += [*text_cells([[f"# {as_text(file)}"]]), *own_cells(annotated)]
    return notebook_text(cells)
