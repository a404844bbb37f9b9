"""grades.csv and similarity.csv."""

import csv
import io
from collections.abc import Iterable

from holy_queens.grader.course.master import QUESTIONS, Master
from holy_queens.grader.results import Result, points

from .pairs import Pair
from .text import printable

COLUMNS = ["student_id", "name", "status", "score", "max_score", *QUESTIONS, "late_penalty", "note"]


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)


def as_csv(rows: Iterable[list[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def grades_csv(results: list[Result], master: Master) -> str:
    questions = master.columns()

    def row(result: Result) -> list[str]:
        penalty = result.late_penalty if result.status == "graded" else None
        numbers = [result.score, master.max_score, *map(result.score_for, questions), penalty]
        who = [as_text(result.student_id), as_text(result.name)]
        return [*who, result.status, *map(points, numbers), as_text(result.note)]

    return as_csv([COLUMNS, *map(row, results)])


def similarity_csv(pairs: list[Pair]) -> str:
    rows = [
        [as_text(p.a.student_id), as_text(p.b.student_id), f"{p.similarity:.3f}"] for p in pairs
    ]
    return as_csv([["student_a", "student_b", "similarity"], *rows])
