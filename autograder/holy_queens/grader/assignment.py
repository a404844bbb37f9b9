"""All that the grader is told about an assignment.

Any nbgrader assignment is described by its name alone, with `ordinary`. An exercise, such as the
one that this package brings, sets further fields. It can also replace the class of any of these
stages with a subclass:

    CheckReader    course/master.py        from the master's graded cells to checks and questions
    HandedOut      notebook/handed_out.py  from a student's file to the code that they wrote
    Assessor       judge/assess.py         from their files to verdicts and mistakes
    Feedback       report/student.py       from their result to a page and a notebook
    ReleaseChecks  releasing/checks.py     what has to hold before a handout goes out

Classes are named as text, module:name, so that a command imports only those that it needs.
"""

import pkgutil
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar, cast

Stage = TypeVar("Stage")


class Places(NamedTuple):
    """Where an assignment's files lie in a course, besides nbgrader's own folders."""

    results: str  # the folder of its sheets, its report and its originals
    state: str  # its folder in .holy-queens/
    inputs: str  # its folder in adjustments/ and in known/
    settings: tuple[str, ...]  # the keys of its table in course.toml


@dataclass(frozen=True)
class Assignment:
    name: str  # nbgrader's, which its folders have
    title: str
    places: Places
    notebooks: tuple[str, ...] = ()  # graded ones that it always has, and that come first
    questions: tuple[str, ...] = ()  # likewise, answered by code wherever that stands
    limits: dict[str, Any] = field(default_factory=dict, hash=False)  # in place of the usual
    least_limits: dict[str, Any] = field(default_factory=dict, hash=False)  # in limits.toml
    model_must_pass: bool = False  # otherwise a master may hold no answer to a question

    defines: str = ""  # a name by which a file is known to hold the answer
    opening: str = ""  # the words with which the answer starts, in whichever cell it stands
    helpers: tuple[str, ...] = ()  # handed-out names, which count in comparing answers

    warm: tuple[str, ...] = ()  # modules that the fork server imports for all students
    lent: tuple[tuple[str, str], ...] = ()  # each name of ours that cells may import, and its home
    answer_host: str = ""  # a subclass of `AnswerHost`, for the students' processes
    stages: dict[str, str] = field(default_factory=dict, hash=False)  # by the usual class's name

    def stage(self, usual: type[Stage]) -> type[Stage]:
        """Gives the class that does that stage's work for this assignment."""
        home = self.stages.get(usual.__name__)
        return cast(type[Stage], pkgutil.resolve_name(home)) if home else usual

    def renamed(self, name: str) -> "Assignment":
        """A notebook that has the assignment's name takes the new one too."""
        notebooks = tuple(name if own == self.name else own for own in self.notebooks)
        return replace(self, name=name, notebooks=notebooks)

    def is_opened_in(self, source: str) -> bool:
        return bool(self.opening) and self.opening in source


def ordinary(name: str) -> Assignment:
    places = Places(f"results/{name}", f"assignments/{name}", name, ("assignments", name))
    return Assignment(name, name, places)
