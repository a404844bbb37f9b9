"""Moodle: `name_participant_assignsubmission_file`, the grading worksheet and the grade export."""

import re
from collections.abc import Iterator

from holy_queens.grader.directory import fold
from holy_queens.grader.errors import Refusal

from .site import Addressee, Claim, Column, Entry, Export, Row, Sheet, named_like

NAME = "Moodle"
FEEDBACK = (
    "In Moodle, first upload the grading worksheet, then choose View all submissions, Upload "
    'multiple feedback files in a zip. The assignment needs "Feedback files" switched on.'
)
STALE = (
    "Moodle skips a row whose grade has changed there since the worksheet was downloaded. If you "
    "have imported this worksheet before, download a fresh one and give it with --roster, or tick "
    '"Allow updating records that have been modified more recently".'
)
DRAFT = "on Moodle this is a draft that was never submitted"
IDS = ("Username", "ID number", "Email address")
# The default group's folder has no number.
FILE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
EXTENSION = re.compile(r"(?i)Extension granted until:? *(.{0,60}?\d:\d\d(?: ?[AP]M)?)")


def claim(entries: list[Entry]) -> Iterator[Claim]:
    for entry, match, file in named_like(FILE, entries):
        yield Claim(entry, match["id"] or match["name"], file or entry.parts[-1], match["name"])


def feedback_name(student: Addressee) -> str:
    if not student.site_id.isdigit():
        return ""
    name = re.sub(r"[_/\\]", " ", student.name) or "Participant"
    return f"{name}_{student.site_id}_assignsubmission_file/feedback.html"


def worksheet_row(sheet: Sheet, line: int) -> Row:
    status = sheet.cell(line, "Status")
    return Row(
        line,
        re.sub(r"^\D+", "", sheet.cell(line, "Identifier")),
        sheet.cells(line, *IDS),
        sheet.cells(line, "Full name"),
        sheet.cell(line, "Maximum Grade"),
        locked=fold(sheet.cell(line, "Grade can be changed")) == "no",
        handed_in=sheet.cell(line, "Last modified (submission)"),
        group=sheet.cell(line, "Group"),
        deadlines=(*sheet.cells(line, "Due date"), *EXTENSION.findall(status)),
        doubt=DRAFT if fold(status).startswith("draft") else "",
    )


def read_export(sheet: Sheet) -> Export | None:
    if sheet.has("Identifier", "Grade", "Scale"):
        raise Refusal(
            "The Moodle assignment is graded on a scale, so Moodle would discard every number. Set "
            "its grade type to Point and download the worksheet again, or leave out --roster."
        )
    if sheet.has("Identifier", "Grade"):
        rows = [worksheet_row(sheet, line) for line in sheet.lines()]
        maximum = next((row.maximum for row in rows if row.maximum), "")
        return Export(rows, [Column(sheet.index["grade"], "Grade", maximum)], fixed=True)
    has_last_name = sheet.has("Last name") or sheet.has("Surname")
    if has_last_name and sheet.has("First name", "Email address"):
        rows = []
        for line in sheet.lines():
            names = sheet.cells(line, "First name", "Last name", "Surname")
            rows.append(Row(line, "", sheet.cells(line, *IDS), names))
        graded = list(sheet.matching(r"(?!.*\btotal \()(?:\w+: )?(.*?) ?\(Real\)"))
        if graded or sheet.has("ID number"):
            return Export(rows, [Column(i, heading[1]) for i, heading in graded])
    return None
