"""Filing a download in the course, which remembers every student and attempt that it has seen."""

import contextlib
import re
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import write_whole
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.times import as_stamp

from .choose import choose
from .download import Download, Submission
from .entries import SUBMISSION
from .plain import SECRET, STAMP
from .receipts import Receipt, digest, place_of_earlier, receipt_of, save_receipt, stored_receipt
from .site import Claim

MOST_ATTEMPTS = 20  # earlier ones that are kept for each student


class Intake:
    def __init__(self, course: Course, handed_out: HandedOut, zone: tzinfo) -> None:
        self.course, self.handed_out, self.zone = course, handed_out, zone

    def take(self, download: Download, in_place: bool) -> None:
        """`in_place` says that the download is the course's own submitted/ folder."""
        for submission in download.submissions:
            if not in_place:
                self.file(submission, download.site)
            elif not self.course.submitted(submission.student_id).exists():
                self.adopt(submission)

    def adopt(self, submission: Submission) -> None:
        """A file that stands in submitted/ under another name than the notebook's."""
        student, claims = submission.student_id, submission.latest
        if any(claim.file for claim in claims):
            receipt = receipt_of(self.course, student) or self.describe(student, claims, "")
            receipt = replace(receipt, unreadable="", notes=[], flags=[])
            self.write_files(receipt, claims, self.course.submitted(student), student)
            save_receipt(self.course, student, receipt)

    def file(self, submission: Submission, site: str) -> None:
        student, old = submission.student_id, receipt_of(self.course, submission.student_id)
        *others, new = (self.describe(student, claims, site) for claims in submission.attempts)
        earlier, waiting = old.earlier if old else [], list(zip(others, submission.attempts))
        new.name = max((receipt.name for receipt in [new, *others]), key=len)
        if old and new.is_same_as(old):
            latest = stored_receipt(self.course, student) or old
            latest.name, latest.folder, latest.team = new.name, new.folder, new.team
            if new.serial >= latest.serial > 0:  # the site may have changed its mind on lateness
                latest.late, latest.serial = new.late, new.serial
        elif old and new.is_older_than(old, self.zone):
            self.course.warnings.append(f"{student}: the course already has a later attempt.")
            latest = stored_receipt(self.course, student) or old
            waiting.append((new, submission.latest))
        else:
            earlier += self.move_aside(student, old)
            latest = self.file_latest(submission, new, has_earlier=bool(old or others))
        for receipt, claims in waiting[-MOST_ATTEMPTS:]:
            if not any(receipt.is_same_as(known) for known in earlier):
                self.write_files(receipt, claims, None, student)
                earlier.append(receipt)
        latest.earlier = [receipt for receipt in earlier if not receipt.unreadable][-MOST_ATTEMPTS:]
        save_receipt(self.course, student, latest)

    def move_aside(self, student: str, old: Receipt | None) -> list[Receipt]:
        """Makes room in submitted/. The attempt that stood there becomes an earlier one."""
        path = self.course.submitted(student)
        if not old or not path.is_file():
            return []
        old = replace(old, notebook=digest(path.read_bytes()), earlier=[])
        for file in [path, *path.parent.glob("*.py")]:
            self.keep(student, file.name, content := file.read_bytes())
            write_whole(place_of_earlier(self.course, student, old).with_name(file.name), content)
            if file != path:
                file.unlink()
        return [old]

    def file_latest(self, submission: Submission, receipt: Receipt, has_earlier: bool) -> Receipt:
        path = self.course.submitted(submission.student_id)
        if len(submission.attempts) > 1:
            receipt.notes.append(f"the latest of {len(submission.attempts)} attempts")
        if not submission.ordered:
            receipt.flags.append(
                "the attempts' times cannot be read, so this may not be the latest"
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        self.write_files(receipt, submission.latest, path, submission.student_id)
        if receipt.unreadable:
            path.unlink(missing_ok=True)
            if has_earlier:
                receipt.unreadable += "; an earlier attempt is in originals/"
        if time := receipt.handed_in(self.zone):
            receipt.stamp = as_stamp(time)
            write_whole(path.with_name(STAMP), receipt.stamp)
        else:
            path.with_name(STAMP).unlink(missing_ok=True)
        for claim in submission.latest:  # by which nbgrader's exchange returns the feedback
            if claim.entry.parts[-1] == SECRET:
                with contextlib.suppress(Unreadable):
                    write_whole(path.with_name(SECRET), claim.entry.read()[:1000])
        return receipt

    def write_files(
        self, receipt: Receipt, claims: list[Claim], path: Path | None, student: str
    ) -> None:
        """Without a path, it is filed as an earlier attempt."""
        try:
            choice = choose(claims, self.handed_out, self.course.notebook)
        except Unreadable as cause:
            receipt.unreadable = str(cause)
            return
        receipt.notebook = digest(choice.notebook)
        path = path or place_of_earlier(self.course, student, receipt)
        write_whole(path, choice.notebook)
        for file, source in choice.modules.items():
            write_whole(path.with_name(file), source)
        receipt.notes += choice.notes
        receipt.flags += choice.flags
        usual = [self.course.name] if receipt.site else [self.course.name, student]
        if not choice.notes and Path(choice.file).stem not in usual:
            receipt.notes.append(f"the file is named {Path(choice.file).name}")

    def describe(self, student: str, claims: list[Claim], site: str) -> Receipt:
        """Also keeps the original of every file."""
        digests = []
        for claim in claims if sum(claim.entry.size for claim in claims) <= SUBMISSION.size else []:
            with contextlib.suppress(Unreadable):
                kept = self.keep(student, claim.file or claim.entry.parts[-1], claim.entry.read())
                digests += [kept] if claim.file else []
        # A timestamp.txt comes first, because it names its zone.
        times = sorted((claim.time for claim in claims if claim.time), key=lambda t: not t.tzinfo)
        last = max(claims, key=lambda claim: claim.serial)
        receipt = Receipt(site, max((claim.name for claim in claims), key=len), list(last.aliases))
        receipt.serial, receipt.late = last.serial, last.late
        receipt.folder, receipt.team = last.folder, last.team
        receipt.time = times[0].isoformat() if times else ""
        receipt.attempt = digest(repr(sorted(digests)).encode())
        if not times and (last.folder or any(c.entry.parts[-1] == STAMP for c in claims)):
            receipt.flags.append(f"the hand-in time in {last.folder or STAMP!r} cannot be read")
        return receipt

    def keep(self, student: str, file: str, content: bytes) -> str:
        name = re.sub(r"[^\w .()+-]|^\.", "_", file.split("/")[-1])[-60:]
        folder = self.course.root / "originals" / student / digest(content)
        if not folder.is_dir() or not any(folder.glob("[!.]*")):
            write_whole(folder / name, content)
        return folder.name
