"""Recognising a gradebook export, and finding the assignment's column in it."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.directory import fold
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode, save_state, write_whole
from holy_queens.grader.numbers import read_number

from . import SITES, moodle
from .site import Column, Export, Row, Sheet
from .table import Table, sheets_in

LARGEST_ROSTER = 20 * 2**20
EXPORT_AGAIN = "Export it from the course site again, as CSV."
REUSED = (
    "upload.csv is made from the roster of an earlier run. If other grades have changed on the "
    "course site since, give a new export with --roster."
)


class Roster(NamedTuple):
    site: str
    table: Table
    sheet: Sheet
    rows: list[Row]
    column: Column
    decimal_mark: str  # as most of its numbers have it, if any has one

    @property
    def heading(self) -> str:
        return self.sheet.headings[self.column.place]

    def maximum(self, row: Row) -> float | None:
        if not (text := row.maximum or self.column.maximum):
            return None
        usual = ".," if self.table.separator == ";" else "."
        try:
            return abs(read_number(text, self.decimal_mark or usual))
        except Refusal as cause:
            raise Refusal(f"The roster's maximum of {self.heading}: {cause}.") from None


def read_roster(raw: bytes, wanted: str, titles: list[str], last_used: str = "") -> Roster:
    """Reads a site's export. Its column is `wanted`, or else has one of the assignment's titles."""
    site, table, sheet, export = recognise(raw)
    for line in sheet.lines():
        if sheet.is_overfull(line):
            raise Refusal(
                f"Row {line + 1} of the roster has more cells than there are headings. "
                f"{EXPORT_AGAIN}"
            )
    wanted = wanted or (last_used if last_used in sheet.headings else "")
    rows = [row for row in export.rows if row.site_id or row.aliases or len(row.names) > 1]
    if not rows:
        raise Refusal(f"The roster has headings but no students. {EXPORT_AGAIN}")
    column = find_column(sheet, export, wanted, titles)
    roster = Roster(site, table, sheet, rows, column, decimal_mark_of(sheet))
    if any(roster.maximum(row) == 0 for row in rows):
        raise Refusal(
            f"{roster.heading} is worth 0 points on the course site. Give it points there."
        )
    return roster


def decimal_mark_of(sheet: Sheet) -> str:
    cells = (cell.strip() for row in sheet.rows[sheet.header + 1 :] for cell in row)
    marks = [number[1] for cell in cells if (number := re.fullmatch(r"\d+([.,])\d\d?", cell))]
    return max(".,", key=marks.count) if marks else ""


def recognise(raw: bytes) -> tuple[str, Table, Sheet, Export]:
    if raw.startswith((b"PK", b"\xd0\xcf\x11\xe0")):
        raise Refusal("The roster is a spreadsheet's own file, or a zip. Save it as CSV.")
    decoded = decode(raw)
    try:
        for table, sheet in sheets_in(decoded):
            for site in SITES:
                if export := site.read_export(sheet):
                    return site.NAME, table, sheet, export
    except csv.Error as error:
        raise Refusal(f"The roster cannot be read as CSV ({error}). {EXPORT_AGAIN}") from error
    raise Refusal(
        "The roster lacks the headings of a known export: Student and ID (Canvas), Identifier and "
        "Grade (Moodle), Username and a grade column (Blackboard, Brightspace). It "
        f"starts with {decoded.text.strip()[:60]!r}. Export it again, as CSV, with the site "
        "set to English. If you use no course site, leave out --roster."
    )


def holds_name(title: str, name: str) -> bool:
    """True if the title holds the name: `hw1` is not in `hw10`, but `maze` is in `hw5maze`."""
    before = r"(?<!\d)" if name[:1].isdigit() else ""
    after = r"(?!\d)" if name[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(name) + after, title))


def find_column(sheet: Sheet, export: Export, wanted: str, titles: list[str]) -> Column:
    columns = export.columns
    if export.fixed:
        return columns[0]
    searches = []
    for name in [wanted] if wanted else filter(None, titles):
        searches += [
            [c for c in columns if fold(sheet.headings[c.place]) == fold(name)],
            [c for c in columns if fold(c.title) == fold(name)],
            [c for c in columns if holds_name(fold(c.title), fold(name))],
        ]
    found = next(filter(None, searches), [])
    if len(found) == 1:
        return found[0]
    if not columns:
        raise Refusal(
            "The roster has no grade column. Add the assignment on the course site, and "
            "export again."
        )
    problem = "Several columns" if found else "No column"
    listed = "".join(f"\n  {sheet.headings[column.place]}" for column in found or columns)
    raise Refusal(
        f"{problem} of the roster can be {wanted or titles[0]!r}. Name one of these with "
        f"--column:{listed}"
    )


def choose_roster(course: Course, path: Path | None, column: str, assignment: str) -> Roster | None:
    kept = course.state("roster.csv")
    if not path and kept.exists() and not kept.read_bytes().strip(b"\0 \r\n"):
        kept.unlink()
        course.warnings.append("The course's copy of the roster was empty. Give --roster again.")
    if not path and not kept.exists():
        if column:
            raise Refusal("--column names a column of the roster. Give that file with --roster.")
        return None
    if (path or kept).stat().st_size > LARGEST_ROSTER:
        raise Refusal(
            f"The roster is past the limit of {LARGEST_ROSTER >> 20} MB. Export fewer columns."
        )
    last_column = course.recall("column.json", str, "")
    titles = [course.title, course.name, assignment]
    roster = read_roster((path or kept).read_bytes(), column, titles, last_column)
    if not path:
        course.warnings.append(moodle.STALE if roster.site == moodle.NAME else REUSED)
    return roster


def remember_roster(course: Course, roster: Roster) -> None:
    write_whole(course.state("roster.csv"), roster.table.with_cells({}))
    save_state(course.state("column.json"), roster.heading)
