"""Reading adjustments/*.csv, in which people record their decisions about single students."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from holy_queens.grader.course.folder import Course
from holy_queens.grader.directory import fold, group_key
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode
from holy_queens.grader.grades.adjustment import Adjustment, Entry
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.numbers import read_number
from holy_queens.grader.results import points
from holy_queens.grader.sites.roster import LARGEST_ROSTER
from holy_queens.grader.sites.site import Sheet
from holy_queens.grader.sites.table import sheets_in

COLUMNS = ("student", "question", "group", "due", "handed_in", "add", "score", "reason")
OTHER_NAMES = {"studentid": "student", "id": "student", "name": "student"}


def read_points(text: str) -> float:
    return read_number(text, "." if "." in text else ".,")


def read_score(text: str) -> float:
    if (score := read_points(text)) < 0:
        raise Refusal("a score cannot be below 0. To take points, use the column `add`")
    return score


def read_entries(course: Course, policy: Policy, warnings: list[str]) -> list[Entry]:
    """Reads every file in adjustments/. An unreadable row or file is left out, with a warning."""
    entries: list[Entry] = []
    folder = course.input("adjustments")
    for path in sorted(folder.glob("[!.~]*")):
        name = path.relative_to(course.root).as_posix()
        if path.is_dir():  # one directly in adjustments/ is an assignment's, or is named as a stray
            if any(path.iterdir()) and folder != course.root / "adjustments":
                warnings.append(f"{name}/ is left out: move its files up, out of it.")
            continue
        try:
            entries += entries_in(path, name, policy, warnings)
        except (Refusal, csv.Error) as cause:
            warnings.append(f"{name} is left out: {cause}.")
    return entries


def find_sheet(path: Path) -> tuple[Sheet, list[int]] | None:
    """Gives the file's sheet and the line on which each row starts, or None if it is empty."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or path.stat().st_size > LARGEST_ROSTER:
        raise Refusal(f"it has to be saved as CSV, of at most {LARGEST_ROSTER >> 20} MB")
    if not (decoded := decode(path.read_bytes())).text.strip():
        return None
    for table, sheet in sheets_in(decoded):
        for other, name in OTHER_NAMES.items():
            if other in sheet.index:
                sheet.index.setdefault(name, sheet.index[other])
        if sheet.has("student") and any(map(sheet.has, COLUMNS[1:])):
            return sheet, table.first_lines()
    raise Refusal(f"it needs the heading `student`, and one or more of {', '.join(COLUMNS[1:])}")


def entries_in(path: Path, name: str, policy: Policy, warnings: list[str]) -> Iterator[Entry]:
    if not (found := find_sheet(path)):
        return
    sheet, first_lines = found
    known = {"", *map(fold, COLUMNS), *OTHER_NAMES}
    if unknown := [heading for heading in sheet.headings if fold(heading) not in known]:
        warnings.append(f"{name}: the column {unknown[0]!r} is none of {', '.join(COLUMNS)}.")
    for heading in COLUMNS:
        if [*map(fold, sheet.headings)].count(fold(heading)) > 1:
            warnings.append(
                f"{name} has the column `{heading}` more than once, and only the first counts. "
                "Put the others' values in rows of their own."
            )
    readers: dict[str, Callable[[str], Any]] = {"group": str, "add": read_points}
    readers |= {"score": read_score, "due": policy.time_of, "handed_in": policy.time_or_day}
    for row in sheet.lines():
        line, student = first_lines[row], sheet.cell(row, "student")
        cells = {column: text for column in readers if (text := sheet.cell(row, column))}
        try:
            if sheet.is_overfull(row):
                raise Refusal(
                    "it has more cells than there are headings. Put text with commas in quotes"
                )
            values = {column: readers[column](text) for column, text in cells.items()}
        except Refusal as cause:
            warnings.append(f"{name}, line {line} is left out: {str(cause).rstrip('.')}.")
            continue
        reason = re.sub("^'(?=[=+@-])", "", sheet.cell(row, "reason"))  # as a sheet guards text
        if question := sheet.cell(row, "question"):
            score = values.pop("score", None)
            yield Entry(name, line, student, "question", score, reason, question)
        elif not values:
            yield Entry(name, line, student, "reason", None, reason)
        for column, value in values.items():
            yield Entry(name, line, student, column, value, reason)


def gather(
    entries: list[Entry], find: Callable[[str], list[str]], warnings: list[str]
) -> dict[str, Adjustment]:
    """Gives each student's adjustment, by id. `find` gives those whom a typed id or name fits."""
    by_student: dict[str, list[Entry]] = {}
    for entry in entries:
        if len(found := find(entry.student)) == 1:
            by_student.setdefault(found[0], []).append(entry)
        else:
            fits = f"several students ({', '.join(found[:5])})" if found else "no student"
            warnings.append(
                f"{entry.place} is left out: {entry.student!r} fits {fits}. Use an id from "
                "grades.csv."
            )
    return {student: settle(student, own, warnings) for student, own in by_student.items()}


def settle(student: str, entries: list[Entry], warnings: list[str]) -> Adjustment:
    """Joins one student's entries. Added points sum up, and any other two values cancel out."""
    adjustment = Adjustment(on_questions=[e for e in entries if e.column == "question"])
    for column in ("group", "due", "handed_in", "score", "add", "reason"):
        own = [entry for entry in entries if entry.column == column]
        places = " and ".join(entry.place for entry in own)
        if column == "add":
            own = points_to_add(student, own, adjustment, warnings)
            adjustment.add = sum(entry.value for entry in own)
        elif len({group_key(e.value) if column == "group" else e.value for e in own}) > 1:
            warnings.append(
                f"{places} conflict on the {column} of {student}, so none of them counts."
            )
            continue
        elif own and column != "reason":
            setattr(adjustment, column, own[0].value)
        adjustment.places += [entry.place for entry in own]
        new_reasons = [e.reason for e in own if e.reason and e.reason not in adjustment.reasons]
        adjustment.reasons += new_reasons
    return adjustment


def points_to_add(
    student: str, entries: list[Entry], adjustment: Adjustment, warnings: list[str]
) -> list[Entry]:
    kept: dict[tuple[float, str], Entry] = {}
    for entry in entries:
        first = kept.setdefault((entry.value, fold(entry.reason)), entry)
        if adjustment.score is not None:
            warnings.append(
                f"{entry.place} conflicts with {adjustment.places[-1]}, which sets the score of "
                f"{student} outright, so its {points(entry.value)} points are not added."
            )
        elif first is not entry:
            warnings.append(f"{entry.place} repeats {first.place}, and counts only once.")
    return [] if adjustment.score is not None else list(kept.values())
