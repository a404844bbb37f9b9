"""Gradescope: `submission_n` folders, with their owners in `submission_metadata.yml`."""

import re
from collections.abc import Iterator
from typing import Any

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.notebook.document import part
from holy_queens.grader.times import site_time

from .site import Addressee, Claim, Entry, Export, Sheet, named_for, named_like

NAME = "Gradescope"
FEEDBACK = "Its pages are named by student, for you to send on."
FOLDER = re.compile(r"(?P<key>submission_(?P<number>\d{1,18}))")
METADATA = "submission_metadata.yml"


def claim(entries: list[Entry]) -> Iterator[Claim]:
    found = list(named_like(FOLDER, entries))
    listing = min(
        (e for e in entries if e.parts[-1] == METADATA), key=lambda e: len(e.parts), default=None
    )
    if not found or not (listing or found[0][0].parts[0].endswith("_export")):
        return
    owners = read_metadata(listing) if listing else {}
    if listing:
        yield Claim(listing)
    for entry, match, file in found:
        details = part(owners, match["key"], dict)
        time = site_time(part(details, ":created_at", str))
        owners_of_file = part(details, ":submitters", list) or [{}]
        team = match["key"] if len(owners_of_file) > 1 else ""
        for owner in owners_of_file:
            ids = tuple(filter(None, (part(owner, key, str) for key in (":sid", ":email"))))
            student, name = (*ids, match["key"])[0], part(owner, ":name", str)
            yield Claim(
                entry,
                student,
                file,
                name,
                match["key"],
                time,
                int(match["number"]),
                aliases=ids,
                team=team,
            )


def feedback_name(student: Addressee) -> str:
    return named_for(student)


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
