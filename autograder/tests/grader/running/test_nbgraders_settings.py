"""A course for each of nbgrader's settings gets from us what it gets from `nbgrader autograde`."""

import json
import os
import shutil

import pytest
from nbgrader.api import Gradebook

from plain import cell_scores, filled_in, lab, notebook_of, plain_course
from support import cell_named, code_cell, command, exported, graded_cell, nbgrader, regrade, write

pytestmark = pytest.mark.slow
PLUGIN = """
from nbgrader.plugins import BasePlugin

class ByTheHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""
ONE = {"q": ("x = 1", "assert x == 1")}


def released(course):
    command("release", "--course", course.root, "--assignment", "lab")
    return course


def hand_in(course, student, change=lambda cells: None, **answers):
    notebook = filled_in(course, **answers)
    change(notebook)
    write(course.submitted(student), json.dumps(notebook))


def graded_by_both(course):
    """Gives our output, and each student's total."""
    theirs = plain_course(shutil.copytree(course.root, course.root.with_name("theirs")), "lab")
    nbgrader(theirs, "autograde", "lab")
    output = regrade(course, "--assignment", "lab")
    assert cell_scores(course) == cell_scores(theirs)
    assert exported(course) == exported(theirs)
    return output, exported(course)


def test_files_that_are_the_students_own_or_ignored(tmp_path):
    config = "c.Autograde.exclude_overwriting = {'lab': ['own.py', 'parts/deep.py']}\n"
    config += "c.CourseDirectory.ignore = ['*.bak']"
    questions = {
        "own": ("import own", "assert own.X"),
        "deep": ("from parts import deep", "assert deep.X"),
        "given": ("import given", "assert given.X"),
        "ignored": ("import glob", "assert not glob.glob('*.bak')"),
    }
    names = ["own.py", "parts/deep.py", "given.py", "old.bak"]
    course = released(lab(tmp_path / "c", questions, dict.fromkeys(names, "X = 1"), config))
    for student, value in (("right", 1), ("wrong", 0)):
        hand_in(course, student)
        write(course.submitted(student).parent, dict.fromkeys(names, f"X = {value}"))
    assert graded_by_both(course)[1] == {"right": "8", "wrong": "4"}


def test_a_locked_header_and_a_graded_footer(tmp_path):
    config = (
        "c.IncludeHeaderFooter.header = 'top.ipynb'\nc.IncludeHeaderFooter.footer = 'end.ipynb'"
    )
    course = lab(tmp_path / "c", {"q": ("x = 1", "assert x == GOAL")}, config=config)
    header = graded_cell("goal", 0, "GOAL = 1", grade=False)
    del header["metadata"]["nbgrader"]["points"]
    write(course.root / "top.ipynb", notebook_of([header]))
    write(course.root / "end.ipynb", notebook_of([graded_cell("end", 1, "assert x")]))
    hand_in(released(course), "right")
    hand_in(course, "edits", lambda n: cell_named(n, "goal").update(source="GOAL = 7"), q="x = 7")
    assert graded_by_both(course)[1] == {"right": "3", "edits": "1"}
    command("gradescope", "--course", course.root, "--assignment", "lab")
    shutil.unpack_archive(course.output("gradescope.zip"), tmp_path / "source")
    shutil.copytree(course.submitted("edits").parent, tmp_path / "submission")
    command("run-on-gradescope", tmp_path)
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] == 1
    write(course.root / "end.ipynb", notebook_of([graded_cell("end", 1, "assert x < 2")]))
    assert "edits: 1 → 0" in regrade(course, "--assignment", "lab")


def test_notebooks_share_a_folder_and_one_has_no_graded_cell(tmp_path):
    first = notebook_of([{**code_cell("open('first', 'w').close()"), "id": "a"}])
    last = notebook_of([graded_cell("last", 1, "open('first'), open('second')")])
    questions = {"q": ("open('second', 'w').close()", "open('first')")}
    course = released(lab(tmp_path / "c", questions, {"intro.ipynb": first, "zed.ipynb": last}))
    shutil.copytree(course.students_copy.parent, course.submitted("right").parent)
    hand_in(course, "right")
    output, totals = graded_by_both(course)
    assert totals == {"right": "3"}
    assert "release" not in output + regrade(course, "--assignment", "lab")


def test_settings_in_json_a_timeout_and_tags(tmp_path):
    hidden = "assert x\n# FROM HERE\nassert x == 8 - 7\n# TO HERE"
    questions = {
        "q": ("x = 1", hidden),
        "noise": ("import sys", "print('harmless', file=sys.stderr)"),
        "slow": ("def f(): pass", "f()"),
    }
    course = lab(tmp_path / "c", questions)
    settings = {
        "ClearHiddenTests": {"begin_test_delimeter": "FROM HERE", "end_test_delimeter": "TO HERE"},
        "IgnorePattern": {"enabled": True, "pattern": "harmless"},
        "Execute": {"timeout": 3},
    }
    write(course.root / "nbgrader_config.json", json.dumps(settings))
    skipped = {**code_cell("x = 0", tags=["skip-execution"]), "id": "skipped"}
    hand_in(released(course), "right", lambda notebook: notebook["cells"].insert(1, skipped))
    hand_in(course, "wrong", q="x = 2", slow="import time\ndef f(): time.sleep(9)")
    assert graded_by_both(course)[1] == {"right": "6", "wrong": "2"}
    assert "8 - 7" not in course.feedback("wrong").read_text()


@pytest.mark.parametrize(
    ("config", "late"),
    [
        ("from hourly import ByTheHour\nc.AssignLatePenalties.plugin_class = ByTheHour", "1.5"),
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", "0"),
    ],
    ids=["a neighbour's plugin", "zero"],
)
def test_a_late_penalty_and_an_excluded_student(tmp_path, config, late):
    write(tmp_path / "c/hourly.py", PLUGIN)
    config += "\nc.CourseDirectory.student_id_exclude = 'staff'"
    course = released(lab(tmp_path / "c", ONE, config=config))
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        book.update_or_create_assignment("lab", duedate="2026-03-01 12:00:00 UTC")
    for student, time in (("early", "11:00"), ("late", "12:30"), ("staff", "11:00")):
        hand_in(course, student)
        write(course.submitted(student).with_name("timestamp.txt"), f"2026-03-01 {time}:00 UTC")
    assert graded_by_both(course)[1] == {"early": "2", "late": late}


def test_steps_of_the_courses_own_are_named(tmp_path):
    config = "c.Autograde.sanitize_preprocessors.append('nbgrader.preprocessors.LockCells')"
    hand_in(course := released(lab(tmp_path, ONE, config=config)), "a")
    assert "`nbgrader autograde`: LockCells" in regrade(course, "--assignment", "lab")


@pytest.mark.slow
@pytest.mark.parametrize("is_shared", [False, True])
def test_groupshared_covers_both_databases_and_all_that_a_run_writes(tmp_path, is_shared):
    config = f"c.CourseDirectory.groupshared = {is_shared}"
    course = lab(tmp_path, {"q": ("x = 1", "assert x == 1")}, config=config)
    write(course.submitted("a"), course.master.read_bytes())
    before, mask = set(tmp_path.rglob("*")), os.umask(0o022)
    try:
        regrade(course, "--assignment", "lab")
    finally:
        assert os.umask(mask) == 0o022
    written = set(tmp_path.rglob("*")) - before
    assert {course.gradebook, course.database} < written
    assert [path for path in written if bool(path.stat().st_mode & 0o020) != is_shared] == []
