"""`demo`: making the sample course, grading both assignments, and saying what to try next."""

import shlex
import shutil
import sys
from pathlib import Path

from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.commands.grade import Options
from holy_queens.grader.commands.init import create_course
from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import save_state
from holy_queens.grader.report.terminal import say, shown

from .lab import LAB, grade_the_lab
from .queens import grade_the_queens

ONE_SLIP = "sample_05_seven_directions"


def run_demo(folder: Path, jobs: int) -> None:
    course = Course.of_exercise(folder.resolve(), HOLY_QUEENS)
    if not course.state("demo.json").exists():
        if course.assignments:
            raise Refusal(f"{course.root} is a course of your own. Name a new folder for the demo.")
        course = create_course(folder, HOLY_QUEENS)
        save_state(course.state("demo.json"), True)
    options = Options(jobs, own_samples=True)
    say("\nHoly Queens", "bold reverse")
    grade_the_queens(course, options)
    say(f"\n{LAB}, an ordinary nbgrader assignment", "bold reverse")
    grade_the_lab(Course.of_exercise(course.root, HOLY_QUEENS), options)
    say_what_to_try(course)


def say_what_to_try(course: Course) -> None:
    # `make demo` runs the command in an environment that is not active.
    is_in_reach = shutil.which("holy-queens") or Path(sys.argv[0]).name != "holy-queens"
    program = "holy-queens" if is_in_reach else shlex.quote(shown(Path(sys.argv[0])))
    where = f"--course {shlex.quote(shown(course.root))}"
    say("\nWhat to try", "bold reverse")
    say("See how one small mistake fails many checks, and is charged once. Open")
    say(f"  {shown(course.feedback(ONE_SLIP))}")
    say(f"Find the wrong answers to which the tests of {LAB} give full marks:")
    say(f"  {program} check {where} --assignment {LAB}")
    say("Mark its plots and written answers:")
    say(f"  {program} review {where}")
