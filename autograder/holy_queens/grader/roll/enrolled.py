"""The students whom the gradebook already knows, perhaps by another id than the site's."""

from collections import Counter
from collections.abc import Iterable

from holy_queens.grader.course.folder import Course
from holy_queens.grader.directory import Directory
from holy_queens.grader.intake.download import Download
from holy_queens.grader.intake.receipts import Receipt, stored_receipts
from holy_queens.grader.sites.roster import Roster
from holy_queens.grader.store.gradebook_reader import known_students

from .match import match


class Enrolled:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.directory = Directory[str]()
        self.filed: dict[str, str] = {}  # by the site's id: those who have work here already
        self.names: dict[str, str] = {}
        for student, lms_id, email, first_name, last_name, has_work in known_students(course):
            self.names[student] = " ".join(filter(None, [first_name, last_name]))
            self.directory.add(student, lms_id=[lms_id], id=[student], email=[email])
            if has_work:
                self.filed[student] = student
        receipts = stored_receipts(course)
        for student in course.students():
            self.filed[receipts.get(student, Receipt()).site_id or student] = student

    def id_for(self, site: str, site_id: str, aliases: Iterable[str]) -> str:
        """Gives the id under which the grade of this student of the site belongs."""
        if site_id in self.filed:
            return self.filed[site_id]
        own = [] if site == "Moodle" else [site_id]  # its numbers hold for one assignment
        find, others = self.directory.find, list(aliases)
        found = sorted(find(lms_id=own, id=own) or find(lms_id=others, id=others, email=others))
        if len(found) == 1:
            return found[0]
        if found:
            self.course.warnings.append(
                f"{site_id} fits several students of the gradebook ({', '.join(found[:5])}), and "
                "so is kept apart from them all."
            )
        return site_id

    def renamed(self, download: Download, roster: Roster | None) -> Download:
        """Puts each submission under the gradebook's id, unless another one takes that id too."""
        if not download.site:
            return download
        receipts = {
            s.student_id: Receipt(download.site, s.latest[0].name, list(s.latest[0].aliases))
            for s in download.submissions
        }
        rows = match(roster, receipts).rows if roster else {}
        ids = {}
        for student, receipt in receipts.items():
            aliases = [*receipt.aliases, *(rows[student].aliases if student in rows else ())]
            ids[student] = self.id_for(download.site, student, aliases)
        wanted = Counter(ids.values())
        submissions = [
            s._replace(student_id=ids[s.student_id]) if wanted[ids[s.student_id]] == 1 else s
            for s in download.submissions
        ]
        return download._replace(submissions=submissions)
