"""What a course held before we came stays as it is."""

import json
import shutil

import pytest
from nbgrader.api import Gradebook

from plain import filled_in, lab
from support import (
    ACTIVATED,
    REFERENCE,
    answer,
    command,
    course_in,
    edit_master,
    exported,
    grade,
    handed_in,
    nbgrader,
    regrade,
    scores,
    without_lesson,
    write,
)


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def configure(course, lines):
    write(path := course.root / "nbgrader_config.py", f"{path.read_text()}\n{lines}\n")


def test_files_that_we_did_not_write_are_kept(course, tmp_path):
    write(course.root, dict.fromkeys(["grades.csv", "upload.csv", "report.html"], "Mine"))
    assert "is now grades.kept.csv" in grade(course, write(tmp_path / "a.py", REFERENCE))
    assert "is now" not in regrade(course)
    write(course.root / "grades.csv", "Changed by hand")
    regrade(course)
    kept = {path.name: path.read_text() for path in course.root.glob("*.kept*")}
    assert kept == {
        **dict.fromkeys(["grades.kept.csv", "upload.kept.csv", "report.kept.html"], "Mine"),
        "grades.kept2.csv": "Changed by hand",
    }


def test_students_keep_the_ids_that_the_gradebook_has(course, tmp_path):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        book.add_student("aq", lms_user_id="71")
        book.add_student("bq")
        book.add_student("cq", email="C@example.edu")
        book.add_student("dq", lms_user_id="74")
    rows = ['"Q, A",71,,', '"Q, B",72,bq,', '"Q, C",73,c@example.edu,', '"Q, D",74,,']
    roster = write(tmp_path / "r.csv", "\n".join(["Student,ID,SIS Login ID,HW (1)", *rows]))
    files = {f"q{name}_7{i}_50{i}_x.py": REFERENCE for i, name in enumerate("abc", 1)}
    source = write(tmp_path / "d.zip", files)
    grade(course, source, "--roster", roster, "--column", "HW")
    grade(course, source)
    assert scores(course) == {"aq": "50", "bq": "50", "cq": "50", "dq": "missing"}
    assert exported(course).keys() == scores(course).keys()
    assert (course.root / "upload.csv").read_text().count(",50") == 3
    assert b"qa_71_501_feedback.ipynb" in (course.root / "feedback.zip").read_bytes()


@pytest.mark.slow
def test_init_leaves_global_settings_in_force(tmp_path, monkeypatch):
    settings = "c.CourseDirectory.release_directory = 'out'\n"
    settings += "c.LateSubmissionPlugin.penalty_method = 'zero'"
    write(tmp_path / "jupyter/nbgrader_config.py", settings)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    write(tmp_path / "course/source/ps1/notes.txt", "")
    command("init", tmp_path / "course")
    course = course_in(tmp_path / "course")
    assert (course.root / "out/holy_queens/holy_queens.ipynb").exists()
    assert "IgnorePattern" not in course.config
    output = grade(
        course, write(tmp_path / "a.py", REFERENCE), "--due", "2026-03-01", "--late-penalty", 5
    )
    assert "Both course.toml and nbgrader's settings have a late penalty" in output


def test_the_next_term_keeps_the_header_and_the_stub(course, tmp_path):
    cell = {"cell_type": "markdown", "metadata": {}, "source": "Sample College"}
    header = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    write(course.root / "source/header.ipynb", json.dumps(header))
    configure(course, "c.IncludeHeaderFooter.header = 'source/header.ipynb'")
    configure(course, "c.ClearSolutions.code_stub = {'python': 'raise NotImplementedError(7)'}")
    configure(course, f"c.CourseDirectory.db_url = 'sqlite:///{course.gradebook}'")
    command("init", tmp_path / "next", "--from", course.root)
    new = course_in(tmp_path / "next")
    assert "Sample College" in new.students_copy.read_text()
    assert "NotImplementedError(7)" in new.students_copy.read_text()
    assert new.gradebook == new.root / "gradebook.db"


def test_one_file_says_what_it_replaces_and_a_dry_run_changes_nothing(course, tmp_path):
    assert "a is a new student" in grade(course, write(tmp_path / "a.py", REFERENCE))
    before = everything_in(course.root)
    files = {"a.py": answer("a07"), "b.py": REFERENCE}
    for source in (write(tmp_path / "class", files), tmp_path / "class/a.py"):
        output = grade(course, source, "--dry-run", "--due", "2026-03-01")
        assert "a: 35 of 50" in output and "marks beyond a wall" in output
    assert everything_in(course.root) == before
    assert "replaces the work of a" in grade(course, tmp_path / "class/a.py")
    assert REFERENCE.encode() in everything_in(course.root / "originals").values()


def test_through_the_exchange_and_a_forced_autograde(course, tmp_path):
    (exchange := tmp_path / "exchange").mkdir()
    lines = f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}"
    configure(course, lines := f"{lines}\nc.CourseDirectory.course_id = 'ai'")
    edit_master(course, without_lesson)
    command("release", "--course", course.root)
    student = course_in(write(tmp_path / "home", {"nbgrader_config.py": lines}))
    with Gradebook(f"sqlite:///{course.gradebook}", "ai"):
        nbgrader(course, "release_assignment", "holy_queens")
    shutil.copytree(exchange / "ai/outbound/holy_queens", student.root / "holy_queens")
    write(student.root / "holy_queens/holy_queens.ipynb", handed_in(answer("a07"), course=course))
    nbgrader(student, "submit", "holy_queens")
    nbgrader(course, "collect", "holy_queens")
    [name] = course.students()
    write(course.root / "adjustments/a.csv", f"student,add\n{name},1\n")
    regrade(course)
    nbgrader(course, "release_feedback", "holy_queens")
    nbgrader(student, "fetch_feedback", "holy_queens")
    [page] = student.root.glob("holy_queens/feedback/*/holy_queens.html")
    assert "marks beyond a wall" in page.read_text()

    nbgrader(course, "autograde", "holy_queens", "--force")
    assert exported(course) == {name: "3"}  # the cells alone
    regrade(course)
    assert exported(course) == scores(course) == {name: "36"}


@pytest.mark.slow
@pytest.mark.parametrize("joined", [False, True])
def test_an_nbgrader_without_our_package_serves_the_other_assignments(
    tmp_path, monkeypatch, joined
):
    if joined:
        write(tmp_path / "c/nbgrader_config.py", "")
    command("init", tmp_path / "c")
    config = (tmp_path / "c/nbgrader_config.py").read_text()
    test = "assert x\n### BEGIN HIDDEN TESTS\nassert x == 8 - 7\n### END HIDDEN TESTS"
    other = lab(tmp_path / "c", {"q": ("x = 1", test)}, config=config)
    blocked = "import sys; sys.modules['rfc3987_syntax'] = sys.modules['holy_queens'] = None"
    write(tmp_path / "startup/sitecustomize.py", blocked)
    monkeypatch.setitem(ACTIVATED, "PYTHONPATH", str(tmp_path / "startup"))
    nbgrader(other, "generate_assignment", "lab")
    grade(
        other,
        write(tmp_path / "a.ipynb", json.dumps(filled_in(other, q="x = 2"))),
        "--assignment",
        "lab",
    )
    nbgrader(other, "generate_feedback", "lab", "--force")
    assert "HIDDEN" not in (page := other.feedback("a").read_text()) and "assert" in page
    with pytest.raises(AssertionError, match="Make this handout with `holy-queens release`"):
        nbgrader(other, "generate_assignment", "holy_queens", "--force")
