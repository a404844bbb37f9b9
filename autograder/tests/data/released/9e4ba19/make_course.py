"""Makes course.tar.gz. Run it with release 9e4ba19's `autograder` and its tests on PYTHONPATH."""

import shutil
import tarfile
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

from holy_queens.course.folder import Course
from support import REFERENCE, answer, cell_named, command, edit_master, graded_cell, handed_in, write

ROSTER = """Last Name,First Name,Username,Holy Queens [Total Pts: 100 Score] |1
Right,Sample,right,
Late,Sample,late,
Extended,Sample,extended,
Marked,Sample,marked,
Walls,Sample,walls,
Capped,Sample,capped,
Colon,Sample,colon,
Unreadable,Sample,unreadable,
Missing,Sample,missing,
"""


def change(notebook):
    cell_named(notebook, "search_six")["metadata"]["nbgrader"]["points"] = 8
    notebook["cells"].append(graded_cell("counts", 2, "assert HolyQueens(np.eye(1)).num_queens == 1"))


with tempfile.TemporaryDirectory() as folder:
    course = Course(Path(folder, "course"))
    command("init", course.root)
    edit_master(course, change)
    command("release", "--course", course.root)
    attempts = {
        ("right", "01"): answer("a05"),
        ("late", "03"): answer("a12"),
        ("extended", "03"): answer("a33"),
        ("marked", "01"): answer("a01"),
        ("walls", "01"): answer("a07"),
        ("capped", "01"): answer("a18"),
        ("colon", "01"): REFERENCE.replace("is not None:", "is not None"),
    }
    files = {
        f"HW_{student}_attempt_2026-03-{day}-10-00-00_holy_queens.ipynb": handed_in(code, course=course)
        for (student, day), code in attempts.items()
    }
    files["HW_unreadable_attempt_2026-03-01-10-00-00_work.pdf"] = "%PDF"
    command(
        *("grade", write(Path(folder, "download.zip"), files), "--course", course.root),
        *("--roster", write(Path(folder, "roster.csv"), ROSTER)),
        *("--due", "2026-03-01 23:59 Europe/Paris", "--late-penalty", "10"),
        *("--extend", "extended=2026-03-04 12:00 Europe/Paris"),
    )
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        book.find_grade("search_six", "holy_queens", "holy_queens", "marked").manual_score = 4
        book.find_grade("propagate_1", "holy_queens", "holy_queens", "walls").extra_credit = 1
        book.find_comment("answer", "holy_queens", "holy_queens", "marked").manual_comment = "A good start"
        book.db.commit()
    command("grade", course.root / "submitted", "--course", course.root)
    with tarfile.open(Path(__file__).with_name("course.tar.gz"), "w:gz") as archive:
        archive.add(course.root, "course")
