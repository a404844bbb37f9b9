"""All that the grader is told about an exercise."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .judge.session import Session
    from .results import Mistake
    from .sandbox.trial import Trial


@dataclass(frozen=True)
class Question:
    """One part of the exercise. A graded cell belongs to the question that starts its id."""

    name: str
    hint: str = ""  # for a failure that `explain` does not cover
    builds_on: tuple[str, ...] = ()  # the questions whose code this one calls
    # From the failed trials, by the name of their check, to what the student should read.
    explain: "Callable[[dict[str, Trial], Session], list[Mistake]] | None" = None


@dataclass(frozen=True)
class Assignment:
    name: str  # of its folders and notebook in a course
    title: str
    defines: str  # the name that an answer must define
    kind: str  # of that definition: class or function
    questions: tuple[Question, ...]
    files: Path  # the folder of a new course's files, with the master as `<name>.ipynb`
    call: type | None = None  # the `Call` that its checks make, if they make any
    helpers: tuple[str, ...] = ()  # handed-out names that every answer may use
    toolkit: str = ""  # the name under which a handout carries its pictures and checks
    drawing: tuple[str, ...] = ()  # names that only show something, and are skipped in grading

    @property
    def opening(self) -> str:
        """The words with which an answer starts."""
        return f"{'class' if self.kind == 'class' else 'def'} {self.defines}"

    def question_of(self, check_name: str) -> str:
        names = [question.name for question in self.questions]
        return next((name for name in names if check_name.lower().startswith(name)), "other")
