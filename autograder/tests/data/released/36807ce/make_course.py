"""Makes course.tar.gz. Run it with release 36807ce's `autograder` and its tests on PYTHONPATH."""

import json
import tarfile
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

from support import (
    REFERENCE, answer, cell_named, command, course_in, edit_master, edited, graded_cell,
    notebook_with, regrade, set_in_settings, write,
)

COUNT = "def count_walls(board):\n    ### BEGIN SOLUTION\n    return int(np.sum(board == WALL))\n    ### END SOLUTION"
STUDENTS = "right late extended marked emptied walls slip several partner helper pdf missing".split()
ROSTER = "Last Name,First Name,Username,Holy Queens [Total Pts: 100 Score] |1\n" + "".join(
    f"{student.title()},Sample,{student},\n" for student in STUDENTS
)
ADJUSTMENTS = """student,group,due,add,score,reason
right,Red,,,,
partner,Red,,,,
extended,,2026-03-04 12:00,,,Was ill
walls,,,-2,,Named no source
pdf,,,,30,Marked from the PDF
"""


def change(notebook):
    by_hand = {"solution": True, "locked": False}
    why = graded_cell("why", 5, "", **by_hand)["metadata"]
    notebook["cells"] += [
        graded_cell("helper", 0, COUNT, grade=False, **by_hand),
        graded_cell("walls_counted", 3, '# Counts the walls\nassert count_walls(read_board(["#.#"])) == 2'),
        {"cell_type": "markdown", "id": "ask", "metadata": {}, "source": "Why does order help?"},
        {"cell_type": "markdown", "id": "why", "metadata": why, "source": "So."},
    ]


with tempfile.TemporaryDirectory() as folder:
    command("init", Path(folder, "course"))
    course = course_in(Path(folder, "course"))
    edit_master(course, change)
    command("release", "--course", course.root)
    set_in_settings(course, slip=16, grace_minutes=15)
    attempts = {
        ("right", "01"): answer("a05"),
        ("late", "03"): answer("a12"),
        ("extended", "03"): answer("a33"),
        ("marked", "01"): answer("a01"),
        ("emptied", "01"): answer("a01"),
        ("walls", "01"): answer("a07"),
        ("slip", "01"): edited(("0 <= row", "0 < row")),
        ("several", "01"): edited(("0 <= row", "0 < row"), ("] = FORBIDDEN\n                    row", "] == FORBIDDEN\n                    row")),
        ("helper", "01"): REFERENCE,
    }
    files = {"HW_pdf_attempt_2026-03-01-10-00-00_work.pdf": "%PDF"}
    for (student, day), code in attempts.items():
        notebook = notebook_with(code, course=course)
        cell_named(notebook, "helper")["source"] = COUNT.replace("WALL", "EMPTY") if student == "helper" else COUNT
        if student == "marked":
            cell_named(notebook, "why")["source"] = "Each set is met once."
        files[f"HW_{student}_attempt_2026-03-{day}-10-00-00_holy_queens.ipynb"] = json.dumps(notebook)
    write(course.root / "adjustments/week.csv", ADJUSTMENTS)
    command(
        *("grade", write(Path(folder, "download.zip"), files), "--course", course.root, "--jobs", 1),
        *("--roster", write(Path(folder, "roster.csv"), ROSTER)),
        *("--due", "2026-03-01 23:59 Europe/Paris", "--late-penalty", "10"),
    )
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        names = "holy_queens", "holy_queens"
        book.find_grade("search_six", *names, "marked").manual_score = 4
        book.find_grade("why", *names, "marked").manual_score = 4
        book.find_grade("search_never_gives_up", *names, "emptied").extra_credit = 1
        book.find_comment("answer", *names, "marked").manual_comment = "A good start"
        book.db.commit()
    print(regrade(course))
    with tarfile.open(Path(__file__).with_name("course.tar.gz"), "w:gz") as archive:
        archive.add(course.root, "course")
