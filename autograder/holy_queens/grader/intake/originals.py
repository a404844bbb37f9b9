"""Keeping every file as it came: under its student, or in unclaimed/ until it has one."""

import contextlib
import re

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import LARGEST_FILE, digest, save_state, write_whole
from holy_queens.grader.sites.site import Claim, Entry

from .entries import SUBMISSION, folder_entries, is_litter

WHOSE = (
    "Files of no known student are kept in {}/. Move each into its student's folder under "
    "submitted/, or delete it, and run `{}` again."
)


def safe_name(name: str) -> str:
    return re.sub(r"[^\w .()+-]|^\.", "_", name)[-60:]


def keep_original(course: Course, student: str, file: str, content: bytes) -> str:
    """Keeps one file in originals/, and gives its digest."""
    folder = course.output("originals") / student / digest(content)
    if not folder.is_dir() or not any(folder.glob("[!.]*")):
        write_whole(folder / safe_name(file.split("/")[-1]), content)
    return folder.name


def keep_originals(course: Course, student: str, claims: list[Claim]) -> list[str]:
    """Keeps one attempt's files, within the limits. Gives the digests of all but the paperwork."""
    small = [claim for claim in claims if claim.entry.size <= LARGEST_FILE]
    if sum(claim.entry.size for claim in small) > SUBMISSION.size:
        return []
    digests = []
    for claim in small:
        with contextlib.suppress(Unreadable):
            name = claim.file or claim.entry.parts[-1]
            kept = keep_original(course, student, name, claim.entry.read())
            if claim.file:
                digests.append(kept)
    return digests


def keep_unclaimed(course: Course, entries: list[Entry]) -> None:
    """Keeps each file only once, so that one which a person has dealt with does not come back."""
    seen: list[str] = course.recall("unclaimed.json", list[str], [])
    for entry in entries:
        try:
            content = entry.read()
        except Unreadable as cause:
            course.warnings.append(f"The unclaimed file {entry.path} is not kept: {cause}.")
            continue
        if (key := digest(entry.path.encode() + content)) not in seen:
            path = course.output("unclaimed").joinpath(*map(safe_name, entry.parts[-3:]))
            is_taken = path.exists() and (path.is_dir() or path.read_bytes() != content)
            if is_taken or any(parent.is_file() for parent in path.parents):
                path = course.output("unclaimed") / key / path.name
            write_whole(path, content)
            seen.append(key)
    if entries:
        save_state(course.state("unclaimed.json"), seen)


def still_unclaimed(course: Course) -> list[str]:
    """Lists the files in unclaimed/, but for those since graded as some student's."""
    folder, paths = course.output("unclaimed"), []
    claimed = {path.name for path in course.output("originals").glob("*/*") if folder.exists()}
    for entry in folder_entries(folder):
        with contextlib.suppress(Unreadable):
            if not (is_litter(entry) or digest(entry.read()) in claimed):
                paths.append(entry.path)
    if paths:
        course.warnings.append(
            WHOSE.format(folder.relative_to(course.home), course.command("grade"))
        )
    return paths
