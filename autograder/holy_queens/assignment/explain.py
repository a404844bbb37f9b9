"""Choosing what to tell a student: each fault once, with its smallest board."""

from holy_queens.grader.judge.session import Session
from holy_queens.grader.results import Figure, Mistake
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.look import Panel, side_by_side, spaced
from holy_queens.puzzle.svg import board_svg

from . import propagate_cases, search_cases
from .faults import panels_of
from .paste import paste_lines
from .probe import Diagnosis, Probe, is_same
from .propagate_patterns import diagnose_propagate
from .search_patterns import STATE, diagnose_search
from .shrink import shrink, shrink_with_history

CASES = {"propagate": propagate_cases.every_case, "search": search_cases.every_case}
# By kind of fault, the plainest first.
LABELS = {
    "unstarted": "not started",
    "limit": "a limit is hit",
    "error": "an error is raised",
    "type": "the wrong kind of result",
    "value": "an unknown kind of square",
    "wall": "walls change",
    "queen": "a given queen is lost",
    "star": "a given * is not respected",
    "piece": "the wrong mark",
    "extra": "too many squares are marked",
    "missed": "attacked squares are missed",
    "clash": "queens attack each other",
    "count": "the wrong number of queens",
    "none": "a board is missed",
}


def explain(by_check: dict[str, Trial], session: Session) -> list[Mistake]:
    """The plainest fault, and a second only if it is clearly another."""
    failed = list(by_check.items())
    kinds = sorted({trial.kind for _, trial in failed}, key=list(LABELS).index)
    explainer, chosen = Explainer(session), dict[str, Mistake]()
    for kind in kinds:
        apart = kind in ("extra", "missed") or {*chosen} <= {"unstarted", "limit", "error", "type"}
        if len(chosen) < 2 and apart:
            smallest = min((f for _, f in failed if f.kind == kind), key=size)
            mistake = explainer.explain(smallest)
            is_new = mistake.hint not in [other.hint for other in chosen.values()]
            if not chosen or (is_new and mistake.hint) or {*chosen} == {"limit"}:
                chosen[kind] = mistake
    costs: dict[str, list[str]] = {kind: [] for kind in chosen}
    for name, trial in failed:
        costs.get(trial.kind, costs[list(chosen)[-1]]).append(name)
    return [mistake._replace(checks=tuple(costs[kind])) for kind, mistake in chosen.items()]


def size(trial: Trial) -> tuple[bool, int]:
    call = trial.case.call
    return call.method == "search" and not call.target, len("".join(call.given))


class Explainer:
    def __init__(self, session: Session) -> None:
        self.session, self.probe = session, Probe(session)
        self.trials: list[Trial] | None = None

    def explain(self, trial: Trial) -> Mistake:
        kind, probe = trial.kind, self.probe
        # Code that hangs or dies is too costly to try again and again.
        fatal = kind == "limit" and not trial.outcome.line
        if kind == "unstarted" or fatal or self.session.timeouts:
            return as_mistake(trial._replace(earlier=()))
        alone = probe.find_afresh(trial.case)
        if not alone:
            if again := shrink_with_history(trial, probe):
                return as_mistake(again, STATE if again.earlier else None)
            return as_mistake(trial._replace(earlier=()))
        if self.trials is None:
            self.trials = probe.survey(CASES[trial.case.call.method]())
        found = [t for t in self.trials if t.fault]
        start = min([alone, *(f for f in found if is_same(f, alone))], key=size)
        small = probe.find_afresh(shrink(start, probe.find).case)
        if not small or not is_same(small, alone):
            return as_mistake(alone)  # earlier calls played a part, so the survey says little
        return as_mistake(small, self.diagnose(small) if self.trials else None)

    def diagnose(self, trial: Trial) -> Diagnosis | None:
        trials = self.trials or []
        if trial.case.call.method == "search":
            return diagnose_search(trial, trials, self.probe)
        return diagnose_propagate(trial.kind, [*trials, trial])


def as_mistake(trial: Trial, diagnosis: Diagnosis | None = None) -> Mistake:
    fault, call = trial.fault, trial.case.call
    assert fault
    # One board can suggest why marks are wrong, but only a survey can tell.
    hint = "" if fault.kind in ("extra", "missed") else fault.hint
    label, hint = diagnosis or (LABELS[fault.kind], hint)
    if fault.kind == "unstarted":
        return Mistake(f"{call.method}: {label}", fault.fact)
    fact = fault.fact
    if call.ints:
        fact += " The given array holds ints."
    if trial.earlier:
        before = "the same call" if trial.earlier == (call,) else "other calls"
        fact += f" This came after {before}, on another instance."
    return Mistake(
        f"{call.method}: {label}",
        fact,
        hint,
        figures=tuple(map(as_figure, panels_of(trial))),
        sketch=side_by_side(panels_of(trial)),
        paste=paste_lines(trial),
        printed=trial.outcome.printed,
    )


def as_figure(panel: Panel) -> Figure:
    pixels = 36 if len(panel.rows[0]) < 5 else 28
    return Figure(panel.title, spaced(panel.rows), board_svg(panel, pixels))
