"""The pages' templates, and the class report. Each page is one file that needs no network."""

import os
import textwrap
from collections.abc import Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.markup.cells import cell_html, code_html
from holy_queens.grader.markup.listing import FORMATTER, highlighted
from holy_queens.grader.markup.messages import as_html
from holy_queens.grader.markup.safe_html import from_comment, from_markdown
from holy_queens.grader.results import ClassResults, Result, counted, points, signed
from holy_queens.grader.similarity.pairs import alike_groups, shared_lines
from holy_queens.grader.times import show_time

from . import statistics

GROUPS_SHOWN = 20


def dedented(diff: str) -> list[str]:
    lines = diff.split("\n")
    code = textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")
    return [f"{line[:1]} {text}" for line, text in zip(lines, code)]


def without_comments(remarks: Iterable[str], result: Result) -> list[str]:
    """Replaces the comments among the remarks by their number. The student's page has them."""
    others = [remark for remark in remarks if not remark.startswith("comment: ")]
    return others + ([counted(len(result.comments), "comment")] if result.comments else [])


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
        "counted": counted,
        "percent": "{:.0%}".format,
        "when": show_time,
        "highlighted": highlighted,
        "dedented": dedented,
        "without_comments": without_comments,
        "cell": cell_html,
        "code": partial(code_html, marked=frozenset()),
        "comment": from_comment,
        "markdown": from_markdown,
        "signed": signed,
        "prose": as_html,
        "parts": parts_of,
    }
    environment.filters |= filters
    environment.globals["code_style"] = Markup("\n".join(FORMATTER.get_token_style_defs(".code")))
    return environment


@cache
def templates_in(package: str) -> jinja2.Environment:
    """Gives that package's templates, which can extend ours."""
    loaders = [jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)]
    return templates().overlay(loader=jinja2.ChoiceLoader(loaders))


def address_of(course: Course, result: Result) -> str:
    return quote(os.path.relpath(course.feedback(result.student_id), course.output("")))


def class_page(graded: ClassResults, master: Master, course: Course, **at_the_desk: Any) -> str:
    """Gives the class report. The desk passes its own template, and the addresses of its pages."""
    assessed = [result for result in graded.results if result.is_assessed]
    page: jinja2.Template = at_the_desk.get("template") or templates().get_template("class.html")
    return page.render(
        graded=graded,
        course=course,
        master=master,
        address_of=at_the_desk.pop("address_of", partial(address_of, course)),
        means=statistics.means_by_hand(assessed, master),
        summary=statistics.summary(graded, master),
        trouble=statistics.trouble(graded.results),
        dealt_with=[result for result in graded.results if result.decided or result.settled],
        routine=statistics.routine(graded.results),
        bins=statistics.histogram(graded.with_status("graded"), master),
        rates=statistics.pass_rates(assessed, master),
        mistakes=statistics.commonest_mistakes(assessed),
        hidden=statistics.hidden_failures(assessed, master),
        to_be_marked=statistics.to_be_marked(assessed),
        mended=statistics.mended(assessed),
        common=statistics.common_remarks(assessed),
        groups=alike_groups(graded.pairs),
        shared_lines=partial(shared_lines, helpers=master.assignment.helpers),
        groups_shown=GROUPS_SHOWN,
        **at_the_desk,
    )
