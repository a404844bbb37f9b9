"""The student's code as a listing with numbered lines."""

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from holy_queens.grader.results import Assessment

MOST_CODE, MOST_LINES, MOST_MARKUP = 20_000, 600, 140_000  # to keep a page under 300 KB
LEXER, FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True, style="xcode")


def mark_up(assessment: Assessment) -> None:
    """Adds the listing as HTML. That is slow, so a worker does it once for each answer."""
    code = "\n".join(assessment.code[:MOST_CODE].split("\n")[:MOST_LINES])
    marked = highlight(code, LEXER, FORMATTER)
    lines = (marked if len(marked) < MOST_MARKUP else str(escape(code))).split("\n")
    assessment.markup = lines[: code.count("\n") + 1]


def numbered(assessment: Assessment) -> list[tuple[object, str]]:
    """Gives the listing's lines with their numbers in their cells, which error messages use."""
    lines: list[tuple[object, str]] = []
    for first, source in assessment.listing:
        lines += [*enumerate(source.split("\n"), first), ("", "")]
    return lines[:-1]


def blamed(assessment: Assessment) -> set[tuple[object, str]]:
    places = (place for mistake in assessment.mistakes for place in mistake.places)
    return {(place.line, place.code) for place in places if place.role in ("faulty", "raised")}


def line_html(number: object, markup: str, is_marked: bool) -> str:
    row = f'<i aria-hidden="true">{number}</i>{markup}'
    return f"<mark>{row}</mark>" if is_marked else row


def highlighted(assessment: Assessment, marked_lines: set[int] | None = None) -> Markup:
    """Gives the listing as HTML. Without `marked_lines`, the lines of its mistakes are marked."""
    lines, marked, rows = numbered(assessment), blamed(assessment), list[str]()
    for (number, text), markup in zip(lines, assessment.markup):
        is_marked = (number, text.strip()[:200]) in marked
        if marked_lines is not None:
            is_marked = len(rows) + 1 in marked_lines
        rows.append(line_html(number, markup, is_marked))
    if len(lines) > len(rows) or len(assessment.code) > MOST_CODE:
        rows.append("[the rest is cut]")
    return Markup("\n".join(rows))
