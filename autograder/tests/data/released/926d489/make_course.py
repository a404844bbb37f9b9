"""Makes course.tar.gz. Run it with release 926d489's `autograder` and its tests on PYTHONPATH."""

import json
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

from support import (
    DATA, REFERENCE, REPOSITORY, answer, cell_named, command, course_in, edit_master, edited,
    graded_cell, notebook_with, regrade, write,
)

MANUAL = (REPOSITORY.root / "docs/own-questions.md").read_text()
COUNT, COUNTED, PROMPT, EFFICIENCY = re.findall(r"(?s)```\w+\n(.*?)```", MANUAL)
STUDENTS = "right slow late marked walls slip helper pdf missing".split()
ROSTER = "Last Name,First Name,Username,Holy Queens [Total Pts: 100 Score] |1\n" + "".join(
    f"{student.title()},Sample,{student},\n" for student in STUDENTS
)
# As review.html saves them.
HEADINGS = '\ufeff"student","question","score","reason"\r\n'
REVIEW = HEADINGS + '"walls","propagate","12","Close, but for the walls"\r\n'
REVIEW += '"slip","propagate","","I have looked, and the score stands."\r\n'
RAIN_REVIEW = HEADINGS + '"sample_own_units","chart","1","The axes have no names"\r\n'


def change(notebook):
    by_hand = {"solution": True, "locked": False}
    why = graded_cell("why", 5, "", **by_hand)["metadata"]
    notebook["cells"] += [
        graded_cell("helper", 0, COUNT, grade=False, **by_hand),
        graded_cell("walls_counted", 3, COUNTED),
        {"cell_type": "markdown", "id": "ask", "metadata": {}, "source": PROMPT},
        {"cell_type": "markdown", "id": "why", "metadata": why, "source": "So."},
        graded_cell("speed_six", 4, EFFICIENCY),
    ]


with tempfile.TemporaryDirectory() as folder:
    command("init", Path(folder, "course"))
    course = course_in(Path(folder, "course"))
    edit_master(course, change)
    command("release", "--course", course.root)
    attempts = {
        ("right", "01"): REFERENCE,
        ("slow", "01"): answer("a38"),
        ("late", "03"): answer("a12"),
        ("marked", "01"): answer("a01"),
        ("walls", "01"): answer("a07"),
        ("slip", "01"): edited(("0 <= row", "0 < row")),
        ("helper", "01"): REFERENCE,
    }
    files = {"HW_pdf_attempt_2026-03-01-10-00-00_work.pdf": "%PDF"}
    for (student, day), code in attempts.items():
        notebook = notebook_with(code, course=course)
        cell_named(notebook, "helper")["source"] = COUNT.replace("WALL", "EMPTY") if student == "helper" else COUNT
        if student in ("marked", "right"):
            cell_named(notebook, "why")["source"] = "Each set is met once."
        files[f"HW_{student}_attempt_2026-03-{day}-10-00-00_holy_queens.ipynb"] = json.dumps(notebook)
    command(
        *("grade", write(Path(folder, "download.zip"), files), "--course", course.root, "--jobs", 1),
        *("--roster", write(Path(folder, "roster.csv"), ROSTER)),
        *("--due", "2026-03-01 23:59 Europe/Paris", "--late-penalty", "10"),
    )
    shutil.copytree(DATA / "plain_course/source/rain", course.root / "source/rain")
    command("grade", DATA / "plain_course/submitted", "--course", course.root, "--assignment", "rain")
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        names = "holy_queens", "holy_queens"
        book.find_grade("search_six", *names, "marked").manual_score = 4
        book.find_grade("why", *names, "marked").manual_score = 4
        book.find_comment("answer", *names, "marked").manual_comment = "A good start"
        for notebook in book.find_submission("rain", "sample_right").notebooks:
            for grade in notebook.grades:
                if grade.auto_score is None:
                    grade.manual_score = 0.5
            notebook.comments[-1].manual_comment = f"Seen in {notebook.name}"
        book.db.commit()
    write(course.root / "adjustments/review.csv", REVIEW)
    write(course.root / "adjustments/rain/review.csv", RAIN_REVIEW)
    print(regrade(course), regrade(course, "--assignment", "rain"))
    with tarfile.open(Path(__file__).with_name("course.tar.gz"), "w:gz") as archive:
        archive.add(course.root, "course")
