"""Each student's page, in nbgrader's folder and in the zip that goes back to the course site."""

import io
import secrets
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.files import is_real_file, write_whole
from holy_queens.grader.intake.no_site import SECRET, STAMP
from holy_queens.grader.results import Result
from holy_queens.grader.roll.roll import Roll
from holy_queens.grader.sites import SITES
from holy_queens.grader.sites.site import BY_STUDENT, Addressee, Site, named_for

from .student import feedback_for


def write_feedback(
    course: Course, master: Master, roll: Roll, unchanged: set[str]
) -> tuple[bytes, str]:
    """Gives feedback.zip, and what to do with it."""
    names = Counter(receipt.site for receipt in roll.receipts.values() if receipt.site)
    site = max(SITES, key=lambda site: names[site.NAME]) if names else None
    files, left_out, before = dict[str, str](), [], zipped_before(course, unchanged)
    for result in (result for result in roll.results.values() if result.has_page):
        team = team_of(result, roll) if site else None
        name = site.feedback_name(team) if site and team else name_in_zip(result, site, roll)
        if result.student_id in unchanged and name in before and not team:
            files[name] = before[name]
            continue
        write_page(course, result.student_id, page := feedback_for(result, master, course).page())
        if team and name:
            files[name] = feedback_for(for_the_team(result, team, roll), master, course).page()
        elif name and name not in files:
            is_notebook = name.endswith(".ipynb")
            files[name] = feedback_for(result, master, course).notebook() if is_notebook else page
        else:
            left_out.append(result.student_id)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # its date is fixed, so equal grades give equal bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content.encode(errors="replace"), zipfile.ZIP_DEFLATED, 1)
    if left_out and site:
        course.warnings.append(
            f"feedback.zip has nothing for {', '.join(left_out)}, since the {site.NAME} download "
            "gave no file of theirs. Unless the site shares a group's feedback, send them their "
            "pages."
        )
    return packed.getvalue(), site.FEEDBACK if site else BY_STUDENT


def zipped_before(course: Course, unchanged: set[str]) -> dict[str, str]:
    if not (unchanged and course.output("feedback.zip").exists()):
        return {}
    with zipfile.ZipFile(course.output("feedback.zip")) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def team_of(result: Result, roll: Roll) -> Addressee | None:
    """Gives the student's Moodle team, if any. It takes one file, under the group's name and id."""
    receipt = roll.receipts.get(result.shares or result.student_id)
    if receipt and receipt.team and receipt.site == "Moodle":
        return Addressee(receipt.team_id, receipt.team)
    return None


def for_the_team(result: Result, team: Addressee, roll: Roll) -> Result:
    """Gives the team's result, without what concerns one member alone."""
    holder = roll.results[result.shares or result.student_id]
    return replace(holder, name=team.name, group="", added=0, reasons=result.group_reasons)


def name_in_zip(result: Result, site: Site | None, roll: Roll) -> str:
    student, by_name = result.student_id, Addressee(result.student_id, result.name)
    if not site:
        return named_for(by_name)
    if (receipt := roll.receipts.get(student)) and receipt.site == site.NAME:
        if roll.rows and student not in roll.rows and site.NAME == "Moodle":
            return ""  # its number may be a team's, and so another student's
        name = receipt.name or result.name
        serial = receipt.attachment or receipt.serial
        return site.feedback_name(
            Addressee(receipt.site_id or student, name, serial, receipt.late, receipt.folder)
        )
    if site.NAME != "Moodle":
        return site.feedback_name(by_name)
    if roll.site == "Moodle" and (row := roll.rows.get(student)):
        return site.feedback_name(by_name._replace(site_id=row.site_id))
    return ""


def write_page(course: Course, student: str, page: str) -> None:
    """Writes the page, with the time and the secret that `nbgrader release_feedback` needs."""
    path = course.feedback(student)
    for notebook in course.notebooks:  # nbgrader returns a page for each
        write_whole(path.with_name(f"{notebook}.html"), page)
    for executed in course.autograded(student).parent.glob("*.ipynb"):
        if executed.stem not in course.all_notebooks:  # the master has lost it, or renamed it
            path.with_name(f"{executed.stem}.html").unlink(missing_ok=True)
    for name, fallback in ((STAMP, ""), (SECRET, secrets.token_hex(32))):
        if is_real_file(own := course.submitted(student).with_name(name)):
            write_whole(path.with_name(name), own.read_bytes())
        elif not path.with_name(name).exists():
            write_whole(path.with_name(name), fallback)


def remove_pages(course: Course, students: Iterable[str]) -> None:
    for student in students:
        for folder in (course.feedback(student).parent, course.autograded(student).parent):
            shutil.rmtree(folder, ignore_errors=True)
            if folder.parent.is_dir() and not any(folder.parent.iterdir()):
                folder.parent.rmdir()
