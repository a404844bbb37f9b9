"""Filing a download in the course, which remembers every student that it has seen."""

import contextlib
import glob
import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode, save_state, write_whole
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.times import as_stamp, site_time

from .choose import choose
from .download import Download, Submission
from .entries import SUBMISSION
from .plain import STAMP


@dataclass
class Receipt:
    """What is known of the attempt that stands in submitted/."""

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

    def handed_in(self, zone: tzinfo) -> datetime | None:
        time = datetime.fromisoformat(self.time) if self.time else None
        return time.replace(tzinfo=zone) if time and not time.tzinfo else time

    def is_older_than(self, other: "Receipt", zone: tzinfo) -> bool:
        mine, theirs = self.handed_in(zone), other.handed_in(zone)
        if mine and theirs and mine != theirs:
            return mine < theirs
        return self.site == other.site and 0 < self.serial < other.serial


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class Intake:
    def __init__(self, course: Course, handed_out: HandedOut, zone: tzinfo) -> None:
        self.course, self.handed_out, self.zone = course, handed_out, zone
        self.warnings: list[str] = []

    def take(self, download: Download, in_place: bool) -> None:
        """`in_place` says that the download is the course's own submitted/ folder."""
        for submission in download.submissions:
            filed = self.course.submitted(submission.student_id).exists()
            if not in_place or (not filed and any(claim.file for claim in submission.latest)):
                self.file(submission, download.site, in_place)

    def file(self, submission: Submission, site: str, in_place: bool) -> None:
        student, claims = submission.student_id, submission.latest
        new, old = self.describe(submission, site), self.receipt(student)
        if (
            old
            and old.attempt
            and (new.attempt == old.attempt and new.time in ("", old.time))
            and not in_place
        ):
            if new.serial >= old.serial > 0:  # the site may have changed its mind on lateness
                self.save(
                    student, replace(self.stored(student) or old, late=new.late, serial=new.serial)
                )
            return
        if old and new.is_older_than(old, self.zone):
            self.warnings.append(f"{student}: the course already has a later attempt, which stays.")
            return
        path = self.course.submitted(student)
        if path.is_file():
            self.keep(student, self.course.notebook, path.read_bytes())
        for module in [] if in_place else list(path.parent.glob("*.py")):
            self.keep(student, module.name, module.read_bytes())
            module.unlink()
        try:
            choice = choose(claims, self.handed_out, self.course.notebook)
            write_whole(path, choice.notebook)
            for file, source in choice.modules.items():
                write_whole(path.with_name(file), source)
            new.notebook = digest(choice.notebook)
            new.notes += choice.notes
            new.flags += choice.flags
            named_by_student = site or Path(choice.file).stem != student
            if named_by_student and not choice.notes and Path(choice.file).stem != self.course.name:
                new.notes.append(f"the file is named {Path(choice.file).name}")
        except Unreadable as cause:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            new.unreadable = str(cause) + (
                "; an earlier attempt is in originals/" if old or submission.earlier else ""
            )
        if in_place and old:
            new.site, new.name, new.aliases, new.late = old.site, old.name, old.aliases, old.late
            new.time, new.serial, new.attempt = old.time, old.serial, old.attempt
        if time := new.handed_in(self.zone):
            write_whole(path.with_name(STAMP), stamp := as_stamp(time))
            new.stamp = stamp
        elif not in_place:
            path.with_name(STAMP).unlink(missing_ok=True)
        self.save(student, new)

    def describe(self, submission: Submission, site: str) -> Receipt:
        """Also keeps the original of every file."""
        claims, digests = submission.latest, []
        fits = sum(claim.entry.size for claim in claims) <= SUBMISSION.size
        for claim in [*submission.earlier, *claims] if fits else []:
            with contextlib.suppress(Unreadable):
                kept = self.keep(
                    submission.student_id, claim.file or claim.entry.parts[-1], claim.entry.read()
                )
                digests += [kept] if claim.file and claim in claims else []
        # A timestamp.txt comes first, because it names its zone.
        times = sorted((claim.time for claim in claims if claim.time), key=lambda t: not t.tzinfo)
        receipt = Receipt(
            site,
            max((claim.name for claim in [*claims, *submission.earlier]), key=len),
            list(claims[0].aliases),
            times[0].isoformat() if times else "",
            max(claim.serial for claim in claims),
            max(claims, key=lambda claim: claim.serial).late,
            digest(repr(sorted(digests)).encode()),
        )
        if attempts := len({claim.attempt for claim in submission.earlier}):
            receipt.notes.append(f"the latest of {attempts + 1} attempts")
        if not submission.ordered:
            receipt.flags.append(
                "the attempts' times cannot be read, so this may not be the latest"
            )
        return receipt

    def keep(self, student: str, file: str, content: bytes) -> str:
        name = re.sub(r"[^\w .()+-]|^\.", "_", file.split("/")[-1])[-60:]
        folder = self.course.root / "originals" / student / digest(content)
        if not folder.is_dir() or not any(folder.glob("[!.]*")):
            write_whole(folder / name, content)
        return folder.name

    def stored(self, student: str) -> Receipt | None:
        loss = f"Give {student}'s download again, for their name, hand-in time and notes."
        stored: Receipt | None = self.course.recall(f"receipts/{student}.json", Receipt, None, loss)
        return stored

    def save(self, student: str, receipt: Receipt) -> None:
        save_state(self.course.state(f"receipts/{student}.json"), receipt)

    def receipt(self, student: str) -> Receipt | None:
        """With any change that a person or `nbgrader collect` has made in submitted/."""
        path = self.course.submitted(student)
        if not path.parent.is_dir():
            return None
        stored = self.stored(student)
        receipt = stored or Receipt()
        if not path.is_file():
            receipt.unreadable = receipt.unreadable or "there is no notebook in submitted/"
        elif stored and digest(path.read_bytes()) != receipt.notebook:
            receipt.unreadable, receipt.flags, receipt.notes = "", [], ["replaced in submitted/"]
        stamp = path.with_name(STAMP)
        if stamp.is_file() and (text := decode(stamp.read_bytes()).text.strip()) != receipt.stamp:
            time = site_time(text, timezone.utc)
            receipt.time = time.isoformat() if time else ""
        return receipt

    def receipts(self) -> dict[str, Receipt]:
        students = sorted(
            folder.parent.name
            for folder in self.course.root.glob(f"submitted/*/{glob.escape(self.course.name)}")
        )
        return {student: receipt for student in students if (receipt := self.receipt(student))}
