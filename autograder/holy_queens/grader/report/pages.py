"""The student's page and the class report. Each is one file that needs no network."""

import os
import textwrap
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.notebook.outputs import as_html
from holy_queens.grader.results import WHOLE_FILE, Assessment, ClassResults, Result, counted, points
from holy_queens.grader.times import show_time

from . import statistics
from .account import account, check_rows
from .listing import FORMATTER, highlighted, shared_lines
from .markup import from_markdown
from .pairs import Pair, alike_groups

GROUPS_SHOWN = 20


def dedented(diff: str) -> list[str]:
    lines = diff.split("\n")
    code = textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")
    return [f"{line[:1]} {text}" for line, text in zip(lines, code)]


def without_comments(remarks: Iterable[str], result: Result) -> list[str]:
    """With their number in their place: the student's page has them in full."""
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
        "outputs": as_html,
        "markdown": from_markdown,
    }
    environment.filters |= filters
    environment.globals["code_style"] = Markup("\n".join(FORMATTER.get_token_style_defs(".code")))
    return environment


def student_page(result: Result, master: Master, course: Course) -> str:
    page = templates().get_template("student.html")
    return page.render(
        result=result,
        assessment=result.assessment,
        master=master,
        course=course,
        account=account(result, master),
        rows=check_rows(result, master),
    )


def address_of(course: Course, result: Result) -> str:
    return quote(os.path.relpath(course.feedback(result.student_id), course.output("")))


def class_page(graded: ClassResults, master: Master, course: Course, pairs: list[Pair]) -> str:
    assessed = [result for result in graded.results if result.is_assessed]
    page = templates().get_template("class.html")
    return page.render(
        graded=graded,
        course=course,
        master=master,
        address_of=partial(address_of, course),
        summary=statistics.summary(graded, master),
        trouble=statistics.trouble(graded.results),
        dealt_with=[result for result in graded.results if result.rulings or result.settled],
        routine=statistics.routine(graded.results),
        bins=statistics.histogram(graded.with_status("graded"), master),
        rates=statistics.pass_rates(assessed, master),
        mistakes=statistics.commonest_mistakes(assessed),
        mended=statistics.mended(assessed),
        common=statistics.common_remarks(assessed),
        groups=alike_groups(pairs),
        shared_lines=partial(shared_lines, helpers=master.assignment.helpers),
        groups_shown=GROUPS_SHOWN,
    )


class ReviewRow(NamedTuple):
    question: str
    title: str
    is_flagged: bool
    score: float | None = None
    most: float | None = None


def review_rows(master: Master, result: Result) -> list[ReviewRow]:
    flagged = {doubt.question for doubt in result.doubts}
    rows = [
        ReviewRow(name, name, name in flagged, result.score_for(checks), master.points_of(name))
        for name, checks in master.columns().items()
        if checks
    ]
    if flagged - master.columns().keys():
        rows.append(ReviewRow(WHOLE_FILE, "The hand-in as a whole", True))
    return rows


def review_page(results: list[Result], master: Master, course: Course, model: Assessment) -> str:
    page = templates().get_template("review.html")
    return page.render(
        results=[result for result in results if result.is_assessed and not result.shares],
        reasons=sorted({ruling.reason for result in results for ruling in result.rulings}),
        adjustments=course.input("adjustments").relative_to(course.root).as_posix(),
        course=course,
        master=master,
        model=model,
        account=account,
        rows_of=partial(review_rows, master),
        address_of=partial(address_of, course),
    )
