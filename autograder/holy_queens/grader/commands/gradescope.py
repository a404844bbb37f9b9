"""`gradescope`: building the autograder that Gradescope takes."""

from pathlib import Path

import click

from holy_queens.grader.course.folder import Course
from holy_queens.grader.gradescope.bundle import build_zip
from holy_queens.grader.migrations.upgrade import opened


def gradescope(course: Course, out: Path | None, show: str) -> None:
    with opened(course) as course:
        out = out or course.output("gradescope.zip")
        build_zip(course, out, show)
    for warning in course.warnings:
        click.echo(warning)
    click.echo(
        f"Upload {out} under Configure Autograder. It holds the answer: keep it from students."
    )
