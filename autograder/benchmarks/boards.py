"""What each hidden check asks of right answers, and which wrong answers it alone catches."""

import collections
import contextlib
import multiprocessing
import sys
from pathlib import Path
from statistics import mean

import click

from holy_queens import hidden
from holy_queens.exercise.cases.faults import CheckFailed
from holy_queens.exercise.cases.runners import Remote
from holy_queens.exercise.checking.verdicts import Confined
from holy_queens.exercise.reading.answer_finding import read_answer
from holy_queens.grader.kernel.process import StudentError
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.sandbox.limits import LimitHit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from giving_up import giving_up
from one_edit import one_edit_answers, wrong_methods
from support import REFERENCE, REPOSITORY, RIGHT, answer, assessor_for, handed_in

CHECKS = [name for name in hidden.__all__ if name.startswith(("propagate", "search"))]
ENDLESS = 3_000_000  # steps in one call


def session_of(assessor, code: str):
    document = read_document(handed_in(code))
    whole = read_answer(document, assessor.given, {}).whole
    session = assessor.version_judge({}, {}).session_for(whole, ENDLESS)
    session.batched = False
    return session


def passes(session, check: str) -> bool:
    session.begin_check(len(CHECKS))
    try:
        getattr(hidden, check)(Remote(Confined(session)))
    except (CheckFailed, LimitHit, StudentError):
        return False
    return True


def steps_of(assessor, code: str) -> collections.Counter[str]:
    steps, session = collections.Counter[str](), session_of(assessor, code)
    send = session.send

    def counted(call):
        outcome = send(call)
        steps[check] += call.steps - outcome.steps_left
        return outcome

    session.send = counted
    for check in CHECKS:
        assert passes(session, check), check
    return steps


def failed_checks(codes: list[str]) -> list[list[str] | None]:
    """For each, those that it fails. None if neither they nor the oracle find a fault."""
    found = []
    with assessor_for(REPOSITORY, cpu_seconds=2) as assessor:
        for code in codes:
            session = session_of(assessor, code)
            failed = [check for check in CHECKS if not passes(session, check)]
            session.stop()
            found.append(failed if failed or wrong_methods(code, assessor.launcher) else None)
    return found


def in_parallel(codes: list[str]) -> list[list[str] | None]:
    shares = [codes[start : start + 50] for start in range(0, len(codes), 50)]
    with contextlib.closing(multiprocessing.get_context("fork").Pool()) as pool:
        return [failed for share in pool.map(failed_checks, shares, 1) for failed in share]


@click.command(help=__doc__)
def main() -> None:
    with assessor_for(REPOSITORY) as assessor:
        steps = [steps_of(assessor, answer(name)) for name in RIGHT]
    searches = dict(giving_up())
    edits = [
        code
        for right in (REFERENCE, *map(answer, RIGHT))
        for code, _, kind in one_edit_answers(right, most=1000)
        if kind != "syntax"
    ]
    gives_up = dict(zip(searches, in_parallel(list(searches.values()))))
    edited = [failed for failed in in_parallel(list(dict.fromkeys(edits))) if failed is not None]
    wrong = [*edited, *(failed or [] for failed in gives_up.values())]
    print(f"{'check':24}{'steps':>8}{'catches':>9}{'alone':>7}")
    for check in CHECKS:
        caught = sum(check in failed for failed in wrong)
        print(f"{check:24}{mean(s[check] for s in steps):8.0f}{caught:9}{wrong.count([check]):7}")
    print(f"Wrong one-edit answers: {len(edited)}, of which {edited.count([])} are missed")
    missed = [name for name, failed in gives_up.items() if not failed]
    print(f"Searches that give up: {len(gives_up)}, of which {len(missed)} are missed:", missed)


if __name__ == "__main__":
    main()
