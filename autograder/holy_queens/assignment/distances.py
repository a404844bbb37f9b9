"""How near a wrong answer is: trial by trial, and by the rules that it keeps."""

from collections.abc import Iterable

from holy_queens.grader.assignment import RulesKept
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.rules import first_clash, queens_on, squares_of

from .faults import as_meant, changed
from .missed_attacks import attacks_on
from .propagate_patterns import LARGEST_FRAMED, is_behind_a_wall, share_of_walls_kept
from .search_patterns import has_a_dead_end, new_queens

ANY_FAULT = 0.1  # the distance of a trial that is all but right
KEPT = 0.75  # a rule that holds this often is named as kept


def rate(results: Iterable[object]) -> float:
    listed = [bool(result) for result in results]
    return sum(listed) / max(1, len(listed))


def above_chance(value: float, chance: float) -> float:
    return (value - chance) / (1 - chance) if value > chance else 0


def sum_up(rules: dict[str, float]) -> RulesKept:
    """From each rule's name to how often it is kept. All rules count alike."""
    kept = tuple(name for name, share in rules.items() if share >= KEPT)
    broken = tuple(name for name in rules if name not in kept)
    return RulesKept(round(sum(rules.values()) / len(rules), 2), kept, broken)


def propagate_distance(trial: Trial) -> float:
    """By the share of wrong squares. After a crash, those of the board as it was left."""
    if not trial.fault:
        return 0
    yours = trial.outcome.elsewhere or trial.outcome.value
    squares = list(zip(*map("".join, (trial.call.given, trial.case.expected, yours))))
    wrong = sum(expected != found for _, expected, found in squares)
    right = sum(given != expected == found for given, expected, found in squares)
    share = wrong / max(1, wrong + right) if yours else 1
    return ANY_FAULT * (1 + (trial.outcome.kind != "value")) + (1 - 2 * ANY_FAULT) * share


def search_distance(trial: Trial) -> float:
    """By the rules that the board breaks. Where None is right, a crash says little."""
    if not trial.fault:
        return 0
    meant = as_meant(trial)
    given, yours = trial.call.given, meant.outcome.value
    if not meant.fault:
        return ANY_FAULT
    if not yours or (trial.call.to_add and not new_queens(meant)):
        worst = 1 - ANY_FAULT * (meant.kind not in ("error", "limit"))
        return worst if trial.case.expected else 2 * ANY_FAULT * worst
    keeps_pieces = meant.kind in ("clash", "count")
    off_by = abs(queens_on(yours) - trial.call.target) / max(
        1, trial.call.target - queens_on(given)
    )
    broken = [not keeps_pieces, bool(first_clash(yours)), min(1, off_by) > 0, min(1, off_by)]
    return 2 * ANY_FAULT + (1 - 4 * ANY_FAULT) * sum(broken) / len(broken)


def propagate_rules(trials: list[Trial]) -> RulesKept:
    trials = [
        t for t in trials if max(t.call.shape) <= LARGEST_FRAMED
    ]  # large ones would outweigh these
    marked: dict[str, list[bool]] = {"near": [], "far": [], "safe": []}
    for trial in trials:
        rows, yours = trial.call.given, trial.outcome.value
        for r, c in squares_of(rows, "."):
            is_marked = bool(yours) and yours[r][c] != "."
            if attacks := attacks_on(rows, (r, c)):
                is_near = min(attack.distance for attack in attacks) == 1
                marked["near" if is_near else "far"].append(is_marked)
            elif not is_behind_a_wall(rows, (r, c)):
                marked["safe"].append(is_marked)
    chance = 2 * rate(marked["safe"])  # marks that land where no queen looks say little
    near, far = (above_chance(rate(marked[kind]), chance) for kind in ("near", "far"))
    walls = above_chance(share_of_walls_kept(trials), 1 - rate(marked["far"]))
    pieces = rate(
        t.outcome.value
        and not any(
            changed(t.call.given, t.outcome.value, s, ".Q*#?".replace(s, "")) for s in "Q*#"
        )
        for t in trials
    )
    return sum_up(
        {
            "marking the squares next to a queen": near,
            "following an attack further": far,
            "stopping at walls": walls * far,
            "leaving other squares as they are": pieces * near,
        }
    )


def search_rules(trials: list[Trial]) -> RulesKept:
    trials = [t for t in trials if t.outcome.kind != "unfinished" and t.call.to_add >= 2]
    possible = [trial for trial in trials if trial.case.expected]
    impossible = [trial for trial in trials if not trial.case.expected]
    placed = [t for t in possible if t.outcome.value and len(new_queens(t)) >= 2]
    peaceful = above_chance(rate(not first_clash(t.outcome.value) for t in placed), 1 / 2)
    claims = rate(trial.outcome.kind != "none" for trial in impossible)
    solves = rate(not trial.fault for trial in possible if has_a_dead_end(trial.call))
    return sum_up(
        {
            "placing queens that do not attack each other": peaceful,
            "telling whether there is a board": above_chance(
                rate(t.outcome.value for t in possible), claims
            ),
            "getting out of a dead end": above_chance(solves, 1 / 2),
            "keeping the given squares": peaceful
            * rate(t.kind in ("", "count", "clash") for t in placed),
        }
    )
