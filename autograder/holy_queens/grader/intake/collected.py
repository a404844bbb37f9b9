"""`nbgrader collect --update` deletes the attempt that it replaces, so we keep a copy of each."""

import contextlib
import shutil
from dataclasses import replace
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import decode, digest, files_in, is_real_file, write_files

from .filing import MOST_ATTEMPTS, SET_ASIDE, Intake
from .incoming import put_in_place
from .no_site import STAMP
from .originals import keep_originals
from .receipts import Receipt, as_it_stands, save_receipt, stored_receipts


def copy_of(course: Course, student: str) -> Path:
    return course.state(f"attempts/{student}/latest")


def take_collected(intake: Intake) -> None:
    """Work in submitted/ with a later time than before is filed as a later download would be."""
    course = intake.course
    for student, known in stored_receipts(course).items():
        folder, copy = course.submitted(student).parent, copy_of(course, student)
        if not (folder.is_dir() and copy.is_dir()):
            continue
        now = as_it_stands(course, student, known)
        if not known.is_older_than(now, intake.zone):
            continue
        claims = intake.claims_in(folder, student)
        cause = intake.cause_in(claims)
        if cause and not intake.cause_in(intake.claims_in(copy, student)):
            keep_originals(course, student, claims)
            known.flags = list(dict.fromkeys([*known.flags, SET_ASIDE.format(cause)]))
            put_in_place(course, student, known, files_in(copy) | {STAMP: known.stamp.encode()})
        else:
            earlier = [*known.earlier, *intake.set_aside(student, known, copy)][-MOST_ATTEMPTS:]
            new = Receipt(known.site, known.name, known.aliases, site_id=known.site_id)
            note_as_filed(course, student, replace(new, earlier=earlier), now.time)


def keep_copies(intake: Intake) -> None:
    """Copies each attempt that has a time, as it stands in submitted/ now."""
    course, stored = intake.course, stored_receipts(intake.course)
    for student in course.students():
        folder, copy = course.submitted(student).parent, copy_of(course, student)
        known = stored.get(student)
        time = as_it_stands(course, student, known).time
        if not (time and is_real_file(folder / STAMP)):
            continue
        files = {}
        for claim in intake.claims_in(folder, student):
            with contextlib.suppress(Unreadable):
                files[claim.file] = claim.entry.read()
        if files != files_in(copy):
            shutil.rmtree(copy, ignore_errors=True)
            write_files(copy, files)
        if not known or known.time != time:
            note_as_filed(course, student, known or Receipt(), time)


def note_as_filed(course: Course, student: str, receipt: Receipt, time: str) -> None:
    folder = course.submitted(student).parent
    stamp = decode((folder / STAMP).read_bytes()).text.strip()
    notebook = receipt.notebook or digest(course.work_in(folder))
    save_receipt(course, student, replace(receipt, time=time, stamp=stamp, notebook=notebook))
