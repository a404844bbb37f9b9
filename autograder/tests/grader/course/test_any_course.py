"""A course needs no puzzle, and a new term has all that the last one's instructor made."""

import json
import os

import pytest

from holy_queens.grader.roll.strays import strays_in
from plain import filled_in, lab, plain_course
from support import (
    cell_named,
    command,
    course_in,
    edit_master,
    nbgrader,
    scores,
    set_in_settings,
    write,
)

HIDDEN = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(31337)\n### END HIDDEN TESTS"
DOUBLE = {"double": ("def double(x):\n    return 2 * x", HIDDEN)}
RUBRIC = """
[[question]]
cells = ["lab/double_test"]
item = [{ id = 1, words = "Neat", points = 1 }]
"""
TABLES = """
[assignments.lab]
title = "Lab one"  # as on the site
[assignments.lab.lateness]
due = "2026-03-01 23:59 UTC"
percent_a_day = 10
extensions = { ada = "2026-03-05 23:59 UTC" }
"""


def add_lab(root, files=()):
    config = (root / "nbgrader_config.py").read_text()
    return lab(root, DOUBLE, files, config)


def names_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix() for path in paths}


def test_a_new_course_without_the_puzzle_has_nothing_of_it(tmp_path):
    said = command("init", tmp_path / "new", "--no-queens")
    assert names_in(tmp_path / "new") == {".gitignore", "course.toml", "nbgrader_config.py"}
    assert f"{tmp_path / 'new/source'}/NAME/" in said
    assert "Put a master there" in command("grade", "--course", tmp_path / "new", exit_code=1)


def test_joining_adds_the_lines_once_and_keeps_all_else(tmp_path):
    course = lab(tmp_path, DOUBLE, config="c.Execute.timeout = 7\n")
    write(course.settings_file, TABLES)
    assert "HideHiddenTests" in command("init", tmp_path, "--no-queens")
    config = (tmp_path / "nbgrader_config.py").read_text()
    assert config.startswith("c.Execute.timeout = 7\n") and "ExportPlugin" not in config
    assert "Added" not in command("init", tmp_path, "--no-queens")
    assert (tmp_path / "nbgrader_config.py").read_text() == config
    assert course.settings_file.read_text() == TABLES


@pytest.mark.slow
def test_nbgrader_then_gives_away_nothing_hidden_and_no_command_needs_a_name(tmp_path):
    command("init", root := tmp_path / "course", "--no-queens")
    course = add_lab(root, {"tests_only/key.txt": "31337", "data.txt": "1"})
    writes = "open('seen.txt', 'w').write('31337'); assert double(31337)"
    write(course.master, course.master.read_text().replace("assert double(31337)", writes))
    nbgrader(course, "generate_assignment", "lab")
    assert names_in(course.students_copy.parent) == {"lab.ipynb", "data.txt"}
    write(course.submitted("ada"), json.dumps(filled_in(course)))
    nbgrader(course, "autograde", "lab")
    assert course.autograded("ada").with_name("seen.txt").exists()
    nbgrader(course, "generate_feedback", "lab")
    returned = course.feedback("ada").parent
    assert names_in(returned) == {"lab.html", "data.txt"}
    assert "31337" not in course.feedback("ada").read_text()
    write(returned / "by_hand.txt", "Well done.")
    nbgrader(course, "generate_feedback", "lab", "--notebook", "lab", "--force")
    assert names_in(returned) == {"lab.html", "data.txt", "by_hand.txt"}

    assert "lab.ipynb" in command("release", "--course", root)
    assert "--assignment" not in command("grade", "--course", root, "--jobs", 1)
    assert scores(course) == {"ada": "2"}
    command("gradescope", "--course", root)
    assert course.output("gradescope.zip").exists()


def test_among_several_assignments_one_has_to_be_named(tmp_path):
    course = lab(tmp_path, DOUBLE)
    write(tmp_path / "source/slides/talk.ipynb", '{"cells": []}')
    assert course.default_assignment == "lab"  # the only one with a graded cell
    write(tmp_path / "source/lab2/lab.ipynb", course.master.read_bytes())
    said = command("release", "--course", tmp_path, exit_code=1)
    assert "--assignment: lab, lab2, slides" in said


