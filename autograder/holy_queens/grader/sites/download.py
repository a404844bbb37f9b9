"""Recognising a download, and accounting for every file in it."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal, Unreadable

from . import SITES, plain
from .entries import DOWNLOAD, file_entry, folder_entries, is_litter, within, zip_entries
from .layout import ANSWERS, suffix
from .site import Claim, Entry


class Submission(NamedTuple):
    student_id: str
    latest: list[Claim]
    earlier: list[Claim]
    ordered: bool  # whether it is certain which attempt is the latest


class Download(NamedTuple):
    site: str  # empty for a plain layout
    submissions: list[Submission]
    litter: int
    unclaimed: list[str]

    @property
    def assignment(self) -> str:
        return self.submissions[0].latest[0].assignment


def collect(source: Path, course: Course) -> Download:
    try:
        listed = list_files(source)
    except Unreadable as cause:
        raise Refusal(f"{source} is refused: {cause}. Download it again, or in parts.") from cause
    entries = [entry for entry in listed if not is_litter(entry)]
    safe = [entry for entry in entries if ".." not in entry.parts]
    site, claims = site_claims(safe)
    if safe and not site:
        claims = list(plain.claim(safe, source.stem if source.is_file() else source.name, course))
    by_student: dict[str, list[Claim]] = {}
    for claim in claims:
        if claim.student_id:
            by_student.setdefault(folder_name(claim.student_id), []).append(claim)
    if not by_student:
        raise Refusal(
            f"{source} holds no submissions. Give a course site's zip, a folder for each student, "
            "a folder of notebooks, or one notebook."
        )
    claimed = {claim.entry.parts for claim in claims}
    paperwork = len({claim.entry.parts for claim in claims if not claim.file})
    return Download(
        site,
        [as_submission(student, found) for student, found in sorted(by_student.items())],
        len(listed) - len(entries) + paperwork,
        [entry.path for entry in entries if entry.parts not in claimed],
    )


def list_files(source: Path) -> list[Entry]:
    if source.is_dir():
        return within(DOWNLOAD, folder_entries(source))
    if source.suffix.lower() == ".zip":
        return within(DOWNLOAD, zip_entries(source))
    return [file_entry(source, source.parent)]


def site_claims(entries: list[Entry]) -> tuple[str, list[Claim]]:
    """The site that names most of the files. Canvas's pattern is the loosest, so it loses ties."""
    offers = [(site.NAME, list(site.claim(entries))) for site in SITES]
    site, claims = max(offers, key=lambda offer: (len(offer[1]), offer[0] != "Canvas"))
    claimed = {claim.entry.parts for claim in claims}
    left = sum(entry.parts not in claimed and suffix(entry) in ANSWERS for entry in entries)
    return (site, claims) if claims and len(claimed) >= left else ("", [])


def folder_name(student_id: str) -> str:
    """The id itself, unless it could not be a folder's name."""
    safe = re.sub(r"[/\x00-\x1f]|^\.", "_", student_id)
    if safe == student_id and len(safe.encode()) < 200:
        return student_id
    return f"{safe[:40]}-{hashlib.sha256(student_id.encode()).hexdigest()[:8]}"


def as_submission(student: str, claims: list[Claim]) -> Submission:
    def order(claim: Claim) -> tuple[float, int]:
        return (claim.time or datetime(1971, 1, 1)).timestamp(), claim.serial

    last = max(claims, key=order).attempt
    earlier = [claim for claim in claims if claim.attempt != last]
    ordered = not earlier or all(claim.time or claim.serial for claim in claims)
    return Submission(student, [c for c in claims if c.attempt == last], earlier, ordered)
