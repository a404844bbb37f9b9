"""Grading the master's own answer: a check that it fails would fail every student."""

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.reading import read_answer
from holy_queens.grader.results import Verdict
from holy_queens.grader.running.execution import Execution
from holy_queens.grader.running.notebooks import Trouble, Work
from holy_queens.grader.running.restoring import Planned
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher
from holy_queens.grader.sandbox.scratch import Contents

from .assess import Assessor

SETTINGS = {
    "cpu": "cpu_seconds",
    "wait": "wait_seconds",
    "memory": "memory_mb",
    "processes": "processes",
    "disk": "scratch_mb",
}
NOBODY = (
    "The master's own answer does not get full marks, so nobody can be graded. The fault is in the "
    "master or limits.toml, and not with any student."
)


def remedy(trouble: Trouble, launcher: Launcher) -> str:
    if (cause := trouble.error.cause) in SETTINGS:
        return f"Raise {SETTINGS[cause]} in limits.toml."
    if cause in ("ModuleNotFoundError", "ImportError"):
        return f"Install that package for {launcher.sandbox.interpreter.command[0]}."
    return (
        "Put any file that it reads beside the master, or name it under `read` in limits.toml. "
        "Only --no-sandbox allows the network."
    )


def model_work(assessor: Assessor) -> tuple[Work, Contents]:
    """As if it were handed in, with the files that a student would replace."""
    master = assessor.master
    work = {notebook.name: notebook.cells for notebook in master.running_order}
    return work, {n: path for n, path in master.files.items() if n in master.rules.students_own}


def lost_in(verdicts: dict[str, Verdict]) -> list[str]:
    return [f"{name}: {v.cause or v.message}" for name, v in verdicts.items() if v.message][:3]


def check_exercise(assessor: Assessor) -> None:
    """Our own checks, if the assignment has any."""
    if not assessor.script.calls:
        return
    try:
        answer = read_answer(assessor.master.model_answer(), assessor.handed_out).whole
        faults = lost_in(assessor.exercise_judge(*model_work(assessor)).run(answer).verdicts)
    except (GraderFault, Unreadable) as fault:
        faults = [str(fault)]
    if faults:
        raise Refusal("\n".join([NOBODY, *faults]))


def check_cells(assessor: Assessor) -> list[str]:
    """Gives warnings. A plain master need not hold an answer, so only our own limits stop it."""
    judged = assessor.notebooks.judge(*model_work(assessor), is_shown=False)
    faults = [
        f"In {trouble.cell.notebook}.ipynb, {trouble}. {remedy(trouble, assessor.launcher)}"
        for trouble in judged.troubles[:1]
    ]
    lost = lost_in(judged.verdicts)
    if faults or (lost and assessor.master.main_notebook):
        raise Refusal("\n".join([NOBODY, *(faults or lost)]))
    return [f"The master's own answer loses points, so check this cell. {line}" for line in lost]


def check_master(assessor: Assessor) -> list[str]:
    check_exercise(assessor)
    return check_cells(assessor)


def errors_in_handout(assessor: Assessor) -> list[str]:
    """Of an exercise's whole lesson, which grading skips, with the model answer in place."""
    master, plan = assessor.master, []
    answers = {cell.grade_id: cell.source for cell in master.answer_cells()}
    for place, cell in enumerate(assessor.handed_out.cells):
        source = answers.get(cell.grade_id, cell.source) if cell.kind == "code" else ""
        plan.append(Planned(master.main_notebook, cell, source, source, place))
    run = Execution(assessor.launcher, master.rules, plan, is_visible=True).run(dict(master.files))
    return [
        f"In the student's copy, even with the model answer, cell {plan[i].name} {error.described}"
        for i, (error, *_) in sorted(run.failures.items())
        if error
    ]
