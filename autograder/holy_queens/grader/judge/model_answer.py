"""Grading the master's own answer: a check that it fails would fail every student."""

from collections.abc import Iterable

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.reading import read_answer
from holy_queens.grader.running.execution import Execution
from holy_queens.grader.running.kernel import Failure
from holy_queens.grader.running.notebooks import Trouble
from holy_queens.grader.running.restoring import Planned
from holy_queens.grader.sandbox.launcher import GraderFault
from holy_queens.grader.sandbox.settings import Sandbox

from .assess import Assessor

SETTINGS = {
    "cpu": "cpu_seconds",
    "wait": "wait_seconds",
    "memory": "memory_mb",
    "processes": "processes",
    "disk": "scratch_mb",
}
NOBODY = "The master's own answer cannot run within our limits, so nobody is graded."
MISSING = ("NameError", "FileNotFoundError")  # what a test meets after a cell that was cut short


def remedy(failure: Failure) -> str:
    """Empty unless our own set-up is the cause."""
    cause = failure.error.cause if failure.error else ""
    if failure.error and failure.error.kind == "limit" and cause in SETTINGS:
        return f"Raise {SETTINGS[cause]} in limits.toml."
    if failure.is_refusal:
        return (
            "The sandbox refused that. Put a file beside the master, or name it under `read` in "
            "limits.toml. Only --no-sandbox allows the network, or writing elsewhere."
        )
    return ""


def advice_on(packages: Iterable[str], sandbox: Sandbox) -> str:
    return (
        f"The notebooks ran in {sandbox.interpreter.command[0]}, which has no "
        f"{', '.join(sorted({*packages})[:10])}. Activate the course's environment, or install "
        "what is missing there, and grade again."
    )


def alert(check: str, cause: str) -> str:
    return (
        f"The model answer fails the test {check}, and whoever fails it likewise gets 0: it "
        f"{cause.rstrip('.')}. Mend that cell or install what it lacks, and grade again."
    )


def check_exercise(assessor: Assessor) -> dict[str, str]:
    """Gives an alert for each cell with a check of ours that the model answer fails."""
    if not assessor.script.calls:
        return {}
    try:
        answer = read_answer(assessor.master.model_answer(), assessor.handed_out).whole
        verdicts = assessor.exercise_judge(*assessor.notebooks.model_work()).run(answer).verdicts
    except (GraderFault, Unreadable) as fault:
        raise Refusal(f"The master's own answer cannot be graded: {fault}.") from fault
    failed = {name: verdict for name, verdict in verdicts.items() if verdict.message}
    for name, verdict in failed.items():
        if verdict.limit or len(failed) == len(verdicts):
            lead = (
                f"{NOBODY} See limits.toml."
                if verdict.limit
                else "The master's own answer is wrong."
            )
            raise Refusal(f"{lead}\n{name}: {verdict.message}")
    return {name: alert(name, f"gets this: {verdict.message}") for name, verdict in failed.items()}


def causes_of(key: int, run: Execution) -> list[int]:
    """Gives the cells that may be why this one fails, the nearest first."""
    error = run.failures[key].error
    return [key, *(reversed(range(key)) if error and error.cause in MISSING else [])]


def check_packages(assessor: Assessor) -> dict[str, str]:
    """Gives the package that is not installed, for each test that the model answer fails so."""
    run, absent = assessor.notebooks.model, dict[str, str]()
    for key, cell in enumerate(run.plan):
        packages = (run.failures[i].package for i in causes_of(key, run))
        if cell.check and (package := next(filter(None, packages), "")):
            absent[cell.check] = package
    return absent


def check_cells(assessor: Assessor) -> dict[str, str]:
    """Likewise for the cells that run in the kernel. Only our own limits stop the grading."""
    run, alerts = assessor.notebooks.model, {}
    for name, verdict in assessor.notebooks.verdicts_of(run).items():
        if not verdict.message:
            continue
        key = run.key_of(name)
        error = run.failures[key].error
        for i in causes_of(key, run):
            if (cause := run.failures[i].error) and (advice := remedy(run.failures[i])):
                where = f"In {run.plan[i].notebook}.ipynb, {Trouble(run.plan[i], cause)}"
                raise Refusal("\n".join([NOBODY, f"{where}. {advice}", *assessor.launcher.notes]))
        above = (run.failures[i].error for i in reversed(range(key)) if not run.plan[i].check)
        first = next(filter(None, above), None) if error and error.cause in MISSING else None
        after = f", after an earlier cell {first.described}" if first else ""
        alerts[name] = alert(name, (error.described if error else "loses points") + after)
    return alerts


def check_master(assessor: Assessor) -> list[str]:
    alerts = list((check_exercise(assessor) | check_cells(assessor)).values())
    if packages := check_packages(assessor).values():
        alerts.append(advice_on(packages, assessor.launcher.sandbox))
    return alerts


def errors_in_handout(assessor: Assessor) -> list[str]:
    """Of an exercise's whole lesson, which grading skips, with the model answer in place."""
    master, plan = assessor.master, []
    answers = {cell.grade_id: cell.source for cell in master.answer_cells()}
    for place, cell in enumerate(assessor.handed_out.cells):
        source = answers.get(cell.grade_id, cell.source) if cell.kind == "code" else ""
        plan.append(Planned(master.main_notebook, cell, source, source, place))
    run = Execution(assessor.launcher, master.rules, plan, is_visible=True).run(dict(master.public))
    return [
        f"In the student's copy, even with the model answer, cell {plan[i].name} {error.described}"
        for i, (error, *_) in sorted(run.failures.items())
        if error
    ]