def test_the_puzzle_can_join_later_and_the_settings_stay(tmp_path):
    lab(tmp_path, DOUBLE)
    write(tmp_path / "course.toml", f"[marking]\nslip = 10  # mild\n{TABLES}")
    command("init", tmp_path, "--no-queens")
    command("init", tmp_path, "--name", "hw5")
    course = course_in(tmp_path)
    assert (course.name, course.has_exercise, course.settings.marking.slip) == ("hw5", True, 10)
    assert course.settings.marking.credit_back
    assert course.choosing("lab").title == "Lab one"
    assert "# mild" in course.settings_file.read_text()


def test_what_is_typed_in_the_puzzles_place_is_named(tmp_path):
    course = lab(tmp_path, DOUBLE)
    write(tmp_path, {"course.toml": "[lateness]\npercent_a_day = 5", "adjustments/more.csv": "x"})
    [warning] = strays_in(course)
    assert "`lateness` at the top of course.toml, adjustments/more.csv" in warning
    assert "[assignments.lab]" in warning


@pytest.fixture
def last_term(tmp_path):
    """It has no puzzle, and was never handed out."""
    config = f"import mine\nc.CourseDirectory.root = {str(tmp_path / 'autumn')!r}\n"
    root = lab(tmp_path / "autumn", DOUBLE, {"tests_only/key.txt": "k", "run.sh": ""}, config).root
    files = {"course.toml": TABLES, "rubrics/lab.toml": RUBRIC, "limits.toml": "memory_mb = 500"}
    files |= {"mine.py": "", "data/big.csv": "1", "adjustments/lab/more.csv": "student,add"}
    write(root, files | {"source/slides/talk.ipynb": '{"cells": []}', "known/lab/web.py": "x = 1"})
    (root / "source/lab/run.sh").chmod(0o755)
    (root / "source/lab/data").symlink_to("../../data")
    (root / "source/lab/shared").symlink_to(write(tmp_path / "shared", {"a.txt": "a"}))
    return root


def test_a_new_term_has_every_master_with_its_files_settings_and_rubric(last_term, tmp_path):
    before = names_in(last_term)
    assert "lab, slides" in command("init", new := tmp_path / "spring", "--from", last_term)
    assert names_in(new) == before - {"adjustments/lab/more.csv"} | {".gitignore"}
    assert names_in(last_term) == before
    course = course_in(new).choosing("lab")
    lateness = course.settings.lateness
    assert (lateness.due, lateness.extensions, lateness.percent_a_day) == ("", {}, 10)
    assert course.title == "Lab one" and "# as on the site" in course.settings_file.read_text()
    assert course.rubric_file.read_text() == RUBRIC and course.limits.memory_mb == 500
    assert course.gradebook.parent == new
    assert os.access(new / "source/lab/run.sh", os.X_OK)
    assert (new / "source/lab/data").resolve() == new / "data"
    assert (new / "source/lab/shared").resolve() == tmp_path / "shared"


def test_a_new_term_overwrites_nothing(last_term, tmp_path):
    taken = lab(tmp_path / "taken", {"other": ("1", "1")})
    before = {path: path.read_bytes() for path in taken.root.rglob("*") if path.is_file()}
    assert "never overwrites" in command("init", taken.root, "--from", last_term, exit_code=1)
    assert before == {path: path.read_bytes() for path in taken.root.rglob("*") if path.is_file()}
    assert "never overwrites" in command("init", last_term, "--from", last_term, exit_code=1)
    assert "--name is for" in command(
        "init", tmp_path / "new", "--from", last_term, "--name", "hw5", exit_code=1
    )
    assert "no master" in command("init", tmp_path / "new", "--from", tmp_path / "no", exit_code=1)
    assert not (tmp_path / "new").exists()


def test_a_new_term_has_the_puzzle_beside_the_others_and_last_terms_answers(course, tmp_path):
    own = add_lab(course.root)
    command("release", "--course", course.root, "--assignment", "lab")
    answer = "def double(x):\n    return x + x"
    write(own.submitted("ada"), json.dumps(filled_in(own, double=answer)))
    command("init", new := tmp_path / "spring", "--from", course.root, "--name", "hw5")
    assert course_in(new).assignments == ["hw5", "lab"]
    assert course_in(new).students_copy.exists()
    assert (new / "known/lab/course/ada.py").read_text() == answer + "\n"
    assert not plain_course(new, "lab").students()


