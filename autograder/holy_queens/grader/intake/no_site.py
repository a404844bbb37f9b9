"""Layouts that come from no site: nbgrader's, a folder for each student, or loose files."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import PurePosixPath

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode
from holy_queens.grader.sites.site import Claim, Entry, suffix
from holy_queens.grader.times import site_time

from .entries import zip_entries
from .layout import ANSWERS, COPY, folders_around, holds

STAMP, SECRET = "timestamp.txt", "submission_secret.txt"
PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".txt", ".md", ".json", ".yml", ".toml", "")
DATED = re.compile(r"(.+?)[ _+-]+(\d{4}-\d\d-\d\d)[ _T-](\d\d)[-:.]?(\d\d)[-:.]?(\d\d)")


def claim(entries: list[Entry], source_name: str, course: Course) -> Iterator[Claim]:
    name, opening = course.name, course.assignment.opening
    around = folders_around(entries, course, source_name)
    if around is None:
        paths = [(entry, (source_name, *entry.parts)) for entry in entries]
    else:
        inside = [entry for entry in entries if entry.parts[:-1][: len(around)] == around]
        paths = [(entry, entry.parts[len(around) :]) for entry in inside]
    nbgrader = any(parts[1:2] == (name,) for _, parts in paths)
    loose = [(entry, parts[0]) for entry, parts in paths if len(parts) == 1]
    # A loose file with a notebook's own name is the handout.
    loose = [(e, file) for e, file in loose if file.removesuffix(".ipynb") not in course.notebooks]
    one_file_each = len(loose) == len(paths) or any(suffix(entry) in ANSWERS for entry, _ in loose)
    for entry, file in loose:
        is_work = one_file_each and (suffix(entry) not in PAPERWORK or len(entries) == 1)
        if is_work or holds(entry, opening):
            yield as_attempt(Claim(entry, owner_of(file, course), file))
    for entry, (first, *rest) in paths:
        if rest in ([STAMP], [name, STAMP]) or (not nbgrader and rest[1:] == [STAMP]):
            yield as_attempt(Claim(entry, first, time=read_stamp(entry)))
        elif rest[-1:] == [SECRET]:
            yield as_attempt(Claim(entry, first))
        elif rest and (not nbgrader or rest[0] == name or len(rest) == 1 or holds(entry, opening)):
            yield as_attempt(Claim(entry, first, "/".join(rest)))
        # Path.is_dir would raise for a name that is too long.
        elif len(rest) > 1 and os.path.isdir(course.folder("source") / rest[0]):
            yield Claim(entry)  # it belongs to another assignment of the course


def owner_of(file: str, course: Course) -> str:
    """Names a loose file's student. With several notebooks, ada_part1.ipynb is ada's."""
    student = COPY.sub("", PurePosixPath(file).stem) or file
    for name in map(re.escape, course.notebooks) if course.notebooks[1:] else []:
        student = re.sub(rf"[ _-]+{name}$|^{name}[ _-]+", "", student) or student
    return student


def as_attempt(claim: Claim) -> Claim:
    """Reads the attempt's time from a name that ends in one, unless timestamp.txt gave it."""
    time = claim.time or (stamp_in_zip(claim.entry) if suffix(claim.entry) == ".zip" else None)
    if not (dated := DATED.fullmatch(claim.student_id[:300])):
        return claim._replace(time=time)
    when = f"{dated[2]} {dated[3]}:{dated[4]}:{dated[5]}"
    return claim._replace(student_id=dated[1], attempt=when, time=time or site_time(when))


def stamp_in_zip(entry: Entry) -> datetime | None:
    """Reads timestamp.txt in a zip that is named for its time. Any other zip is the student's."""
    if DATED.fullmatch(PurePosixPath(entry.parts[-1]).stem[:300]):
        with contextlib.suppress(Unreadable):
            stamps = (inner for inner in zip_entries(entry.read()) if inner.parts == (STAMP,))
            return next(map(read_stamp, stamps), None)
    return None


def read_stamp(entry: Entry) -> datetime | None:
    try:
        return site_time(decode(entry.read()[:1000]).text, timezone.utc)
    except Unreadable:
        return None
