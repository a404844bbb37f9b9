"""What a person decides on: a cell that is marked by hand, or a question's tests together."""

from typing import NamedTuple

from holy_queens.grader.results import WHOLE_FILE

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

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(check.key for check in self.checks)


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


class Scheme:
    """A master's cells as people mark them, each by its key: notebook/grade_id."""

    def __init__(self, master: Master) -> None:
        self.master, self.parts = master, parts_of(master)
        self.checks = {check.key: check for check in master.checks}
        self.names: dict[str, str] = {}  # of the graded cells, and the answers that take a comment
        # The part of each of those. An answer cell belongs with the tests after it.
        self.homes = {key: part.name for part in self.parts.values() for key in part.keys}
        self.homes[WHOLE_FILE] = WHOLE_FILE
        for notebook in master.notebooks:
            cells = {f"{notebook.name}/{cell.grade_id}": cell for cell in notebook.cells}
            own = [k for k, c in cells.items() if k in self.checks or c.nbgrader.get("solution")]
            self.names |= {key: notebook.name_of(cells[key].grade_id) for key in own}
            home = WHOLE_FILE
            for key in reversed(own):
                home = self.homes.setdefault(key, home)
        # The cells of all that a row in adjustments/ can name.
        self.named = {q: tuple(c.key for c in own) for q, own in master.questions().items() if own}
        self.named |= {name: part.keys for name, part in self.parts.items()}
        self.named[WHOLE_FILE] = (WHOLE_FILE,)

    def name_of(self, cells: tuple[str, ...]) -> str:
        """Names the smallest part or question that has what is left of these cells."""
        left = self.homes.keys() & cells
        fitting = (name for name, keys in self.named.items() if left and left <= {*keys})
        return min(fitting, key=lambda name: len(self.named[name]), default=cells[0])
