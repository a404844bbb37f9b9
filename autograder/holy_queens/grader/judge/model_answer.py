"""Grading the master's own answer: a check that it fails would fail every student."""

from collections.abc import Iterable
from typing import NamedTuple

from holy_queens.grader.course.kept import ModelOutputs, key_of_model_cell
from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.client import Failure
from holy_queens.grader.markup.safe_cells import SafeCells
from holy_queens.grader.running.execution import Execution
from holy_queens.grader.running.troubles import Trouble
from holy_queens.grader.running.verdicts import NOT_ANSWERED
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
UNANSWERED = (NOT_ANSWERED, "NameError")  # what it meets where the master has no answer


def remedy(failure: Failure) -> str:
    """Says what to do if our own set-up is the cause of the failure, and is else empty."""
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
        "what is missing there."
    )


def alert(check: str, cause: str) -> str:
    return (
        f"The model answer fails the test {check}: it {cause.rstrip('.')}. Students who fail in "
        "the same way lose points until you fix that."
    )


class ModelFault(NamedTuple):
    """Why the model answer fails a test that runs in the kernel."""

    alert: str
    is_unexpected: bool  # a master may hold no answer, or one that earns only partial credit
    package: str = ""  # that it needs, and that is not installed
    refusal: str = ""  # with its remedy, if a limit or a refusal of ours is the cause


def check_cells(assessor: Assessor) -> dict[str, ModelFault]:
    """Gives a fault for each test in the kernel that the model answer fails."""
    run = assessor.notebooks.model
    failed = [
        name for name, verdict in assessor.notebooks.verdicts_of(run).items() if verdict.message
    ]
    return {name: fault_in(name, run) for name in failed}


def fault_in(check: str, run: Execution) -> ModelFault:
    key = run.key_of(check)
    error = run.failures[key].error
    earlier = [*reversed(range(key))] if error and error.cause in MISSING else []
    package, refusal = "", ""
    for i in reversed([key, *earlier]):  # so that the nearest cause wins
        failure = run.failures[i]
        package = failure.package or package
        if failure.error and (advice := remedy(failure)):
            where = f"In {run.plan[i].notebook}.ipynb, {Trouble(run.plan[i], failure.error)}"
            refusal = "\n".join([f"{where}. {advice}", *run.launcher.notes])
    if not error:
        return ModelFault(alert(check, "loses points"), False, package, refusal)
    text, is_blank = error.described, error.cause in UNANSWERED
    if error.cause == "AssertionError":
        text = f"finds that {error.detail or 'an assert fails'}"
    above = (run.failures[i].error for i in earlier if not run.plan[i].check)
    if nearest := next(filter(None, above), None):
        text += f", after an earlier cell {nearest.described}"
        is_blank = nearest.cause == NOT_ANSWERED
    return ModelFault(alert(check, text), not is_blank, package, refusal)


def refuse_our_limits(faults: Iterable[ModelFault]) -> None:
    for refusal in filter(None, (fault.refusal for fault in faults)):
        raise Refusal(f"{NOBODY}\n{refusal}")


def alerts_on(faults: Iterable[ModelFault], sandbox: Sandbox) -> list[str]:
    faults = list(faults)
    packages = [fault.package for fault in faults if fault.package]
    alerts = [f"{fault.alert} {fault.refusal}".strip() for fault in faults]
    return [*alerts, advice_on(packages, sandbox)] if packages else alerts


def check_master(assessor: Assessor) -> list[str]:
    """Gives an alert for each test that the model answer fails. Only our own limits stop it."""
    alerts, faults = assessor.model_fails_outside(), check_cells(assessor).values()
    refuse_our_limits(faults)
    return [*alerts.values(), *alerts_on(faults, assessor.launcher.sandbox)]


def outputs_for_markers(assessor: Assessor) -> ModelOutputs:
    """Runs the model answer for its plots and other outputs, if a person marks any code."""
    master, wanted = assessor.master, set[tuple[str, int]]()
    for check in (check for check in master.checks if check.by_hand):
        notebook = master.notebook_of(check)
        places = notebook.shown_with(notebook.place_of(check.name))
        wanted |= {(notebook.name, i) for i in places if notebook.cells[i].kind == "code"}
    if not wanted:
        return {}
    run, safe = assessor.notebooks.model, SafeCells({})
    return {
        key_of_model_cell(cell.notebook, cell.cell.source): safe.outputs(run.cells[i].outputs)
        for i, cell in enumerate(run.plan)
        if (cell.notebook, cell.place) in wanted and cell.cell.kind == "code"
    }
