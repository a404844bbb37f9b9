"""All that the grader is told about an exercise."""

import ast
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from holy_queens.grader.calls.trial import AnyCase, Trial
from holy_queens.grader.calls.trial import Pattern as Pattern

from .results import Mistake


def is_made_up(cell_id: str) -> bool:
    """By nbgrader or by Jupyter, and not by a person."""
    return bool(re.fullmatch(r"cell-[0-9a-f-]+|(?=.*\d)[0-9a-f-]{8,}", cell_id))


class Diagnosed(NamedTuple):
    patterns: tuple[Pattern, ...] = ()  # that cover every failure between them
    # "none", "begun", an "attempt" that lacks a central idea, or "whole"
    effort: str = "whole"


@dataclass(frozen=True)
class Examiner:
    """What it takes to mend a question's answer, explain it and give credit for it."""

    # Cases that every right answer finishes quickly.
    cases: Callable[[], Sequence[AnyCase]]
    # How far a trial is from right: 0 if it is right, and 1 if it shows nothing of use.
    distance: Callable[[Trial], float]
    # From a trial of every case and the question's own code, to what is wrong and what is there.
    diagnose: Callable[[list[Trial], Any, list[ast.stmt]], Diagnosed]
    # From a pattern, to its smallest example in words and pictures.
    explain: Callable[[Pattern, Any], Mistake]
    # From a visible check's call, to cases that only hard-coding treats as different.
    variants: Callable[[Any], Sequence[AnyCase]]


@dataclass(frozen=True)
class Question:
    """One part of the exercise. A graded cell belongs to the question that starts its id."""

    name: str  # also of the method or function that answers it
    hint: str = ""  # for a failure that no examiner explains
    examiner: Examiner | None = None
    first_step: str = ""  # what is missing from work that is only begun
    builds_on: tuple[str, ...] = ()  # the questions whose code this one calls
    substitute: str = ""  # code that puts a right answer in place, for those that build on this one


@dataclass(frozen=True)
class Assignment:
    name: str  # of its folders and notebook in a course
    title: str
    # The rest is what an exercise adds to a plain nbgrader assignment.
    defines: str = ""  # the name that an answer must define
    kind: str = ""  # of that definition: class or function
    questions: tuple[Question, ...] = ()
    files: Path = Path(os.devnull)  # the folder with a new course's nbgrader_config.py
    answer_host: str = ""
    warm: tuple[str, ...] = ()  # modules that most answers use
    helpers: tuple[str, ...] = ()  # handed-out names that every answer may use
    toolkit: str = ""  # the name under which a handout carries its pictures and checks
    drawing: tuple[str, ...] = ()  # names that only show something, and are skipped in grading
    checking_code: tuple[Path, ...] = ()  # the parts of the toolkit that could do a student's work
    first_course: Path | None = None  # with the master under source/; by default, `files`
    # Each of these is a name as graded cells use it, with its home as module:name.
    checks: tuple[
        tuple[str, str], ...
    ] = ()  # their verdicts are made outside the student's process
    lent: tuple[tuple[str, str], ...] = ()  # all of this package that the kernel can import

    @property
    def is_plain(self) -> bool:
        return not self.defines

    @property
    def opening(self) -> str:
        """The words with which an answer starts."""
        return self.defines and f"{'class' if self.kind == 'class' else 'def'} {self.defines}"

    def is_opened_in(self, source: str) -> bool:
        return bool(self.opening) and self.opening in source

    def question_of(self, check_name: str) -> str:
        """A cell that belongs to none of ours starts a question, named by its id up to a _."""
        for question in self.questions:
            if check_name.lower().startswith(question.name):
                return question.name
        if is_made_up(check_name):
            return "other"
        return check_name.split("_")[0] or check_name

    def others_than(self, question: str) -> tuple[str, ...]:
        return tuple(other.name for other in self.questions if other.name != question)

    def question(self, name: str) -> Question:
        return next((known for known in self.questions if known.name == name), Question(name))