def test_a_new_term_can_leave_the_puzzle_and_its_tight_limits_behind(course, tmp_path):
    add_lab(course.root)
    write(course.root, {"limits.toml": "cpu_seconds = 5\nmemory_mb = 9000", "known/web.py": ""})
    command("init", new := tmp_path / "spring", "--from", course.root, "--no-queens")
    spring = course_in(new).choosing("lab")
    assert spring.assignments == ["lab"] and not (new / "known/web.py").exists()
    assert (spring.limits.cpu_seconds, spring.limits.memory_mb) == (30, 9000)
    command("init", new)  # which finds no trace of it


def test_a_link_carries_no_students_work_into_a_new_term(last_term, tmp_path):
    write(last_term / "submitted/ada/lab/notes.txt", "mine")
    (last_term / "source/lab/peers").symlink_to("../../submitted")
    assert "peers is left out" in command("init", new := tmp_path / "new", "--from", last_term)
    assert not (new / "submitted").exists() and not (new / "source/lab/peers").is_symlink()


def test_a_new_term_that_fails_leaves_nothing_behind(course, tmp_path):
    add_lab(course.root)
    (course.root / "source/lab/data").symlink_to(write(tmp_path / "data", {"a.txt": "a"}))
    edit_master(course, lambda notebook: cell_named(notebook, "answer").update(source="x = 1"))
    command("init", tmp_path / "new", "--from", course.root, exit_code=1)
    assert not (tmp_path / "new").exists()


def test_the_puzzle_under_another_name_than_its_settings_is_not_taken_for_an_ordinary_one(course):
    set_in_settings(course, name='"hw5"')
    assert "source/hw5/hw5.ipynb" in command("release", "--course", course.root, exit_code=1)


def test_a_new_term_reveals_no_answer(course, tmp_path):
    add_lab(course.root)
    course.change_settings({"reveal": True})
    course_in(course.root).choosing("lab").change_settings({"reveal": True})
    assert course_in(course.root).settings.reveal
    command("init", new := tmp_path / "spring", "--from", course.root)
    assert not course_in(new).settings.reveal
    assert not course_in(new).choosing("lab").settings.reveal


def test_a_new_term_has_its_own_header_though_the_old_one_had_a_full_path(last_term, tmp_path):
    write(header := last_term / "source/header.ipynb", '{"cells": []}')
    with (last_term / "nbgrader_config.py").open("a") as config:
        config.write(f"c.IncludeHeaderFooter.header = {str(header)!r}\n")
    command("init", new := tmp_path / "spring", "--from", last_term)
    assert course_in(new).rules.frames == {"header": new / "source/header.ipynb"}
    assert (new / "source/header.ipynb").exists()


def test_a_new_term_in_another_course_says_what_it_leaves_behind(last_term, tmp_path):
    taken = write(tmp_path / "taken", {"nbgrader_config.py": "c.Execute.timeout = 7\n"})
    assert "keeps its own nbgrader settings" in command("init", taken, "--from", last_term)
    assert course_in(taken).choosing("lab").limits.cpu_seconds == 7


def test_a_masters_folder_is_not_taken_for_a_course(tmp_path):
    folder = lab(tmp_path, DOUBLE).master.parent
    for words in (["release", "--course", folder], ["init", folder, "--no-queens"]):
        assert f"masters of the course {tmp_path}." in command(*words, exit_code=1)
    assert names_in(folder) == {"lab.ipynb"}


@pytest.mark.slow
def test_a_renamed_notebook_leaves_no_page_behind(tmp_path):
    course = lab(tmp_path, DOUBLE)
    command("release", "--course", tmp_path)
    write(course.submitted("ada"), json.dumps(filled_in(course)))
    command("grade", "--course", tmp_path, "--jobs", 1)
    pages = course.feedback("ada").parent
    course.master.rename(course.master.with_name("twice.ipynb"))
    command("grade", "--course", tmp_path, "--jobs", 1)
    assert [page.name for page in pages.glob("*.html")] == ["twice.html"]
