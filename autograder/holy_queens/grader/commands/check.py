"""`check`: finding what an assignment's tests miss. It changes no grade and no master."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.errors import OUR_FAULT
from holy_queens.grader.judge.assess import Assessor
from holy_queens.grader.judge.batch import Batch
from holy_queens.grader.kernel.environment import sandbox_for
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.releasing.checks import ReleaseChecks
from holy_queens.grader.releasing.handout import generated
from holy_queens.grader.report.output_files import SUGGESTED, write_suggestions
from holy_queens.grader.report.sheets import as_csv, as_text
from holy_queens.grader.report.terminal import progress_bar, say, show_list, shown
from holy_queens.grader.report.text import one_line
from holy_queens.grader.results import counted, points
from holy_queens.grader.weak_tests.class_answers import ClassAnswers
from holy_queens.grader.weak_tests.examiner import Examined, Examiner, NotExamined
from holy_queens.grader.weak_tests.suggesting import suggest
from holy_queens.grader.weak_tests.telling import lines_for, rows_for

from .grade import NO_SANDBOX

COLUMNS = ["question", "test", "catches"]
Scores = dict[str, float]  # by check


class Findings(NamedTuple):
    model: Scores
    blank: Scores  # of the untouched handout
    questions: dict[str, Examined | NotExamined]


def check(course: Course, jobs: int, no_sandbox: bool) -> None:
    with opened(course) as course:
        master = read_master(course)
        with generated(course) as (made, _):
            checks = course.assignment.stage(ReleaseChecks)(course, master, made)
            course.alerts.extend(f"{leak} `release` stops at this." for leak in checks.leaks())
            checks.check_the_text()
            course.warnings.extend([NO_SANDBOX] if no_sandbox else [])
            sandbox = sandbox_for(course, checks.master)._replace(confine=not no_sandbox)
            with closing(Batch(course, checks.master, checks.handed_out, sandbox)) as batch:
                found = find(batch, checks, jobs)
        rows = [
            [*map(as_text, row)]
            for question, own in found.questions.items()
            if isinstance(own, Examined)
            for row in rows_for(question, own)
        ]
        write_suggestions(course, as_csv([COLUMNS, *rows]).encode(errors="replace"))
    show(found, master, course)
    if rows:
        say(f"\n{counted(len(rows), 'test')} to consider: {shown(course.output(SUGGESTED))}")


def find(batch: Batch, checks: ReleaseChecks, jobs: int) -> Findings:
    batch.prove_the_sandbox()
    with progress_bar(1 + len(questions_with_tests(batch.master)), "Questions") as tick:
        assessor = checks.assessor_in(batch.open().launcher)
        blank, model = checks.run_the_cells(assessor), assessor.model_scores()
        tick()
        questions = examine_all(assessor, tick)
    examined = {name: own for name, own in questions.items() if isinstance(own, Examined)}
    ClassAnswers(batch, examined).add_suspects(jobs, partial(progress_bar, title="Answers"))
    assessor.notebooks.launcher = batch.open().launcher  # the first was closed for the workers
    for question, own in examined.items():
        own.suggestions = suggest(assessor.cases.rerunner, question, own)
    return Findings(model, blank, questions)


def show(found: Findings, master: Master, course: Course) -> None:
    for question, own in found.questions.items():
        say(one_line(f"{question}: {earnings(master, question, found)}"), "bold")
        for line in lines_for(own) if isinstance(own, Examined) else [f"Not examined: {own}."]:
            say(f"  {one_line(line)}")
    if by_hand := [question for question in master.questions() if question not in found.questions]:
        say(one_line(f"Not examined, since a person marks them: {', '.join(by_hand)}."))
    show_list("To fix", course.alerts)
    show_list("Take note", list(dict.fromkeys(course.warnings)))


def questions_with_tests(master: Master) -> list[str]:
    return [q for q, checks in master.questions().items() if not all(c.by_hand for c in checks)]


def examine_all(assessor: Assessor, tick: Callable[[], None]) -> dict[str, Examined | NotExamined]:
    master, found = assessor.master, dict[str, Examined | NotExamined]()
    others = master.assignment.questions
    for question in questions_with_tests(master):
        try:
            if question in master.assignment.questions:
                raise NotExamined("its checks come with the exercise")
            found[question] = own = Examiner(assessor.cases.rerunner, question, others).examine()
            others += tuple({example.input.name for example in own.examples})
        except NotExamined as reason:
            found[question] = reason
        except Exception as fault:  # which should cost no other question its turn
            found[question] = NotExamined(f"{OUR_FAULT} ({fault!r})")
        tick()
    return found


def earnings(master: Master, question: str, found: Findings) -> str:
    checks = master.questions()[question]
    tests = [check for check in checks if not check.by_hand]
    by_hand = sum(check.points for check in checks if check.by_hand)
    model_earns, blank_earns = (
        points(sum(s.get(t.name, 0) for t in tests)) for s in (found.model, found.blank)
    )
    return (
        f"the model answer earns {model_earns} of {points(sum(test.points for test in tests))}. "
        f"A blank handout earns {blank_earns}."
    ) + (f" A person gives up to {points(by_hand)} more." if by_hand else "")
