"""`release`: remaking the student's copy, and saying what is to be handed out."""

import click

from holy_queens.grader.course.folder import Course
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.releasing import handout


def release(course: Course) -> None:
    with opened(course) as course:
        before = handout.paths_in(folder := course.students_copy.parent)
        handout.release(course)
    click.echo(f"Hand out what is in {folder}:")
    for name in handout.paths_in(folder):
        click.echo(f"  {name}" + (" (new)" if before and name not in before else ""))
    for line in dict.fromkeys([*course.alerts, *course.warnings]):
        click.echo(line)
