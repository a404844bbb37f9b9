"""Layouts that come from no site: nbgrader's, a folder for each student, or loose files."""

import re
from collections.abc import Iterator
from datetime import timezone
from pathlib import PurePosixPath

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode
from holy_queens.grader.times import site_time

from .site import Claim, Entry

STAMP = "timestamp.txt"
ANSWERS = (".ipynb", ".py", ".zip")
PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".txt", ".md", ".json", ".yml", ".toml", "")


def claim(entries: list[Entry], source_name: str, course: Course) -> Iterator[Claim]:
    name, opening = course.name, course.assignment.opening
    depth = wrapper_depth(entries, source_name, name)
    paths = [(entry, entry.parts[depth:]) for entry in entries]
    if {parts[0] for _, parts in paths} == {name}:  # one student's folder
        paths = [(entry, (source_name, *parts)) for entry, parts in paths]
    nbgrader = any(parts[1:2] == (name,) for _, parts in paths)
    loose = all(len(parts) == 1 for _, parts in paths) or any(
        len(parts) == 1 and suffix(entry) in ANSWERS for entry, parts in paths
    )
    for entry, (first, *rest) in paths:
        if not rest:
            handed_in = loose and (suffix(entry) not in PAPERWORK or len(entries) == 1)
            if handed_in or holds(entry, opening):
                yield Claim(entry, PurePosixPath(first).stem, first)
        elif rest in ([STAMP], [name, STAMP]) or not nbgrader and rest[1:] == [STAMP]:
            yield read_stamp(entry, first)
        elif not nbgrader or rest[0] == name or len(rest) == 1 or holds(entry, opening):
            yield Claim(entry, first, "/".join(rest))


def suffix(entry: Entry) -> str:
    return PurePosixPath(entry.parts[-1]).suffix.lower()


def holds(entry: Entry, text: str) -> bool:
    try:
        return text.encode() in entry.read()
    except Unreadable:
        return False


def read_stamp(entry: Entry, student: str) -> Claim:
    try:
        text = decode(entry.read()).text
    except Unreadable:
        text = ""
    return Claim(entry, student, time=site_time(text, timezone.utc))


def wrapper_depth(entries: list[Entry], source_name: str, assignment: str) -> int:
    """How many folders lie around the whole class. A lone student's folder is not one."""
    depth, usual_names = 0, f"(?i){assignment.split('_')[-1]}|untitled|helper|util"
    while (
        all(len(e.parts) > depth + 1 for e in entries)
        and len({e.parts[depth] for e in entries}) == 1
    ):
        inside = {
            e.parts[depth + 1] for e in entries if suffix(e) in ANSWERS or len(e.parts) > depth + 2
        }
        students = [name for name in inside if not re.search(usual_names, name)]
        folder = entries[0].parts[depth]
        if not (folder == "submitted" or len(students) > 1 or folder == source_name and students):
            break
        depth += 1
    return depth
