"""The student's page and the class report. Each is one file that needs no network."""

from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.results import ClassResults, Mistake, Result, points
from holy_queens.grader.times import show_time

from .account import account
from .pairs import Pair
from .statistics import commonest_mistakes, histogram, mended_places, pass_rates, summary

MOST_CODE, MOST_MARKUP = 20_000, 140_000  # characters, to keep a page under 300 KB
PAIRS_SHOWN, WORTH_SHOWING = 8, 0.1
LEXER, FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True, style="xcode")


def highlighted(listing: list[tuple[int, str]], mistakes: Sequence[Mistake] = ()) -> Markup:
    """Lines keep the numbers that they have in their cell, which error messages use."""
    numbers: list[object] = []
    for first, source in listing:
        numbers += [*range(first, first + source.count("\n") + 1), ""]
    whole = "\n\n".join(source for _, source in listing)
    code = "\n".join(whole[:MOST_CODE].split("\n")[:600])
    marked = highlight(code, LEXER, FORMATTER)
    lines = (marked if len(marked) < MOST_MARKUP else str(escape(code))).split("\n")
    blamed = {(place.line, place.code) for mistake in mistakes for place in mistake.places}
    rows = []
    for number, line, text in zip(numbers[:-1], lines, code.split("\n")):
        row = f'<i aria-hidden="true">{number}</i>{line}'
        rows.append(f"<mark>{row}</mark>" if (number, text.strip()[:200]) in blamed else row)
    if code != whole:
        rows.append("[the rest is cut]")
    return Markup("\n".join(rows))


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: dict[str, Any] = {
        "points": points,
        "segment": lambda name: quote(name, safe=""),
        "when": show_time,
    }
    environment.filters |= filters | {"highlighted": highlighted}
    environment.globals["code_style"] = Markup("\n".join(FORMATTER.get_token_style_defs(".code")))
    return environment


def student_page(result: Result, master: Master, course: Course) -> str:
    page = templates().get_template("student.html")
    mistakes = result.assessment.mistakes if result.assessment else []
    return page.render(
        result=result,
        assessment=result.assessment,
        master=master,
        course=course,
        account=account(result, master),
        causes={check: n for n, mistake in enumerate(mistakes, 1) for check in mistake.checks},
    )


def class_page(graded: ClassResults, master: Master, course: Course, pairs: list[Pair]) -> str:
    results = graded.with_status("graded")
    return (
        templates()
        .get_template("class.html")
        .render(
            graded=graded,
            course=course,
            master=master,
            summary=summary(graded, master),
            flagged=sorted(
                (r for r in graded.results if r.flags), key=lambda r: r.status == "graded"
            ),
            bins=histogram(results, master),
            rates=pass_rates(results, master),
            mistakes=commonest_mistakes(results),
            mended=mended_places(results),
            pairs=[pair for pair in pairs[:PAIRS_SHOWN] if pair.similarity >= WORTH_SHOWING],
        )
    )
