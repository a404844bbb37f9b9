"""grades.csv and similarity.csv."""

import csv
import io
from collections.abc import Iterable

from holy_queens.grader.course.master import Master
from holy_queens.grader.results import Result, points

from .pairs import Pair
from .text import printable


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return printable(f"'{cell}" if is_formula else cell)


def as_csv(rows: Iterable[list[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def grades_csv(results: list[Result], master: Master) -> str:
    questions = master.columns()
    columns = ["student_id", "name", "status", "score", "max_score", *questions]
    columns += ["late_penalty", "note"]

    def row(result: Result) -> list[str]:
        penalty = result.late_penalty if result.status == "graded" else None
        numbers = [
            result.score,
            master.max_score,
            *map(result.score_for, questions.values()),
            penalty,
        ]
        who = [as_text(result.student_id), as_text(result.name)]
        return [*who, result.status, *map(points, numbers), as_text(result.note)]

    return as_csv([columns, *map(row, results)])


def similarity_csv(pairs: list[Pair]) -> str:
    rows = [
        [as_text(p.a.student_id), as_text(p.b.student_id), f"{p.similarity:.3f}"] for p in pairs
    ]
    return as_csv([["student_a", "student_b", "similarity"], *rows])
