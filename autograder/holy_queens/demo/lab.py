"""An ordinary nbgrader assignment, and the sample class's work on it as Canvas would give it."""

import io
import json
import zipfile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import tomlkit

from holy_queens.grader.commands.grade import Options, grade
from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import write_whole
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.package import BUNDLED
from holy_queens.grader.releasing.handout import release
from holy_queens.grader.report.sheets import as_csv

LAB = "lab1"
SAMPLES = BUNDLED / LAB
FIRST_ID = 4001


def grade_the_lab(course: Course, options: Options) -> None:
    """Makes only what is missing, so that a second demo keeps any edit of the master."""
    course, downloads = course.choosing(LAB), course.root / "downloads"
    master = course.folder("source") / LAB / f"{LAB}.ipynb"
    if not master.exists():
        write_whole(master, (SAMPLES / master.name).read_bytes())
    download, roster = downloads / "submissions.zip", downloads / "gradebook.csv"
    if not (download.exists() and roster.exists()):
        with opened(course) as ready:
            release(ready, with_checks=False)
        answers = tomlkit.loads((SAMPLES / "class.toml").read_text(encoding="utf-8")).unwrap()
        write_whole(download, canvas_download(course.students_copy, answers))
        write_whole(roster, canvas_gradebook(list(answers["students"])))
    grade(course, download, options._replace(roster=roster))


def canvas_download(handout: Path, answers: dict[str, Any]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number, chosen in enumerate(answers["students"].values()):
            notebook = json.loads(handout.read_bytes())
            for cell in notebook["cells"]:
                if (question := cell["id"]) in chosen:
                    cell["source"] = answers[question][chosen[question]]
            if chosen:
                name = f"sample{ascii_lowercase[number]}_{FIRST_ID + number}_{88000 + number}"
                archive.writestr(f"{name}_{handout.name}", json.dumps(notebook))
    return content.getvalue()


def canvas_gradebook(logins: list[str]) -> str:
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{LAB} (991)"],
        ["Points Possible", "", "", "", "", "10"],
    ]
    for number, login in enumerate(logins):
        name = f"Sample, {ascii_lowercase[number].upper()}"
        rows.append([name, str(FIRST_ID + number), "", login, "1", ""])
    return as_csv(rows)
