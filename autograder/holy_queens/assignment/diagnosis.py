"""The name of a pattern in the boards that an answer gets wrong."""

from typing import NamedTuple


class Diagnosis(NamedTuple):
    label: str
    hint: str
    weight: str = ""  # a cost in course.toml, if the pattern can stand for one whole mistake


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
