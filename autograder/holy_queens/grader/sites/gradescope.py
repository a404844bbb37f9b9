"""Gradescope: `submission_n` folders, with their owners in `submission_metadata.yml`."""

import re
from collections.abc import Iterator
from typing import Any

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.document import part
from holy_queens.grader.times import site_time

from .site import BY_STUDENT, Claim, Entry, Export, Sheet, named_for, named_like

NAME = "Gradescope"
FEEDBACK, feedback_name = BY_STUDENT, named_for
FOLDER = re.compile(r"(?P<key>submission_(?P<number>\d{1,18}))")
METADATA = "submission_metadata.yml"


def claim(entries: list[Entry]) -> Iterator[Claim]:
    found = list(named_like(FOLDER, entries))
    listings = (entry for entry in entries if entry.parts[-1] == METADATA)
    listing = min(listings, key=lambda entry: len(entry.parts), default=None)
    if not found or not (listing or found[0][0].parts[0].endswith("_export")):
        return
    owners = read_metadata(listing) if listing else {}
    if listing:
        yield Claim(listing)
    for entry, match, file in found:
        attempt, serial = match["key"], int(match["number"])
        details = part(owners, attempt, dict)
        time = site_time(part(details, ":created_at", str))
        owners_of_file = part(details, ":submitters", list) or [{}]
        team = attempt if len(owners_of_file) > 1 else ""
        for owner in owners_of_file:
            ids = tuple(filter(None, (part(owner, key, str) for key in (":sid", ":email"))))
            student, name = ids[0] if ids else attempt, part(owner, ":name", str)
            yield Claim(entry, student, file, name, attempt, time, serial, aliases=ids, team=team)


def read_metadata(entry: Entry) -> Any:
    import yaml

    try:
        return yaml.load(entry.read(), yaml.BaseLoader)  # every value stays text, like id 0042
    except (yaml.YAMLError, Unreadable, RecursionError, ValueError, OverflowError) as error:
        raise Refusal(
            f"{entry.path} is damaged ({error}). Export the submissions again."
        ) from error


def read_export(sheet: Sheet) -> Export | None:
    if sheet.has("SID", "Total Score"):
        raise Refusal(
            "The roster is a Gradescope export, and Gradescope takes no grades from a file. Give "
            "the export of Canvas, Moodle, Blackboard or Brightspace instead."
        )
    return None
