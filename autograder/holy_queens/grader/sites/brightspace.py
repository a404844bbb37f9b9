"""Brightspace: `n-n - name - time`, and the grade export. Only names link the two."""

import re
from collections.abc import Iterator

from holy_queens.grader.times import site_time

from .site import Addressee, Claim, Column, Entry, Export, Row, Sheet, named_like

NAME = "Brightspace"
FEEDBACK = "In Brightspace, open the assignment's submissions and choose Add Feedback Files."
GRADED = r"(.*?)[ _]?Points[ _]?Grade[ _]?(?:<(?:.*Max[ _]?Points ?:[ _]?([\d.,]+))?.*>)?"
FILE = re.compile(
    r"(?P<id>\d+)-(?P<folder>\d+) ?- (?P<name>.+?) ?- "
    r"(?P<day>(?:\w+\.? \d\d?|\d\d?\.? \w+\.?),? \d{4}),? (?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)"
    r"(?P<half>\s?[APap]\.?[Mm]\.?)?(?: - (?P<file>.+))?"
)


def claim(entries: list[Entry]) -> Iterator[Claim]:
    found = list(named_like(FILE, entries))
    people = {(match["id"], match["name"]) for _, match, _ in found}
    first_is_personal = len(dict(people)) == len(people)
    for entry, match, file in found:
        student = match["id"] if first_is_personal else f"{match['id']}-{match['folder']}"
        when = f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
        folder = match[0].removesuffix(f" - {match['file']}")
        file = file or entry.parts[-1]
        yield Claim(entry, student, file, match["name"], when, site_time(when), folder=folder)
    theirs = {entry.parts for entry, _, _ in found}
    for entry in entries if found else []:
        if entry.parts[-1] == "index.html" and entry.parts not in theirs:
            yield Claim(entry)


def feedback_name(student: Addressee) -> str:
    return f"{student.folder}/feedback.html" if student.folder else ""


def read_export(sheet: Sheet) -> Export | None:
    graded = list(sheet.matching(GRADED))
    has_id = sheet.has("OrgDefinedId") or sheet.has("Username")
    if not has_id or not (graded or sheet.has("End-of-Line Indicator")):
        return None
    rows = []
    for line in sheet.lines():
        ids = sheet.cells(line, "Username", "OrgDefinedId", "Email")
        names = sheet.cells(line, "First Name", "Last Name")
        rows.append(Row(line, "", tuple(cell.lstrip("#") for cell in ids), names))
    return Export(rows, [Column(i, heading[1], heading[2] or "") for i, heading in graded])
