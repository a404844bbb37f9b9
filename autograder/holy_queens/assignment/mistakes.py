"""Choosing what to tell a student: each fault once, with its smallest board."""

from holy_queens.grader.judge.cells import Verdict
from holy_queens.grader.judge.session import Session
from holy_queens.grader.results import Mistake

from . import propagate_cases, search_cases
from .faults import Finding
from .paste import paste_lines
from .probe import Diagnosis, Probe, Trial, is_same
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
FIX_FIRST = Mistake(
    "search: waits for propagate",
    "search fails too. Fix propagate first: search builds on it, and may be right as it stands.",
    is_own=False,
)


def find_mistakes(verdicts: list[Verdict], session: Session) -> list[Mistake]:
    failed: dict[str, list[tuple[str, Finding]]] = {"propagate": [], "search": []}
    for verdict in verdicts:
        if verdict.finding:
            failed[verdict.finding.case.call.method].append((verdict.check.name, verdict.finding))
    mistakes = explain_method(failed["propagate"], session)
    if failed["propagate"] and any(f.outcome.detail != "search" for _, f in failed["search"]):
        mistakes.append(FIX_FIRST._replace(checks=tuple(name for name, _ in failed["search"])))
    else:
        mistakes += explain_method(failed["search"], session)

    others: dict[str, list[Verdict]] = {}  # from cells that the instructor wrote
    for verdict in verdicts:
        if verdict.message and not verdict.finding:
            others.setdefault(verdict.message, []).append(verdict)
    for message, group in others.items():
        checks = tuple(verdict.check.name for verdict in group)
        mistakes.append(Mistake(group[0].check.title, message, checks=checks))
    return mistakes


def explain_method(failed: list[tuple[str, Finding]], session: Session) -> list[Mistake]:
    """The plainest fault, and a second only if it is clearly another."""
    kinds = sorted({finding.fault.kind for _, finding in failed}, key=list(LABELS).index)
    explainer, chosen = Explainer(session), dict[str, Mistake]()
    for kind in kinds:
        apart = kind in ("extra", "missed") or {*chosen} <= {"unstarted", "limit", "error", "type"}
        if len(chosen) < 2 and apart:
            smallest = min((f for _, f in failed if f.fault.kind == kind), key=size)
            mistake = explainer.explain(smallest)
            is_new = mistake.hint not in [other.hint for other in chosen.values()]
            if not chosen or (is_new and mistake.hint) or {*chosen} == {"limit"}:
                chosen[kind] = mistake
    costs: dict[str, list[str]] = {kind: [] for kind in chosen}
    for name, finding in failed:
        costs.get(finding.fault.kind, costs[list(chosen)[-1]]).append(name)
    return [mistake._replace(checks=tuple(costs[kind])) for kind, mistake in chosen.items()]


def size(finding: Finding) -> tuple[bool, int]:
    call = finding.case.call
    return call.method == "search" and not call.target, len("".join(call.given))


class Explainer:
    def __init__(self, session: Session) -> None:
        self.session, self.probe = session, Probe(session)
        self.trials: list[Trial] | None = None

    def explain(self, finding: Finding) -> Mistake:
        kind, probe = finding.fault.kind, self.probe
        # Code that hangs or dies is too costly to try again and again.
        fatal = kind == "limit" and not finding.outcome.line
        if kind == "unstarted" or fatal or self.session.overruns:
            return as_mistake(finding._replace(earlier=()))
        alone = probe.find_afresh(finding.case)
        if not alone:
            if again := shrink_with_history(finding, probe):
                return as_mistake(again, STATE if again.earlier else None)
            return as_mistake(finding._replace(earlier=()))
        if self.trials is None:
            self.trials = probe.survey(CASES[finding.case.call.method]())
        found = [Finding(t.case, t.outcome, t.fault) for t in self.trials if t.fault]
        start = min([alone, *(f for f in found if is_same(f, alone))], key=size)
        small = probe.find_afresh(shrink(start, probe.find).case)
        if not small or not is_same(small, alone):
            return as_mistake(alone)  # earlier calls played a part, so the survey says little
        return as_mistake(small, self.diagnose(small) if self.trials else None)

    def diagnose(self, finding: Finding) -> Diagnosis | None:
        trials = self.trials or []
        if finding.case.call.method == "search":
            return diagnose_search(finding, trials, self.probe)
        return diagnose_propagate(finding.fault.kind, [*trials, Trial(*finding[:3])])


def as_mistake(finding: Finding, diagnosis: Diagnosis | None = None) -> Mistake:
    fault, call = finding.fault, finding.case.call
    # One board can suggest why marks are wrong, but only a survey can tell.
    hint = "" if fault.kind in ("extra", "missed") else fault.hint
    label, hint = diagnosis or (LABELS[fault.kind], hint)
    if fault.kind == "unstarted":
        return Mistake(f"{call.method}: {label}", fault.fact)
    fact = fault.fact + " The given array holds ints." * call.ints
    if finding.earlier:
        before = "the same call" if finding.earlier == (call,) else "other calls"
        fact += f" This came after {before}, on another instance."
    return Mistake(
        f"{call.method}: {label}",
        fact,
        hint,
        panels=finding.panels(),
        paste=paste_lines(finding),
        printed=finding.outcome.printed,
    )
