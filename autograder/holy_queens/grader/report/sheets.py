"""grades.csv, mistakes.csv and similarity.csv."""

import csv
import io
from collections.abc import Iterable

from holy_queens.grader.course.master import Master
from holy_queens.grader.files import as_sheet_text
from holy_queens.grader.results import Result, points
from holy_queens.grader.similarity.pairs import Pair

from .text import printable

MOST_PAIRS = 100


def as_text(cell: str) -> str:
    return printable(as_sheet_text(cell))


def as_csv(rows: Iterable[list[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def grades_csv(results: list[Result], master: Master) -> str:
    questions = master.columns()
    # Later columns come after the nine of the first release, which programs rely on.
    count = len(master.assignment.questions or questions)
    first, further = list(questions)[:count], list(questions)[count:]
    start = ["student_id", "name", "status", "score", "max_score"]
    middle = ["late_penalty", "note", "credit_back", "adjustment"]

    def heading(name: str) -> str:
        return as_text(f"{name} question" if name in start + middle else name)

    columns = [*start, *map(heading, first), *middle, *map(heading, further)]

    def row(result: Result) -> list[str]:
        def if_graded(value: float) -> str:
            return points(value) if result.status == "graded" else ""

        return [
            *(as_text(result.student_id), as_text(result.name), result.status),
            *(points(result.score), points(master.max_score)),
            *(points(result.score_for(questions[name])) for name in first),
            *(if_graded(result.late_penalty), as_text(result.note)),
            *(if_graded(result.credit_back), if_graded(result.adjustment)),
            *(points(result.score_for(questions[name])) for name in further),
        ]

    return as_csv([columns, *map(row, results)])


def mistakes_csv(results: list[Result]) -> str:
    rows = [["student_id", "question", "mistake", "points_lost", "line", "code"]]
    for result in results:
        for mistake in result.mistakes:
            name = mistake.label.removeprefix(f"{mistake.question}: ")
            faulty = [place for place in mistake.places if place.role in ("faulty", "missing")]
            line, code = (str(faulty[0].line), faulty[0].code) if faulty else ("", "")
            texts = map(as_text, (result.student_id, mistake.question, name))
            rows.append([*texts, points(mistake.cost), line, as_text(code)])
    return as_csv(rows)


def similarity_csv(pairs: list[Pair]) -> str:
    rows = [
        [as_text(p.a.student_id), as_text(p.b.student_id), f"{p.similarity:.3f}"]
        for p in pairs[:MOST_PAIRS]
    ]
    return as_csv([["student_a", "student_b", "similarity"], *rows])
