"""The `holy-queens` command. Each command imports its own code, so that --help is quick."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.errors import Refusal

if TYPE_CHECKING:
    from holy_queens.grader.course.folder import Course

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
SHOWN = {
    "visible_tests": "once you publish the grades, and the visible tests' results at once",
    "visible": "at once, and so can submit again against the hidden tests",
    "after_due_date": "after the due date",
    "after_published": "once you publish the grades",
}
course_option = click.option(
    "--course", "folder", type=FOLDER, default=".", metavar="DIR", help="Default: this folder."
)
assignment_option = click.option(
    "--assignment",
    "name",
    default="",
    metavar="NAME",
    help="Any in source/. Default: the only one, or Holy Queens.",
)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from refusal
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise click.ClickException(
                    "The disk is full. Nothing is lost: make room, and run the command again."
                ) from error
            if not error.filename:
                raise
            raise click.ClickException(
                f"{error.filename2 or error.filename}: {error.strerror}. Put that right, and "
                "run the command again."
            ) from error
        except KeyboardInterrupt:
            click.echo("\nStopped. Nothing is lost: run the command again to finish.", err=True)
            ctx.exit(130)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


jobs_option = click.option(
    "--jobs", type=click.IntRange(1), default=all_cores, metavar="N", help="Default: all cores."
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run students' code unconfined, with your rights."
)


def course_at(folder: Path, name: str = "") -> "Course":
    from holy_queens.grader.course.folder import Course

    return Course.at(folder, HOLY_QUEENS, name)


def refuse_windows() -> None:
    if sys.platform == "win32":
        raise Refusal(
            "Grading needs Linux or macOS. On Windows, run `wsl --install`, then install and run "
            "holy-queens inside WSL: https://learn.microsoft.com/windows/wsl/install"
        )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="holy-queens")
def main() -> None:
    """A grader for nbgrader courses, with an assignment on n-queens and an exact solver."""
    # jsonschema takes seconds to load this checker of web addresses, and notebooks need none.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name may not fit the terminal's encoding


@main.command()
@click.argument("folder", type=FOLDER, default="holy-queens-demo", metavar="[DIR]")
def demo(folder: Path) -> None:
    """Make a course in DIR with two assignments, and grade a sample class."""
    refuse_windows()
    from holy_queens.demo.run import run_demo

    click.echo(f"Grading sample answers, written by an AI model, in {folder}.")
    run_demo(folder, all_cores())


@main.command()
@click.argument("folder", type=FOLDER, metavar="DIR")
@click.option("--name", default="", metavar="NAME", help="nbgrader's name for Holy Queens.")
@click.option(
    "--from", "old", type=FOLDER, metavar="COURSE", help="Start a new term of that course."
)
@click.option("--no-queens", is_flag=True, help="Leave out the Holy Queens assignment.")
def init(folder: Path, name: str, old: Path | None, no_queens: bool) -> None:
    """Make a course in DIR, or join the nbgrader course there. It never overwrites."""
    from holy_queens.grader.commands.init import create_course, next_steps

    course = create_course(folder, HOLY_QUEENS, name, old, wants_exercise=not no_queens)
    click.echo("\n".join([*next_steps(course), *course.warnings]))


@main.command()
@course_option
@assignment_option
@jobs_option
@no_sandbox_option
def check(folder: Path, name: str, jobs: int, no_sandbox: bool) -> None:
    """Find wrong answers that would get full marks, and suggest tests.

    It tries slips in the model answer, and after `grade`, the answers with full marks. It changes
    no grade and no master.
    """
    refuse_windows()
    from holy_queens.grader.commands.check import check

    check(course_at(folder, name), jobs, no_sandbox)


@main.command()
@course_option
@assignment_option
def release(folder: Path, name: str) -> None:
    """Remake the student's copy from the master."""
    from holy_queens.grader.commands.release import release

    release(course_at(folder, name))


@main.command()
@click.argument(
    "submissions", type=click.Path(exists=True, resolve_path=True, path_type=Path), required=False
)
@course_option
@assignment_option
@jobs_option
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="CSV",
    help="The course site's gradebook export, to fill in as upload.csv.",
)
@click.option(
    "--column", default="", metavar="NAME", help="The roster's column for this assignment."
)
@click.option(
    "--due", metavar="TIME", help="Like '2026-03-01 23:59', with a zone if not local; or 'none'."
)
@click.option(
    "--late-penalty", metavar="PERCENT_A_DAY", help="Of the earned score, for each day begun."
)
@click.option(
    "--extend", multiple=True, metavar="STUDENT=TIME", help="More time for one student; repeatable."
)
@no_sandbox_option
@click.option("--dry-run", is_flag=True, help="Print the scores, and change nothing in the course.")
def grade(submissions: Path | None, folder: Path, name: str, **options: Any) -> None:
    """Grade a course site's zip, a folder or one file.

    Without SUBMISSIONS, it regrades what the course holds, with any new adjustments and manual
    marks. Each assignment remembers its students, deadline, penalty, extensions and roster.
    """
    refuse_windows()

    course = course_at(folder, name)
    from holy_queens.grader.commands import grade

    grade.grade(course, submissions, grade.Options(**options))


@main.command()
@course_option
@click.option("--assignment", "name", default="", metavar="NAME", help="Default: all of them.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(folder: Path, name: str, port: int | None, no_browser: bool) -> None:
    """Mark answers and review flagged scores, one question at a time, in the browser."""
    from holy_queens.grader.commands.review import review

    review(folder.resolve(), HOLY_QUEENS, name, port, opens_browser=not no_browser)


@main.command()
@course_option
@assignment_option
@click.option("--out", type=FILE, metavar="ZIP", help="Default: beside its grades.csv.")
@click.option(
    "--show",
    type=click.Choice(list(SHOWN)),
    default="visible_tests",
    help="When students see their score and feedback. Default: visible_tests, which shows those "
    "tests' results at once, and holds the rest until you publish the grades.",
)
def gradescope(folder: Path, name: str, out: Path | None, show: str) -> None:
    """Build a Gradescope autograder from the master."""
    from holy_queens.grader.commands.gradescope import gradescope

    gradescope(course_at(folder, name), out, show)
    click.echo(f"Students see their score and feedback, from hidden checks too, {SHOWN[show]}.")


@main.command(hidden=True)
@click.argument("root", type=FOLDER)
@click.option("--prove", is_flag=True, help="Grade the model answer, and fail if it loses points.")
def run_on_gradescope(root: Path, prove: bool) -> None:
    """Grade the one submission in Gradescope's /autograder folder."""
    from holy_queens.grader.gradescope.entry import prove_set_up, run

    (prove_set_up if prove else run)(root, HOLY_QUEENS)


@main.command()
@click.argument("file", type=click.File("rb"), default="-", metavar="FILE")
@click.option(
    "--queens", type=click.IntRange(0), metavar="K", help="Given ones included. Default: the most."
)
@click.option("--count", is_flag=True, help="Count the solutions instead of showing one.")
@click.option(
    "--picture", type=FILE, metavar="FILE", help="Save the solution as .png, .svg or .pdf."
)
@click.option("--time-limit", type=click.FloatRange(0), metavar="SECONDS", help="Default: none.")
def solve(file: BinaryIO, **question: Any) -> None:
    """Solve a typed board, or count its solutions.

    Its symbols are . Q * and #. With - for FILE, it is read from standard input.
    """
    from holy_queens.explore.command import answer

    answer(file, **question)
