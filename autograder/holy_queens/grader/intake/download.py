"""Recognising a download, and accounting for every file in it."""

import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.course.folder import Course
from holy_queens.grader.directory import fold, group_key
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.files import digest
from holy_queens.grader.results import counted
from holy_queens.grader.sites import SITES
from holy_queens.grader.sites.site import Claim, Entry, Row, suffix

from . import no_site
from .entries import (
    DOWNLOAD,
    file_entry,
    folder_entries,
    is_litter,
    within,
    without_given,
    zip_entries,
)
from .layout import ANSWERS, is_a_course

NO_DOWNLOAD = (
    "{} holds a course's own files, and is no download, so nothing was graded. To grade again what "
    "this course holds, run `{}` with no file. To take in another course's hand-ins, give its "
    "submitted/ folder, which has no marks in it. Marks cannot be merged from a copy: let everyone "
    "mark at one desk, with `holy-queens review`, or send you a file for adjustments/."
)


class Submission(NamedTuple):
    student_id: str
    attempts: list[list[Claim]]  # the latest last
    ordered: bool  # whether it is certain which attempt is the latest

    @property
    def latest(self) -> list[Claim]:
        return self.attempts[-1]


class Download(NamedTuple):
    site: str  # empty for a plain layout
    submissions: list[Submission]
    litter: int
    unclaimed: list[Entry]
    is_one_file: bool = False

    @property
    def assignment(self) -> str:
        return self.submissions[0].latest[0].assignment if self.submissions else ""

    def describe(self) -> str:
        claims = (claim for s in self.submissions for attempt in s.attempts for claim in attempt)
        files = len({claim.entry.parts for claim in claims if claim.file})
        parts = [counted(len(self.submissions), "student"), counted(files, "file")]
        if self.litter:
            parts.append(f"{self.litter} ignored as litter or paperwork")
        if self.unclaimed:
            parts.append(f"{len(self.unclaimed)} unclaimed")
        return f"{self.site or 'Plain'} download: {', '.join(parts)}."


def collect(source: Path, course: Course) -> Download:
    steps = ("source", "release", "autograded", "feedback")
    is_own_folder = any(source.is_relative_to(course.folder(step).resolve()) for step in steps)
    if course.root.is_relative_to(source) or (source.is_dir() and is_own_folder):
        raise Refusal(NO_DOWNLOAD.format(source, course.command("grade")))
    try:
        listed = list_files(source, course.own_files)
    except Unreadable as cause:
        raise Refusal(f"{source} is refused: {cause}. Download it again, or in parts.") from cause
    entries = [entry for entry in listed if not is_litter(entry)]
    if is_a_course(entries):
        raise Refusal(NO_DOWNLOAD.format(source, course.command("grade")))
    safe = [entry for entry in entries if ".." not in entry.parts]
    site, claims = site_claims(safe)
    if safe and not site:
        claims = list(no_site.claim(safe, source.stem if source.is_file() else source.name, course))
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
        [entry for entry in entries if entry.parts not in claimed],
        source.is_file() and source.suffix.lower() != ".zip",
    )


def list_files(source: Path, given: dict[str, int]) -> list[Entry]:
    if source.is_dir() or source.suffix.lower() == ".zip":
        entries = folder_entries(source) if source.is_dir() else zip_entries(source)
        return within(DOWNLOAD, without_given(entries, given))
    return [file_entry(source, source.parent)]


def site_claims(entries: list[Entry]) -> tuple[str, list[Claim]]:
    """Finds the site that names most files. Canvas's pattern is loosest, so it loses ties."""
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
    return f"{safe[:40]}-{digest(student_id.encode())[:8]}"


def as_submission(student: str, claims: list[Claim]) -> Submission:
    def order(claim: Claim) -> tuple[float, int]:
        return (claim.time or datetime(1971, 1, 1)).timestamp(), claim.serial

    by_attempt: dict[str, list[Claim]] = {}
    for claim in claims:
        by_attempt.setdefault(claim.attempt, []).append(claim)
    attempts = sorted(by_attempt.values(), key=lambda found: max(map(order, found)))
    ordered = len(attempts) == 1 or all(claim.time or claim.serial for claim in claims)
    return Submission(student, attempts, ordered)


def with_teams(download: Download, rows: list[Row]) -> Download:
    """Files a Moodle team's work under its first member: its folder has the group's number."""
    first: dict[str, Row] = {}
    for row in (row for row in rows if row.group and row.site_id):
        first.setdefault(group_key(row.group), row)
    own_names = {row.site_id: fold("".join(row.names)) for row in rows}
    submissions = []
    for submission in download.submissions:
        name = submission.latest[0].name
        member = first.get(group_key(name))
        if member and own_names.get(submission.student_id) != fold(name):
            claims = [
                claim._replace(
                    student_id=member.site_id,
                    name=" ".join(member.names),
                    team=member.group,
                    team_id=claim.student_id,
                )
                for claim in submission.latest
            ]
            submission = Submission(member.site_id, [claims], True)
        submissions.append(submission)
    return download._replace(submissions=submissions)
