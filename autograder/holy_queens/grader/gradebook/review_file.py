"""review.csv, in which the desk keeps its decisions on questions beside any that people typed."""

import csv
import io
from collections.abc import Callable
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import as_sheet_text, write_whole
from holy_queens.grader.sites.site import fold

from .adjustments import find_sheet
from .journal import Entry

COLUMNS = ("student", "question", "score", "reason")


def review_file(course: Course) -> Path:
    return course.input("adjustments") / "review.csv"


def source_of(course: Course) -> str:
    return review_file(course).relative_to(course.root).as_posix()


def write_rows(path: Path, entries: list[Entry], find: Callable[[str], list[str]]) -> None:
    """Each takes the place of that student's rows on its question. All else stays."""
    headings, rows = list(COLUMNS), []
    place = {column: i for i, column in enumerate(COLUMNS)}
    if path.exists() and (found := find_sheet(path)):
        sheet, replaced = found[0], {(entry.student, fold(entry.part)) for entry in entries}
        headings = sheet.headings + [column for column in COLUMNS if not sheet.has(column)]
        place = {heading: i for i, heading in enumerate(headings)} | sheet.index
        for line in sheet.lines():
            students, question = find(sheet.cell(line, "student")), sheet.cell(line, "question")
            if (*students, fold(question)) not in replaced:
                rows.append(sheet.rows[line])
    for entry in entries:
        score = "" if entry.score is None else f"{entry.score:.10g}"
        rows.append(row := [""] * len(headings))
        row[place["student"]], row[place["question"]] = map(as_sheet_text, entry.key[:2])
        row[place["score"]], row[place["reason"]] = score, as_sheet_text(entry.text)
    csv.writer(text := io.StringIO()).writerows([headings, *rows])
    write_whole(path, text.getvalue().encode("utf-8-sig"))
