"""What a person decides on: a cell that is marked by hand, or a question's tests together."""

from typing import NamedTuple

from .master import Check, Master


class Part(NamedTuple):
    name: str  # that of its question, unless that has several parts
    question: str
    checks: tuple[Check, ...]

    @property
    def by_hand(self) -> bool:
        return self.checks[0].by_hand

    @property
    def points(self) -> float:
        return sum(check.points for check in self.checks)

    @property
    def cells(self) -> tuple[str, ...]:
        return tuple(check.name for check in self.checks)


def parts_of(master: Master) -> dict[str, Part]:
    parts = {}
    for question, checks in master.questions().items():
        by_hand = [check for check in checks if check.by_hand]
        groups: dict[str, tuple[Check, ...]]
        groups = {check.name if by_hand[1:] else "by hand": (check,) for check in by_hand}
        if tests := tuple(check for check in checks if not check.by_hand):
            groups["tests"] = tests
        for kind, own in groups.items():
            name = f"{question} ({kind})" if len(groups) > 1 else question
            parts[name] = Part(name, question, own)
    return parts


def decidable(master: Master) -> dict[str, Part]:
    """A row in adjustments/ can also name a whole question that has several parts."""
    whole = {name: Part(name, name, tuple(own)) for name, own in master.questions().items() if own}
    return whole | parts_of(master)
