"""Other assignments, and cells of the instructor's own, in a course with Holy Queens."""

import csv
import json
import shutil
import sqlite3

import pytest

from browsing import expect, jupyter_lab
from plain import cell_scores, filled_in, lab, plain_course
from support import (
    DATA,
    REFERENCE,
    STUB,
    answer,
    bare,
    cell_named,
    command,
    course_in,
    edit_master,
    exported,
    grade,
    graded_cell,
    grades,
    nbgrader,
    notebook_with,
    regrade,
    scores,
    without_lesson,
    write,
)

RAIN = DATA / "plain_course"
FITS = "\n\n    def fits(self):\n        return self.search(2) is not None\n"


def cells_in(path):
    return json.loads(path.read_bytes())["cells"]


def test_three_assignments_in_any_order(course, tmp_path):
    shutil.copytree(RAIN / "source/rain", course.root / "source/rain")
    config = (course.root / "nbgrader_config.py").read_text()
    ps, rain = (
        lab(course.root, {"q": ("x = 1", "assert x == 1")}, config=config),
        plain_course(course.root, "rain"),
    )
    assert "holy_queens, lab, rain" in regrade(course, "--assignment", "lob", exit_code=1)
    assert "--assignment NAME" in command("init", course.root, "--name", "hw9", exit_code=1)
    grade(rain, RAIN / "submitted", "--assignment", "rain")
    grade(course, write(tmp_path / "sample_right.py", answer("a07")))
    command("release", "--course", course.root, "--assignment", "lab")
    work = {"HW_sample_attempt_2026-03-02-10-00-00_x.ipynb": json.dumps(filled_in(ps))}
    grade(
        ps,
        write(tmp_path / "d.zip", work),
        "--assignment",
        "lab",
        "--due",
        "2026-03-01",
        "--late-penalty",
        50,
    )
    write(course.root / "adjustments/rain/a.csv", "student,question,score\nsample_right,chart,1")
    regrade(course, "--assignment", "rain")
    assert "Take note" not in regrade(course)

    nbgrader(course, "export")
    with (course.root / "nbgrader_export.csv").open() as file:
        theirs = {
            (r["assignment"], r["student_id"]): float(r["score"]) for r in csv.DictReader(file)
        }
    ours = {(c.name, s): float(score) for c in (course, ps, rain) for s, score in scores(c).items()}
    assert ours == {key: theirs[key] for key in ours}
    assert (ours["holy_queens", "sample_right"], ours["rain", "sample_right"]) == (35, 9)
    assert ours["lab", "sample"] == 1
    assert "model.png" not in rain.students_copy.read_text()


@pytest.mark.afresh  # so that pictures are drawn
def test_the_rain_cells_in_our_master_and_a_second_notebook(course, tmp_path, page):
    shutil.copytree(RAIN / "source/rain", course.master.parent, dirs_exist_ok=True)
    added = cells_in(first := course.master.with_name("part1.ipynb"))
    first.unlink()
    edit_master(course, lambda notebook: notebook["cells"].extend(added))
    command("release", "--course", course.root)
    assert "model.png" not in course.students_copy.read_text()
    shutil.copytree(RAIN / "submitted", tmp_path / "class")
    for path in tmp_path.glob("class/*/rain/part1.ipynb"):
        notebook = notebook_with()
        write(path, json.dumps(notebook | {"cells": notebook["cells"] + cells_in(path)}))
    grade(course, tmp_path / "class")
    assert scores(course) == {
        "sample_one_part": "55",
        "sample_own_units": "58",
        "sample_right": "58",
    }
    assert course.submitted("sample_right").with_name("inch.txt").exists()

    page.goto(course.feedback("sample_right").as_uri())
    expect(page.locator(".written img")).to_have_count(2)
    with jupyter_lab(course.root) as address:
        page.goto(address("lab"))  # which logs in
        listed = page.request.get(
            address("formgrader/api/submitted_notebooks/holy_queens/holy_queens")
        )
        [number] = [entry["id"] for entry in listed.json() if entry["student"] == "sample_right"]
        page.goto(address(f"formgrader/submissions/{number}/"))
        pictures = page.locator("#notebook-container img[src^='data:']")
        expect(pictures).to_have_count(11 + 2)  # the lesson's, and the student's


