"""Layouts that come from no site: nbgrader's, a folder for each student, or loose files."""

import re
from collections.abc import Iterator
from datetime import timezone
from pathlib import PurePosixPath

from holy_queens.grader.course.folder import NAME
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode
from holy_queens.grader.notebook import CLASS_NAME
from holy_queens.grader.times import site_time

from .site import Claim, Entry

STAMP = "timestamp.txt"
ANSWERS = (".ipynb", ".py", ".zip")
PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".txt", ".md", ".json", ".yml", ".toml", "")


def claim(entries: list[Entry], source_name: str) -> Iterator[Claim]:
    depth = wrapper_depth(entries, source_name)
    paths = [(entry, entry.parts[depth:]) for entry in entries]
    if (
        len({parts[0] for _, parts in paths}) == 1 and paths[0][1][0] == NAME
    ):  # one student's folder
        paths = [(entry, (source_name, *parts)) for entry, parts in paths]
    nbgrader = any(parts[1:2] == (NAME,) for _, parts in paths)
    loose = all(len(parts) == 1 for _, parts in paths) or any(
        len(parts) == 1 and suffix(entry) in ANSWERS for entry, parts in paths
    )
    for entry, (first, *rest) in paths:
        if not rest:
            handed_in = loose and (suffix(entry) not in PAPERWORK or len(entries) == 1)
            if handed_in or holds_the_class(entry):
                yield Claim(entry, PurePosixPath(first).stem, first)
        elif rest in ([STAMP], [NAME, STAMP]) or not nbgrader and rest[1:] == [STAMP]:
            yield read_stamp(entry, first)
        elif not nbgrader or rest[0] == NAME or len(rest) == 1 or holds_the_class(entry):
            yield Claim(entry, first, "/".join(rest))


def suffix(entry: Entry) -> str:
    return PurePosixPath(entry.parts[-1]).suffix.lower()


def holds_the_class(entry: Entry) -> bool:
    try:
        return f"class {CLASS_NAME}".encode() in entry.read()
    except Unreadable:
        return False


def read_stamp(entry: Entry, student: str) -> Claim:
    try:
        text = decode(entry.read()).text
    except Unreadable:
        text = ""
    return Claim(entry, student, time=site_time(text, timezone.utc))


def wrapper_depth(entries: list[Entry], source_name: str) -> int:
    """How many folders lie around the whole class. A lone student's folder is not one."""
    depth = 0
    while (
        all(len(e.parts) > depth + 1 for e in entries)
        and len({e.parts[depth] for e in entries}) == 1
    ):
        inside = {
            e.parts[depth + 1] for e in entries if suffix(e) in ANSWERS or len(e.parts) > depth + 2
        }
        students = [
            name for name in inside if not re.search("(?i)queens|untitled|helper|util", name)
        ]
        folder = entries[0].parts[depth]
        if not (folder == "submitted" or len(students) > 1 or folder == source_name and students):
            break
        depth += 1
    return depth
