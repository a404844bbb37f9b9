"""Ranking pairs against the class: what many answers share counts for little."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from holy_queens.grader.results import Assessment, Result

from .fingerprints import passages

WORTH_A_LOOK = 0.5  # half of what is rare in two answers is in both
# These keep the cost near linear in the size of the class.
RAREST_PRINTS, NEIGHBOURS, CANDIDATES = 40, 8, 6
# The fingerprints that two answers have to share, counting one in full only if no third has it.
# Beginners who work alone write the same five lines, but seldom the same fifteen.
LEAST_EVIDENCE = 50


class Pair(NamedTuple):
    a: Result
    b: Result
    similarity: float
    shared_mistake: str
    is_known: bool  # whether b is an answer from elsewhere, and no student of this class


def alike_pairs(results: list[Result], known: Sequence[Result] = ()) -> list[Pair]:
    """Gives the alike pairs, the closest first. Each twin of a known answer is paired with it."""
    known = [result for result in known if result.assessment and result.assessment.listing]
    own = [*known, *(result for result in results if not result.shares)]
    answers = [(r, r.assessment) for r in own if r.assessment and r.assessment.listing]
    if len(answers) < 2:
        return []
    prints = [set(assessment.fingerprints) for _, assessment in answers]
    holders = defaultdict[int, list[int]](list)
    for i, found in enumerate(prints):
        for mark in found if len(found) >= LEAST_EVIDENCE else ():
            holders[mark].append(i)
    weight = {mark: math.log((len(answers) + 1) / len(held)) for mark, held in holders.items()}
    totals = [sum(weight.get(mark, 0) for mark in found) for found in prints]

    def is_of_interest(i: int, j: int) -> bool:
        group = answers[i][0].group
        are_partners = bool(group) and group == answers[j][0].group
        return j >= len(known) and not are_partners

    def as_pair(i: int, j: int) -> Pair:
        (a, first), (b, second) = answers[i], answers[j]
        if i < len(known):
            (a, first), (b, second) = answers[j], answers[i]
        return Pair(a, b, scored[i, j], shared_mistake(first, second), i < len(known))

    pairs = sorted(pair for pair in candidates(prints, holders) if is_of_interest(*pair))
    scored, least = {}, LEAST_EVIDENCE * math.log((len(answers) + 1) / 2)
    for i, j in pairs:
        if (shared := sum(weight[mark] for mark in prints[i] & prints[j])) >= least:
            scored[i, j] = round(shared / (totals[i] + totals[j] - shared), 3)
    return [as_pair(*pair) for pair in sorted(scored, key=lambda pair: -scored[pair])]


class Alike(NamedTuple):
    members: list[Result]
    pairs: list[Pair]  # that link them, the closest first


def alike_groups(pairs: list[Pair]) -> list[Alike]:
    """Joins the pairs that are worth a look into groups, in the order of their closest pairs."""
    close = [pair for pair in pairs if pair.similarity >= WORTH_A_LOOK]
    linked: dict[str, dict[str, Result]] = {}
    for a, b, *_ in close:
        first, second = (linked.setdefault(r.student_id, {r.student_id: r}) for r in (a, b))
        if first is not second:
            first |= second
            linked |= dict.fromkeys(second, first)
    groups: dict[int, Alike] = {}
    for pair in close:
        members = linked[pair.a.student_id]
        groups.setdefault(id(members), Alike(list(members.values()), [])).pairs.append(pair)
    return list(groups.values())


def candidates(prints: list[set[int]], holders: dict[int, list[int]]) -> set[tuple[int, int]]:
    """Pairs each answer with its twins, and with those that share its rarest fingerprints."""
    pairs: set[tuple[int, int]] = set()
    twins: dict[frozenset[int], int] = {}
    for i, found in enumerate(prints):
        if len(found) < LEAST_EVIDENCE:
            continue
        shared = sorted((len(holders[mark]), mark) for mark in found if len(holders[mark]) > 1)
        votes = Counter(
            j for _, mark in shared[:RAREST_PRINTS] for j in holders[mark][:NEIGHBOURS] if j != i
        )
        others = [j for j, _ in votes.most_common(CANDIDATES)]
        others.append(twins.setdefault(frozenset(found), i))
        pairs.update((min(i, j), max(i, j)) for j in others if j != i)
    return pairs


def shared_mistake(a: Assessment, b: Assessment) -> str:
    """Names a mistake that both answers make, with the same result on the same input."""
    theirs = {(mistake.label, mistake.figures) for mistake in b.mistakes if mistake.figures}
    return next((m.label for m in a.mistakes if (m.label, m.figures) in theirs), "")


def shared_lines(assessment: Assessment, other: Assessment, helpers: tuple[str, ...]) -> set[int]:
    """Gives the lines of the first listing, counted from 1, that match the other's."""
    found = passages(assessment.code, helpers)
    shared = {*assessment.fingerprints} & {*other.fingerprints}
    return {line for mark in shared for line in found.get(mark, ())}
