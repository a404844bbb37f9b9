"""Writing all that a run leaves in the course's folder."""

from functools import partial

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.files import write_whole
from holy_queens.grader.gradebook.history import History
from holy_queens.grader.gradebook.roll import Roll
from holy_queens.grader.results import Assessment, ClassResults, Result
from holy_queens.grader.sites.download import Download
from holy_queens.grader.sites.roster import Roster
from holy_queens.grader.sites.upload import filled, import_warnings

from .feedback import remove_pages, write_feedback
from .pages import class_page, review_page
from .pairs import alike_pairs
from .sheets import grades_csv, mistakes_csv, similarity_csv
from .text import feedback_text

NO_TIMES = "No hand-in time is known, so no penalty is applied."
TO_GET_TIMES = {
    "Canvas": "Canvas's download has none: its own late policy will apply to the imported scores.",
    "Moodle": "Moodle's download has none: give the grading worksheet with --roster.",
}


def write_outputs(
    course: Course,
    master: Master,
    roll: Roll,
    roster: Roster | None,
    download: Download | None,
    history: History,
    known: list[Result],
) -> ClassResults:
    results = list(roll.results.values())
    source = download.describe() if download else "The course's own submissions, graded again."
    unclaimed = download.unclaimed if download else []
    graded = ClassResults(
        results, source, unclaimed, deadlines(roll), history.moved, course.warnings
    )
    for name in ("upload.csv", "upload.xls"):
        (course.root / name).unlink(missing_ok=True)
    if roster:
        graded.upload = f"{roster.site}, column {roster.heading}"
        write_upload(course, master, roll, roster)
    remove_pages(course, history.students.keys() - {r.student_id for r in results if r.has_page})
    graded.feedback = write_feedback(course, master, roll)
    pairs = alike_pairs(results, known)
    graded.warnings = list(dict.fromkeys(course.warnings))
    write_whole(course.root / "grades.csv", grades_csv(results, master))
    write_whole(course.root / "mistakes.csv", mistakes_csv(results))
    write_whole(course.root / "similarity.csv", similarity_csv(pairs))
    model = known[0].assessment or Assessment()
    write_whole(course.root / "review.html", review_page(results, master, course, model))
    write_whole(course.root / "report.html", class_page(graded, master, course, pairs))
    return graded


def deadlines(roll: Roll) -> list[str]:
    if any(result.handed_in for result in roll.results.values()):
        return roll.policy.describe()
    sites = sorted({receipt.site for receipt in roll.receipts.values()} & TO_GET_TIMES.keys())
    advice = [NO_TIMES, *(TO_GET_TIMES[site] for site in sites)]
    return roll.policy.describe(
        " ".join([*advice, "Times can be given as `handed_in` in adjustments/."])
    )


def write_upload(course: Course, master: Master, roll: Roll, roster: Roster) -> None:
    results, above = list(roll.results.values()), course.settings.upload.above_maximum
    feedback = partial(feedback_text, master=master)
    upload = filled(roster, roll.rows, results, master.max_score, above, feedback)
    write_whole(course.root / "upload.csv", upload)
    if roster.site == "Blackboard" and roster.table.separator == "\t":
        write_whole(course.root / "upload.xls", upload)
        course.warnings.append("The roster is separated by tabs, so give Blackboard upload.xls.")
    course.warnings.extend(import_warnings(roster))
