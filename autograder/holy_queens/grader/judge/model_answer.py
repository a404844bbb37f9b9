"""Grading the master's own answer first: a check that it fails would fail every student."""

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.reading import read_answer
from holy_queens.grader.results import Verdict
from holy_queens.grader.running.notebooks import Trouble
from holy_queens.grader.sandbox.launcher import GraderFault

from .assess import Assessor

SETTINGS = {
    "cpu": "cpu_seconds",
    "wait": "wait_seconds",
    "memory": "memory_mb",
    "processes": "processes",
    "disk": "scratch_mb",
    "size": "returned_kb",
}


def remedy(trouble: Trouble) -> str:
    cause = trouble.run.error.cause if trouble.run.error else ""
    if cause in SETTINGS:
        return f"Raise {SETTINGS[cause]} in limits.toml."
    if cause in ("ModuleNotFoundError", "ImportError"):
        return "Install that package beside holy-queens."
    return (
        "Put any file that it reads beside the master. Only --no-sandbox allows commands, the "
        "network and other files."
    )


def check_master(assessor: Assessor) -> list[str]:
    """Gives warnings. A plain master need not hold an answer, so only our own limits stop it."""
    master, verdicts, faults = assessor.master, dict[str, Verdict](), list[str]()
    try:
        for notebook in master.notebooks:
            judged = assessor.beside.judge(notebook, notebook.cells, {})
            verdicts |= judged.verdicts
            faults += [f"In {notebook.file}, {t}. {remedy(t)}" for t in judged.troubles[:1]]
        if not master.assignment.is_plain:
            answer = read_answer(master.model_answer(), assessor.handed_out).whole
            verdicts |= assessor.exercise.run(answer).verdicts
    except (GraderFault, Unreadable) as fault:
        faults.append(str(fault))
    lost = [
        f"{name}: {verdict.cause or verdict.message}"
        for name, verdict in verdicts.items()
        if (verdict.score or 0) < master.check(name).points
    ]
    if faults or (lost and not master.assignment.is_plain):
        raise Refusal(
            "The master's own answer does not get full marks, so nobody can be graded. The "
            "fault is in the master or limits.toml, and not with any student.\n"
            + "\n".join((faults or lost)[:3])
        )
    return [
        f"The master's own answer loses points, so check this cell. {line}" for line in lost[:3]
    ]
