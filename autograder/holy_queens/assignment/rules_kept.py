"""Credit for work with several faults: each rule that it keeps better than a trivial answer."""

from collections.abc import Iterable

from holy_queens.grader.assignment import Probe, RulesKept
from holy_queens.grader.sandbox.trial import Trial
from holy_queens.puzzle.rules import first_clash, in_line, queens_on, squares_of

from .disguises import framed
from .faults import as_meant, changed
from .propagate_patterns import attacks_on, share_of_walls_kept
from .search_patterns import ORDERS, greedy_solves, new_queens
from .shrink import solved

EDGES = 0.3  # the part of propagate's credit that depends on staying on the board


def rate(results: Iterable[object]) -> float:
    listed = [bool(result) for result in results]
    return sum(listed) / max(1, len(listed))


def above_chance(value: float, chance: float) -> float:
    return (value - chance) / (1 - chance) if value > chance else 0


def sum_up(rules: dict[str, tuple[float, float]]) -> RulesKept:
    """From each rule's name to its part of the points, and how far it is kept."""
    share = sum(part * kept for part, kept in rules.values())
    ranked = sorted(rules, key=lambda name: -rules[name][1])
    best = rules[ranked[0]][1]
    kept = [name for name in ranked if rules[name][1] >= max(0.75 * best, 0.05)]
    if best < 0.9:
        kept = [f"{name}, in part" for name in kept]
    broken = [name for name in ranked if rules[name][1] < 0.75 * best]
    return RulesKept(round(share, 2) if kept else 0, kept, broken)


def propagate_rules(probe: Probe) -> RulesKept:
    """Code that steps off the board can still show what it knows, inside a frame of walls."""
    trials = [t for t in probe.survey if max(t.call.shape) <= 8]  # large ones would outweigh these
    rules = rules_of_marking(trials)
    if not any(t.outcome.cause == "IndexError" for t in trials):
        return rules
    inside = rules_of_marking(
        [probe.trial(solved(t.call._replace(given=framed(t.call.given)))) for t in trials]
    )
    share = round(inside.share * (1 - EDGES), 2)
    if share <= rules.share:
        return rules
    return RulesKept(share, inside.kept, ["staying on the board", *inside.broken])


def rules_of_marking(trials: list[Trial]) -> RulesKept:
    marked: dict[str, list[bool]] = {"near": [], "far": [], "past a star": [], "safe": []}
    for t in trials:
        rows, queens = t.call.given, squares_of(t.call.given, "Q")
        for r, c in squares_of(rows, "."):
            is_marked = bool(t.outcome.value) and t.outcome.value[r][c] not in ".Q#"
            if attacks := attacks_on(rows, (r, c)):
                kind = "near" if min(attack.distance for attack in attacks) == 1 else "far"
                marked["past a star" if attacks[0].crosses_a_mark() else kind].append(is_marked)
            elif not any(in_line(queen, (r, c)) for queen in queens):
                marked["safe"].append(is_marked)
    # Marks that also land where no queen looks say little about attacks.
    chance = 2 * rate(marked["safe"])
    near, far, starred = (above_chance(rate(marked[kind]), chance) for kind in list(marked)[:3])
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
            "marking the squares next to a queen": (0.2, near),
            "following an attack further": (0.3, far),
            "stopping at walls": (0.3, walls * far),
            "passing through a *": (0.1, starred),
            "leaving other squares as they are": (0.1, pieces * near),
        }
    )


def search_rules(probe: Probe) -> RulesKept:
    trials = [as_meant(t) for t in probe.survey if t.outcome.kind != "unfinished"]
    # Given queens are left to the last rule, so that one fault does not break them all.
    bare = [t for t in trials if t.call.target == t.call.to_add >= 2]
    possible = [t for t in bare if t.case.expected]
    impossible = [t for t in bare if not t.case.expected]
    easy = [t for t in possible if greedy_solves(t.call, 0)]
    hard = [t for t in possible if not any(greedy_solves(t.call, i) for i in range(len(ORDERS)))]
    placed = [t for t in possible if t.outcome.value and len(new_queens(t)) >= 2]
    crowded = [t for t in placed if queens_on(t.outcome.value) >= 3]
    peaceful = above_chance(rate(not first_clash(t.outcome.value) for t in crowded), 0.3)
    peaceful *= min(1, 4 * len(placed) / len(possible))
    decides = rate(t.outcome.value for t in possible) - rate(
        t.outcome.kind != "none" for t in impossible
    )
    returned = [t for t in trials if t.outcome.value]
    keeps = min(
        rate(t.kind != kind for t in returned if symbol in "".join(t.call.given))
        for kind, symbol in (("wall", "#"), ("queen", "Q"), ("star", "*"))
    )
    return sum_up(
        {
            "placing queens that do not attack each other": (0.2, peaceful),
            "telling whether there is a board": (0.2, max(0, decides)),
            "solving boards without a dead end": (
                0.1,
                above_chance(rate(not t.fault for t in easy), 0.2),
            ),
            "getting out of a dead end": (0.4, above_chance(rate(not t.fault for t in hard), 0.3)),
            "keeping the given squares": (0.1, above_chance(keeps, 0.8) * peaceful),
        }
    )
