"""Filing a download in the course, which remembers every student and attempt that it has seen."""

import contextlib
import os
import shlex
from collections import Counter
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Misfit, Refusal, Unreadable
from holy_queens.grader.files import Files, digest, files_in, is_linked, write_files
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.sites.site import Claim
from holy_queens.grader.times import as_stamp

from .choose import choose
from .download import Download, Submission
from .entries import folder_entries, is_litter, without_given
from .incoming import put_in_place
from .no_site import SECRET, STAMP
from .originals import keep_original, keep_originals, keep_unclaimed
from .receipts import Receipt, place_of_earlier, receipt_of, save_receipt, stored_receipt

MOST_ATTEMPTS = 20  # earlier ones that are kept for each student
SAMPLE = 20  # submissions, by which a download is told to be another assignment's
SET_ASIDE = "a later hand-in is set aside in originals/ ({})"
TO_LOOK = "To look at a file and change nothing, use --dry-run."


class Intake:
    def __init__(self, course: Course, handed_out: HandedOut, zone: tzinfo) -> None:
        self.course, self.handed_out, self.zone = course, handed_out, zone

    def refuse_misfit(self, download: Download) -> None:
        """Refuses a download that is mostly another assignment's. Call it before filing."""
        sample = download.submissions[:: 1 + len(download.submissions) // SAMPLE]
        homes = []
        for submission in sample:
            try:
                choose(submission.latest, self.handed_out, self.course.notebook)
                homes.append(self.course.name)
            except Misfit as misfit:
                homes.append(misfit.assignment)
            except Unreadable:
                continue
        if 2 * homes.count(self.course.name) < len(homes):
            other = Counter(home for home in homes if home != self.course.name).most_common()[0][0]
            advice = f"To grade them as {other}, give --assignment {shlex.quote(other)}."
            raise Refusal(
                f"These are not the notebooks of {self.course.name}, so nothing was graded or "
                f"filed. {advice if other else 'They fit no assignment of this course.'}"
            )

    def take(self, download: Download, in_place: bool) -> None:
        """Files a download. `in_place` says that it is the course's own submitted/ folder."""
        for submission in download.submissions:
            if not in_place:
                self.file(submission, download.site, download.is_one_file)
            elif not self.course.submitted(submission.student_id).parent.exists():
                self.adopt(submission.student_id, submission.latest)
        keep_unclaimed(self.course, [] if in_place else download.unclaimed)

    def adopt_renamed(self) -> None:
        for student in self.course.students():
            folder = self.course.submitted(student).parent
            there = {path.stem for path in folder.glob("*.ipynb")}
            wanted = set(self.course.notebooks)
            if wanted - there and (there - wanted or not there):
                self.adopt(student, self.claims_in(folder, student))

    def claims_in(self, folder: Path, student: str) -> list[Claim]:
        entries = [] if is_linked(folder) else folder_entries(folder)
        return [
            Claim(entry, student, entry.path)
            for entry in without_given(entries, self.handed_out.files)
            if not is_litter(entry) and entry.path not in (STAMP, SECRET)
        ]

    def cause_in(self, claims: list[Claim]) -> str:
        """Says why these files must not take the place of good work, if that is so."""
        try:
            choice = choose(claims, self.handed_out, self.course.notebook)
        except Unreadable as cause:
            return str(cause)
        return f"{choice.file} has only the notebook's name" if choice.is_by_name_only else ""

    def adopt(self, student: str, claims: list[Claim]) -> None:
        """Gives the notebook's name to a copy of work that stands in submitted/ under another."""
        if any(claim.file for claim in claims):
            described = self.describe(student, claims, "")
            receipt = receipt_of(self.course, student) or described
            receipt = replace(receipt, unreadable="", notes=[], flags=[])
            files = self.chosen_files(receipt, claims, student)
            there = files_in(self.course.submitted(student).parent)
            put_in_place(self.course, student, receipt, there | files)

    def file(self, submission: Submission, site: str, is_alone: bool) -> None:
        student, old = submission.student_id, receipt_of(self.course, submission.student_id)
        folder = self.course.submitted(student).parent
        submission, passed_over = self.up_to_the_readable(submission)
        *others, new = (self.describe(student, claims, site) for claims in submission.attempts)
        earlier, waiting = old.earlier if old else [], list(zip(others, submission.attempts))
        new.name = max((receipt.name for receipt in [new, *others]), key=len)

        def is_readable(receipt: Receipt) -> bool:
            return not (receipt.unreadable or self.cause_in(self.claims_in(folder, student)))

        files = None  # unless it takes the place of what stands in submitted/
        if old and new.is_same_as(old):
            latest = stored_receipt(self.course, student) or old
            self.refresh(latest, new, submission)
        elif old and is_readable(old) and (cause := self.cause_in(submission.latest)):
            latest = stored_receipt(self.course, student) or old
            if not new.is_older_than(old, self.zone):
                passed_over.append(cause)
        elif old and new.is_older_than(old, self.zone) and is_readable(old):
            self.course.warnings.append(f"{student}: the course already has a later attempt.")
            latest = stored_receipt(self.course, student) or old
            waiting.append((new, submission.latest))
        else:
            earlier += self.set_aside(student, old, folder)
            latest, files = new, self.latest_files(submission, new)
            if is_alone:
                self.course.warnings.append(self.effect_of_one_file(student, old, site))
        for receipt, claims in waiting[-MOST_ATTEMPTS:]:
            if not any(receipt.is_same_as(known) for known in earlier):
                chosen = self.chosen_files(receipt, claims, student)
                write_files(place_of_earlier(self.course, student, receipt).parent, chosen)
                earlier.append(receipt)
        flags = [SET_ASIDE.format(cause) for cause in passed_over]
        latest.flags = list(dict.fromkeys([*latest.flags, *flags]))
        latest.earlier = [receipt for receipt in earlier if not receipt.unreadable][-MOST_ATTEMPTS:]
        if files is None:
            save_receipt(self.course, student, latest)
        else:
            put_in_place(self.course, student, latest, files)

    def up_to_the_readable(self, submission: Submission) -> tuple[Submission, list[str]]:
        """Drops unreadable later attempts, if an earlier one is readable. Gives their causes."""
        attempts, causes = submission.attempts, list[str]()
        for count in range(len(attempts), 0, -1) if attempts[1:] else []:
            if not (cause := self.cause_in(attempts[count - 1])):
                for claims in attempts[count:]:
                    keep_originals(self.course, submission.student_id, claims)
                return submission._replace(attempts=attempts[:count]), causes
            causes.append(cause)
        return submission, []

    def refresh(self, known: Receipt, new: Receipt, submission: Submission) -> None:
        """Updates a receipt with what the site now says of the same files, as on their lateness."""
        known.name, known.folder = new.name, new.folder
        known.team, known.team_id = new.team, new.team_id
        if new.serial >= known.serial > 0:
            if new.serial > known.serial or not known.attachment:
                self.chosen_files(new, submission.latest, submission.student_id)
                known.attachment = new.attachment
            known.late, known.serial = new.late, new.serial

    def set_aside(self, student: str, old: Receipt | None, folder: Path) -> list[Receipt]:
        """Keeps the attempt in that folder as an earlier one. Gives its receipt, if it has work."""
        files = files_in(folder)
        work = {name: content for name, content in files.items() if name not in (STAMP, SECRET)}
        for name, content in work.items():
            keep_original(self.course, student, name, content)
        if not old or not (notebooks := self.course.work_among(work)):
            return []
        old = replace(old, notebook=digest(notebooks), earlier=[])
        write_files(place_of_earlier(self.course, student, old).parent, work)
        return [old]

    def latest_files(self, submission: Submission, receipt: Receipt) -> Files:
        if len(submission.attempts) > 1:
            receipt.notes.append(f"the latest of {len(submission.attempts)} attempts")
        if not submission.ordered:
            receipt.flags.append(
                "the attempts' times cannot be read, so this may not be the latest"
            )
        files = self.chosen_files(receipt, submission.latest, submission.student_id)
        if time := receipt.handed_in(self.zone):
            receipt.stamp = as_stamp(time)
            files[STAMP] = receipt.stamp.encode()
        for claim in submission.latest:  # by which nbgrader's exchange returns the feedback
            if claim.entry.parts[-1] == SECRET:
                with contextlib.suppress(Unreadable):
                    files[SECRET] = claim.entry.read()[:1000]
        return files

    def chosen_files(self, receipt: Receipt, claims: list[Claim], student: str) -> Files:
        """Gives the files to grade. Notes on the receipt what was chosen, or why nothing was."""
        try:
            choice = choose(claims, self.handed_out, self.course.notebook)
        except Unreadable as cause:
            receipt.unreadable = str(cause)
            return {}
        receipt.notebook = digest(self.course.work_among(choice.files))
        receipt.attachment = choice.serial
        receipt.notes += choice.notes
        receipt.flags += choice.flags
        usual = self.course.notebooks if receipt.site else [*self.course.notebooks, student]
        if not choice.notes and Path(choice.file).stem not in usual:
            receipt.notes.append(f"the file is named {Path(choice.file).name}")
        return choice.files

    def describe(self, student: str, claims: list[Claim], site: str) -> Receipt:
        """Makes the receipt of one attempt, and keeps the originals of its files."""
        digests = keep_originals(self.course, student, claims)
        # A timestamp.txt comes first, because it names its zone.
        times = sorted((claim.time for claim in claims if claim.time), key=lambda t: not t.tzinfo)
        last = max(claims, key=lambda claim: claim.serial)
        receipt = Receipt(site, max((claim.name for claim in claims), key=len), list(last.aliases))
        receipt.site_id = last.student_id if site else ""
        receipt.serial, receipt.late = last.serial, last.late
        receipt.folder, receipt.team, receipt.team_id = last.folder, last.team, last.team_id
        receipt.time = times[0].isoformat() if times else ""
        receipt.attempt = digest(repr(sorted(digests)).encode())
        if not times and (last.folder or any(c.entry.parts[-1] == STAMP for c in claims)):
            receipt.flags.append(f"the hand-in time in {last.folder or STAMP!r} cannot be read")
        return receipt

    def effect_of_one_file(self, student: str, old: Receipt | None, site: str) -> str:
        if old:
            return f"This file replaces the work of {student}, which stays in originals/. {TO_LOOK}"
        named = "" if site else ", named after the file"
        folder = os.path.relpath(self.course.submitted(student).parent, self.course.home)
        return f"{student} is a new student{named}. To undo that, delete {folder}. {TO_LOOK}"
