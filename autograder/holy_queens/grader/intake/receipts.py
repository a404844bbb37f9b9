"""What the course knows of each student's attempts."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import decode, digest, is_real_file
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.times import site_time

from .no_site import STAMP


@dataclass
class Receipt:
    """The record of one attempt. The latest stands in submitted/, and lists the others."""

    site: str = ""
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    time: str = ""  # ISO 8601, without an offset if the site named no zone
    serial: int = 0
    late: bool = False
    attempt: str = ""  # a digest of its files
    notebook: str = ""  # a digest of the notebook as filed, to notice a repair
    stamp: str = ""  # timestamp.txt as filed, likewise
    unreadable: str = ""
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    folder: str = ""
    team: str = ""
    team_id: str = ""
    site_id: str = ""  # the student's in the download; the course may know them by another
    attachment: int = 0  # the serial of the file that is graded
    earlier: "list[Receipt]" = field(default_factory=list)

    def handed_in(self, zone: tzinfo) -> datetime | None:
        time = datetime.fromisoformat(self.time) if self.time else None
        return time.replace(tzinfo=zone) if time and not time.tzinfo else time

    def is_older_than(self, other: "Receipt", zone: tzinfo) -> bool:
        mine, theirs = self.handed_in(zone), other.handed_in(zone)
        if mine and theirs and mine != theirs:
            return mine < theirs
        return self.site == other.site and 0 < self.serial < other.serial

    def is_same_as(self, other: "Receipt") -> bool:
        has_same_files = bool(self.attempt) and self.attempt == other.attempt
        return has_same_files and self.time in ("", other.time)


def place_of_earlier(course: Course, student: str, receipt: Receipt) -> Path:
    return course.state(f"attempts/{student}/{receipt.notebook}/{course.notebook}")


def stored_receipt(course: Course, student: str) -> Receipt | None:
    with open_store(course) as store:
        return store.get(Receipt, student)


def stored_receipts(course: Course) -> dict[str, Receipt]:
    with open_store(course) as store:
        return store.get_all(Receipt)


def save_receipt(course: Course, student: str, receipt: Receipt) -> None:
    with open_store(course, writes=True) as store:
        store.put(receipt, student)


def receipt_of(course: Course, student: str) -> Receipt | None:
    is_there = course.submitted(student).parent.is_dir()
    return as_it_stands(course, student, stored_receipt(course, student)) if is_there else None


def as_it_stands(course: Course, student: str, stored: Receipt | None) -> Receipt:
    """Gives the receipt, with any change that a person or `nbgrader collect` made in submitted/."""
    path = course.submitted(student)
    receipt = replace(stored, flags=list(stored.flags)) if stored else Receipt()
    work, link = course.work_in(path.parent), link_in(course, path.parent)
    if not work and not is_real_file(path):
        receipt.unreadable = link or receipt.unreadable or "there is no notebook in submitted/"
    elif stored and digest(work) != receipt.notebook:
        receipt.unreadable, receipt.flags, receipt.notes = "", [], ["replaced in submitted/"]
    if link and work:
        receipt.flags.append(link)
    stamp = path.with_name(STAMP)
    if is_real_file(stamp) and (text := decode(stamp.read_bytes()).text.strip()) != receipt.stamp:
        time = site_time(text, timezone.utc)
        receipt.time = time.isoformat() if time else ""
        if not time:
            receipt.flags.append(f"the hand-in time in {STAMP} cannot be read")
    return receipt


def link_in(course: Course, folder: Path) -> str:
    """Says which part of the hand-in in that folder is a link, if any is."""
    names = [*(f"{name}.ipynb" for name in course.notebooks), STAMP]
    for path in [folder.parent, folder, *(folder / name for name in names)]:
        if path.is_symlink():
            return f"{path.name} in submitted/ is a link, so put a copy in its place"
    return ""


def all_receipts(course: Course) -> dict[str, Receipt]:
    stored = stored_receipts(course)
    return {s: as_it_stands(course, s, stored.get(s)) for s in course.students()}
