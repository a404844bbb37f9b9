"""Moodle: `name_participant_assignsubmission_file`, the grading worksheet and the grade export."""

import re
from collections.abc import Iterator

from .site import Claim, Column, Entry, Export, Row, Sheet, fold, named_like

NAME = "Moodle"
FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def claim(entries: list[Entry]) -> Iterator[Claim]:
    for entry, match, file in named_like(FILE, entries):
        yield Claim(entry, match["id"], file or entry.parts[-1], match["name"])


def read_export(sheet: Sheet) -> Export | None:
    if sheet.has("Identifier", "Grade"):
        rows = [
            Row(
                line,
                re.sub(r"^\D+", "", sheet.cell(line, "Identifier")),
                sheet.cells(line, "Username", "ID number", "Email address"),
                sheet.cells(line, "Full name"),
                sheet.cell(line, "Maximum Grade"),
                locked=fold(sheet.cell(line, "Grade can be changed")) == "no",
                handed_in=sheet.cell(line, "Last modified (submission)"),
            )
            for line in sheet.lines()
        ]
        maximum = next((row.maximum for row in rows if row.maximum), "")
        return Export(rows, [Column(sheet.index["grade"], "Grade", maximum)], fixed=True)
    if sheet.has("First name", "Email address") and (
        sheet.has("Last name") or sheet.has("Surname")
    ):
        rows = [
            Row(
                line,
                "",
                sheet.cells(line, "Username", "ID number", "Email address"),
                sheet.cells(line, "First name", "Last name", "Surname"),
            )
            for line in sheet.lines()
        ]
        graded = list(sheet.matching(r"(?!.*\btotal \()(?:\w+: )?(.*?) ?\(Real\)"))
        if graded or sheet.has("ID number"):
            return Export(rows, [Column(i, heading[1]) for i, heading in graded])
    return None
