"""Blackboard: `title_username_attempt_time_file` with a receipt, and the Grade Center export."""

import os
import re
from collections.abc import Iterator

from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode
from holy_queens.grader.times import site_time

from .site import Claim, Column, Entry, Export, Row, Sheet, named_for, named_like

NAME = "Blackboard"
FEEDBACK = (
    "Blackboard takes no files in bulk. Download the Grade Center's column with its comments, and "
    'the upload carries the feedback as text, in "Feedback to Learner".'
)
feedback_name = named_for
# The word before the time is "attempt" in the site's language.
FILE = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"\s*[^:\n]+: *(?P<name>.*) \((?P<username>.+)\)\s")


def claim(entries: list[Entry]) -> Iterator[Claim]:
    found = list(named_like(FILE, entries))
    receipts = {match["head"]: read_receipt(entry) for entry, match, file in found if not file}
    # Titles and usernames may both hold underscores, but the title is the same for everyone.
    shared = os.path.commonprefix([match["head"] for _, match, _ in found])
    for entry, match, file in found:
        head = match["head"]
        name, username = receipts.get(head, ("", ""))
        if not head.endswith(f"_{username}"):
            username = head[(shared if "_" in shared else head).rindex("_") + 1 :]
        when = f"{match['day']} {match['clock'].replace('-', ':')}"
        time, title = site_time(when), head.removesuffix(f"_{username}")
        yield Claim(entry, username, file, name, when, time, aliases=(username,), assignment=title)


def read_receipt(entry: Entry) -> tuple[str, str]:
    try:
        found = RECEIPT.match(decode(entry.read()).text[:500])
    except Unreadable:
        found = None
    return (found["name"], found["username"].strip()) if found else ("", "")


def read_export(sheet: Sheet) -> Export | None:
    graded = list(sheet.matching(r"(.*?) ?(?:\[[^\]\d]*([\d.,]*)[^\]]*\])? ?\| ?\d+"))
    if not sheet.has("Username") or not (graded or sheet.has("Last Name", "First Name")):
        return None
    rows = []
    for line in sheet.lines():
        names = sheet.cells(line, "First Name", "Last Name")
        rows.append(Row(line, sheet.cell(line, "Username"), sheet.cells(line, "Student ID"), names))
    return Export(rows, [Column(i, heading[1], heading[2] or "") for i, heading in graded])