@pytest.mark.parametrize(
    ("code", "own", "propagate"),
    [
        (answer("a07") + FITS, "4", "10"),
        (STUB + FITS, "0", "0"),
        (REFERENCE + FITS.replace("):", ")"), "3.2", "25"),
    ],
    ids=["walls ignored", "not started", "syntax error"],
)
def test_a_question_of_ones_own_is_charged_only_for_its_own_mistakes(
    course, tmp_path, code, own, propagate
):
    def add(notebook):
        without_lesson(notebook)
        cell_named(notebook, "answer")["source"] = REFERENCE + FITS
        test = "assert HolyQueens(read_board(['.#.'])).fits()"
        notebook["cells"].append(graded_cell("fits_two", 4, test))

    edit_master(course, add)
    grade(course, write(tmp_path / "a.ipynb", bare(code)))
    assert (grades(course)["a"]["fits"], grades(course)["a"]["propagate"]) == (own, propagate)


@pytest.mark.slow
def test_gradescope_for_a_plain_assignment(tmp_path):
    course = plain_course(shutil.copytree(RAIN, tmp_path / "course"), "rain")
    for name in ("release", "gradescope"):
        command(name, "--course", course.root, "--assignment", "rain")
    shutil.unpack_archive(course.output("gradescope.zip"), tmp_path / "source")
    shutil.copytree(RAIN / "submitted/sample_one_part/rain", tmp_path / "submission")
    command("run-on-gradescope", tmp_path)
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] == 5


@pytest.mark.slow
def test_a_dry_run_and_a_later_init_in_a_course_that_only_nbgrader_has_touched(tmp_path):
    course = plain_course(shutil.copytree(RAIN, tmp_path / "course"), "rain")
    before = sorted(course.root.rglob("*"))
    assert "Mean 7.0" in regrade(course, "--assignment", "rain", "--dry-run")
    assert sorted(course.root.rglob("*")) == before
    regrade(course, "--assignment", "rain", "--due", "2026-03-01")
    command("init", course.root)
    assert course_in(course.root).settings.marking.credit_back
    assert "Due 2026-03-01" in regrade(course, "--assignment", "rain")


@pytest.mark.slow
def test_canvas_files_named_as_attempts_and_a_notebook_that_leaves_the_master(tmp_path):
    course = plain_course(shutil.copytree(RAIN, tmp_path / "course"), "rain")
    shutil.rmtree(course.folder("submitted"))
    files = {
        f"sample_41_50{i}_{path.name.replace('part', 'part-')}": path.read_bytes()
        for i, path in enumerate(sorted(RAIN.glob("submitted/sample_right/rain/*")))
    }
    grade(course, write(tmp_path / "d.zip", files), "--assignment", "rain")
    assert scores(course) == {"41": "8"}

    with sqlite3.connect(course.gradebook) as db:
        db.execute("UPDATE grade SET manual_score = 0.5 WHERE auto_score IS NULL")
    regrade(course, "--assignment", "rain")
    marked, both = scores(course), cell_scores(course)
    away = shutil.move(course.master, tmp_path)
    regrade(course, "--assignment", "rain")
    assert {notebook for _, notebook, _ in cell_scores(course)} == {"part2"}
    assert "no longer counts" in grades(course)["41"]["note"]
    assert exported(course) == scores(course) != marked

    shutil.move(away, course.master.with_name("part1.ipynb"))
    regrade(course, "--assignment", "rain")
    assert (scores(course), cell_scores(course)) == (marked, both)
