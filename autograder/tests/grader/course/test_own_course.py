"""The instructor's own course, name, questions and next term."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys

import pytest

from support import (
    ACTIVATED,
    REFERENCE,
    REPOSITORY,
    STUB,
    answer,
    cell_named,
    command,
    course_in,
    edit_master,
    exported,
    grade,
    graded_cell,
    grades,
    handed_in,
    nbgrader,
    released_course,
    scores,
    set_in_settings,
    without_lesson,
    write,
)

pytestmark = pytest.mark.slow


def test_joining_a_course_under_another_name(tmp_path):
    quickstart = [sys.executable, "-m", "nbgrader", "quickstart", "cs101"]
    subprocess.run(quickstart, cwd=tmp_path, env=ACTIVATED, check=True, capture_output=True)
    nbgrader(course_in(tmp_path / "cs101"), "generate_assignment", "ps1")

    def theirs():
        with sqlite3.connect(tmp_path / "cs101/gradebook.db") as db:
            rows = {line for line in db.iterdump() if line.startswith("INSERT")}
        return rows | {(path, path.read_bytes()) for path in tmp_path.glob("cs101/*/ps1/*")}

    before = theirs()
    output = command("init", tmp_path / "cs101", "--name", "hw5")
    course = course_in(tmp_path / "cs101")
    assert "Added to nbgrader_config.py" in output
    assert course.students_copy == tmp_path / "cs101/release/hw5/hw5.ipynb"
    set_in_settings(course, title='"Walls & Queens"')
    write(course.submitted("hacker"), handed_in(course=course))
    write(course.root / "submitted/bitdiddle/ps1/problem1.ipynb", "{}")
    roster = write(tmp_path / "r.csv", "Username,Walls & Queens |1,Holy Queens |2\nhacker,,\n")
    output = grade(course, course.root / "submitted", "--roster", roster)
    assert "Unclaimed" not in output and "have changed" not in output
    assert (course.root / "upload.csv").read_text().endswith("hacker,50,\n")
    assert "<h1>Walls &amp; Queens" in (course.root / "feedback/hacker/hw5/hw5.html").read_text()
    assert before <= theirs()
    nbgrader(course, "generate_assignment", "ps1", "--force")


def test_a_master_that_is_copied_in_by_hand_is_refused(course):
    write(course.root / "nbgrader_config.py", "")
    assert "lacks the lines" in command("release", "--course", course.root, exit_code=1)


def test_a_new_term_keeps_the_master_and_nothing_of_the_class(tmp_path):
    old = released_course(tmp_path)
    grade(old, old.root / "submitted")
    command("init", tmp_path / "spring", "--from", old.root)
    new = course_in(tmp_path / "spring")
    assert new.master.read_bytes() == old.master.read_bytes()
    assert (new.settings.lateness.due, new.settings.lateness.percent_a_day) == ("", 10)
    assert not new.settings.lateness.extensions
    grade(new, write(tmp_path / "fresh.py", answer("a12")))
    assert scores(new) == {"fresh": "55"}
    assert not (new.root / "upload.csv").exists()
    assert "fresh,known/course/late.py,1.000" in (new.root / "similarity.csv").read_text()


@pytest.mark.parametrize(
    ("cell", "source", "exit_code", "words"),
    [
        (
            "answer",
            REFERENCE.replace("HolyQueens", "Queens"),
            1,
            "has to define `class HolyQueens`",
        ),
        ("search_six", "from holy_queens import hidden", 1, "would not run alone"),
        (
            "search_six",
            "import time\nassert time.process_time()",
            0,
            "has no title.*\n.*reads a clock",
        ),
    ],
    ids=["renamed", "visible import", "clock"],
)
def test_release_says_what_grade_could_not_do(course, cell, source, exit_code, words):
    edit_master(course, lambda notebook: cell_named(notebook, cell).update(source=source))
    assert re.search(words, command("release", "--course", course.root, exit_code=exit_code))


def test_the_manuals_recipes(course, tmp_path):
    manual = (REPOSITORY.root / "docs/own-questions.md").read_text()
    method, check, prompt, efficiency = re.findall(r"(?s)```\w+\n(.*?)```", manual)
    by_hand = {"solution": True, "locked": False}
    cells = [
        graded_cell("helper", 0, method, grade=False, **by_hand),
        graded_cell("walls_counted", 3, check),
        {"cell_type": "markdown", "id": "ask", "metadata": {}, "source": prompt},
        {
            "cell_type": "markdown",
            "id": "why",
            "metadata": graded_cell("why", 5, "", **by_hand)["metadata"],
            "source": "So.",
        },
        graded_cell("speed_six", 4, efficiency),
    ]
    edit_master(course, without_lesson)
    edit_master(course, lambda notebook: notebook["cells"].extend(cells))
    command("release", "--course", course.root)
    for student, code, helper in (
        ("quick", REFERENCE, method),
        ("slow", answer("a38"), method.replace("WALL", "EMPTY")),
        ("empty", STUB.replace("raise NotImplementedError()", "pass"), ""),
    ):
        notebook = json.loads(handed_in(code, course=course))
        cell_named(notebook, "helper")["source"] = helper
        write(course.submitted(student), json.dumps(notebook))
    theirs = course_in(shutil.copytree(course.root, tmp_path / "theirs"))
    grade(course, course.root / "submitted")
    nbgrader(theirs, "autograde", course.name)
    assert exported(theirs) == scores(course) == {"quick": "57", "slow": "50", "empty": "0"}
    assert list(grades(course)["quick"].items())[-3:] == [
        ("walls", "3"),
        ("why", "0"),
        ("speed", "4"),
    ]
    page = course.feedback("slow").read_text()
    assert "It compared 1 and 2." in page
    assert '<span class="nf">count_walls' in page
