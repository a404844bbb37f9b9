"""Feedback as the cells of a notebook, for a site that shows it under the notebook's name."""

import re
import textwrap

from holy_queens.grader.markup.messages import pieces_of
from holy_queens.grader.markup.safe_cells import Node
from holy_queens.grader.notebook.document import Cell

from .remarks import Annotated, Remark


def as_text(message: str) -> str:
    """Escapes a message so that Markdown, HTML and MathJax leave it as it is."""
    pieces = [(escaped(text), is_code) for text, is_code in pieces_of(message)]
    return " ".join("".join(f"<code>{t}</code>" if is_code else t for t, is_code in pieces).split())


def escaped(text: str) -> str:
    plain = re.sub(r"[\\`*_\[\]<>&|#~!]", lambda found: f"&#{ord(found[0])};", text)
    return plain.replace("$", "<span>$</span>")


def as_code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def as_markdown(text: str) -> str:
    """Prepares an instructor's Markdown. Any HTML in it stays text."""
    return re.sub("<(?=[A-Za-z/!?])", "&lt;", text).replace("\n", "  \n")


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, [":--"] * len(headings), *rows])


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
