"""Choosing what to tell a student: each fault once, with its smallest board."""

import json

from holy_queens.grader.assignment import Probe
from holy_queens.grader.results import Figure, Mistake, Place
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.look import Panel, side_by_side, spaced
from holy_queens.puzzle.svg import board_svg

from .calls import CLASS_NAME, Call
from .faults import LABELS, Diagnosis, panels_of
from .naming import as_it_shows, diagnose
from .search_patterns import STATE
from .shrink import is_same, shrink, shrink_with_history

WRITTEN = ("value", "wall", "queen", "star", "piece", "extra")  # faults that some line writes


def explain(failed: list[Trial], probe: Probe) -> list[Mistake]:
    """The plainest fault, and a second only if it is clearly another."""
    chosen: dict[str, Mistake] = {}
    # A long run is most often the work of another fault, which a smaller board shows.
    recurs = any(trial.outcome.cause == "recursion" for trial in failed)
    if recurs or min(failed, key=size).outcome.cause != "endless":
        failed = [trial for trial in failed if trial.outcome.cause != "endless"]
    failed = [trial for trial in failed if not trial.call.steps] or failed  # hard boards come last
    timeouts = [trial.outcome.detail for trial in failed if trial.outcome.cause == "cpu"]
    for kind in sorted({trial.kind for trial in failed}, key=list(LABELS).index):
        after_a_crash = {*chosen} <= {"limit", "error", "type"}
        if len(chosen) < 2 and (after_a_crash or kind in ("extra", "missed")):
            smallest = min((t for t in failed if t.kind == kind), key=size)
            mistake = explain_fault(smallest, probe)
            if timeouts and smallest.outcome.cause == "endless":
                mistake = mistake._replace(fact=f"{mistake.fact} In the checks it {timeouts[0]}.")
            is_new = mistake.hint not in ["", *(other.hint for other in chosen.values())]
            if not chosen or is_new or (kind == "missed" and "extra" in chosen):
                chosen[kind] = mistake
    return list(chosen.values())


def size(trial: Trial) -> tuple[bool, int]:
    call = trial.call
    return call.method == "search" and not call.target, len("".join(call.given))


def explain_fault(trial: Trial, probe: Probe) -> Mistake:
    if trial.kind == "unstarted":
        return Mistake(f"{trial.call.method}: not started", trial.fact)
    if not probe.survey:  # code that sleeps or crashes is too costly to try again and again
        return as_mistake(trial._replace(earlier=()), None, probe)
    if not (alone := probe.afresh(trial.case)).fault:
        if (again := shrink_with_history(trial, probe)) and again.earlier:
            is_all = not any(
                probe.afresh(t.case).fault for t in [t for t in probe.survey if t.fault][-3:]
            )
            return as_mistake(again, STATE if is_all else STATE._replace(weight=""), probe)
        return as_mistake(trial._replace(earlier=()), None, probe)
    if alone.call.steps:  # smaller forms of a hard board are easy
        return as_mistake(alone, surveyed(alone, probe), probe)
    small = probe.afresh(shrink(alone, probe, probe.trial).case)
    if not is_same(small, alone):
        return as_mistake(alone, None, probe)  # earlier calls played a part
    return as_mistake(small, surveyed(small, probe), probe)


def surveyed(trial: Trial, probe: Probe) -> Diagnosis:
    return diagnose(
        trial, probe.survey, lambda call: probe.attempt(call._replace(steps=probe.steps_for(call)))
    )


def line_to_blame(trial: Trial, probe: Probe) -> Place | None:
    """The line that raised, that loops, or that wrote a wrong square."""
    call, outcome = trial.call, trial.outcome
    if outcome.line or not trial.fault or not probe.survey:
        return probe.place_of(outcome)
    if outcome.cause == "endless":
        return probe.place_of(probe.in_its_loop(call))
    if call.method == "propagate" and trial.kind in WRITTEN:
        watching = call._replace(watched=trial.fault.places[0], steps=probe.steps_for(call))
        return probe.place_of(probe.attempt(watching))
    return None


def as_mistake(trial: Trial, diagnosis: Diagnosis | None, probe: Probe) -> Mistake:
    call, fact, panels = trial.call, trial.fact, panels_of(trial)
    label, hint, weight = diagnosis or as_it_shows(trial)
    if call.ints:
        fact += " The given array holds ints."
    if trial.earlier:
        before = "the same call" if trial.earlier == (call,) else "other calls"
        fact += f" This came after {before}, on another instance."
    if probe.has_substitute:
        fact += " We ran it with a right propagate in place of yours."
    place = line_to_blame(trial, probe)
    return Mistake(
        f"{call.method}: {label}",
        fact,
        hint,
        figures=tuple(map(as_figure, panels)),
        sketch=side_by_side(panels),
        paste=paste_lines(trial),
        printed=trial.outcome.printed,
        weight=weight,
        places=(place,) if place else (),
    )


def as_figure(panel: Panel) -> Figure:
    pixels = 36 if len(panel.rows[0]) < 5 else 28
    return Figure(panel.title, spaced(panel.rows), board_svg(panel, pixels))


def paste_lines(trial: Trial) -> str:
    call, expected = trial.case
    lines = [*map(plain_call, trial.earlier), f"given = {json.dumps(call.given)}"]
    arguments, name = [CLASS_NAME, "given"], "expected"
    if call.method == "search":
        arguments.append(str(call.target))
        name = "example"
    if expected:
        lines.append(f"{name} = {json.dumps(expected)}")
    arguments.append(name if expected else "None")
    if call.ints:
        arguments.append("dtype=int")
    return "\n".join([*lines, f"check_{call.method}({', '.join(arguments)})"])


def plain_call(call: Call) -> str:
    board = f"read_board({json.dumps(call.given)})"
    if call.ints:
        board += ".astype(int)"
    return f"{CLASS_NAME}({board}).{call}"
