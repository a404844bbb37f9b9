"""What it takes to find and explain the faults in each of the two methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from holy_queens.exercise.cases.calls import CLASS_NAME
from holy_queens.exercise.cases.hard_cases import every_search_case
from holy_queens.exercise.cases.propagate_cases import every_case
from holy_queens.exercise.diagnosis.distances import propagate_distance, search_distance
from holy_queens.grader.calls.trial import AnyCase, Trial
from holy_queens.puzzle.rules import DIRECTIONS

# It is not the model answer. It takes a board too, and returns it, as some students' versions do.
# It gets globals of its own, so that its steps are not counted as the student's.
RIGHT_PROPAGATE = f"""
def substitute_propagate(self, *arguments, **options):
    boards = [a for a in (*arguments, *options.values()) if getattr(a, "ndim", 0) == 2]
    board = boards[0] if boards else self.board
    rows = board.tolist()
    for y, x in zip(*(axis.tolist() for axis in (board == 1).nonzero())):
        for dy, dx in {DIRECTIONS}:
            i, j = y + dy, x + dx
            while -1 < i < board.shape[0] and -1 < j < board.shape[1] and rows[i][j] != 3:
                board[i, j], i, j = rows[i][j] or 2, i + dy, j + dx
    if recounts:
        self.num_queens = int((board == 1).sum())
    return board

{CLASS_NAME}.propagate = type(substitute_propagate)(
    substitute_propagate.__code__,
    dict(recounts="num_queens" in {CLASS_NAME}.propagate.__code__.co_names)
    if hasattr(getattr({CLASS_NAME}, "propagate", None), "__code__")
    else dict(recounts=False),
)
"""


@dataclass(frozen=True)
class Examiner:
    """The boards on which a wrong method is tried, and the measure of its results."""

    # Cases that every right answer finishes quickly.
    cases: Callable[[], Sequence[AnyCase]]
    # How far a trial is from right: 0 if it is right, and 1 if it shows nothing of use.
    distance: Callable[[Trial], float]


@dataclass(frozen=True)
class Question:
    """One part of the exercise. A graded cell belongs to the question that starts its id."""

    name: str  # also of the method that answers it
    examiner: Examiner | None = None
    first_step: str = ""  # what is missing from work that is only begun
    builds_on: tuple[str, ...] = ()  # the questions whose code this one calls
    substitute: str = ""  # code that puts a right answer in place, for those that build on this one


QUESTIONS = [
    Question(
        "propagate",
        examiner=Examiner(every_case, propagate_distance),
        first_step="From each queen, walk in one direction, and mark only what you pass.",
        substitute=RIGHT_PROPAGATE,
    ),
    Question(
        "search",
        examiner=Examiner(every_search_case, search_distance),
        first_step="Make a guess: put a queen on an empty square of a copy, and search on from "
        "there.",
        builds_on=("propagate",),
    ),
]


def question_named(name: str) -> Question:
    """Gives a question without an examiner for one that an instructor has added."""
    return next((known for known in QUESTIONS if known.name == name), Question(name))


def others_than(name: str) -> tuple[str, ...]:
    return tuple(other.name for other in QUESTIONS if other.name != name)
