"""A course that a release made opens whole, and keeps its grades."""

import pytest

from holy_queens.grader.files import files_in
from plain import plain_course
from support import command, exported, grade, grades, regrade, released_course, scores, write

pytestmark = pytest.mark.slow
NUMBERS = ["name", "status", "score", "max_score", "propagate", "search", "late_penalty"]


def numbers(course):
    return {student: [row[key] for key in NUMBERS] for student, row in grades(course).items()}


@pytest.mark.parametrize("released_again", [False, True])
def test_the_grades_stay(tmp_path, released_again):
    course = released_course(tmp_path)
    before, upload = numbers(course), (course.root / "upload.csv").read_bytes()
    columns = list(grades(course)["right"])
    for name in ("grades.csv", "upload.csv"):
        (course.root / name).unlink()
    if released_again:
        command("release", "--course", course.root)
    output = grade(course, course.root / "submitted")
    assert numbers(course) == before
    assert before["late"] == ["Sample Late", "graded", "44", "55", "25", "28", "11"]
    assert list(grades(course)["right"])[: len(columns)] == columns
    assert (course.root / "upload.csv").read_bytes() == upload
    assert "A good start" in course.feedback("marked").read_text()
    assert "moved" not in output
    assert "has changed" not in output


def test_the_second_releases_settings_adjustments_credit_and_marks_stay(tmp_path):
    course = released_course(tmp_path, "36807ce")
    before, settings = scores(course), course.settings_file.read_bytes()
    output = regrade(course)
    assert scores(course) == before | {"several": "45"}  # whose two slips cost all of propagate
    assert "Scores that moved\n  several" in output
    assert "Blank, and so scored 0: 8 hand-marked answers." in output
    assert "Needs a person" not in output
    assert course.settings_file.read_bytes() == settings
    assert exported(course) == {s: score for s, score in scores(course).items() if s != "missing"}
    assert "A good start" in course.feedback("marked").read_text()


def test_a_score_that_falls_when_it_is_marked_anew_is_flagged_until_a_person_decides(tmp_path):
    course = released_course(tmp_path, "36807ce")
    history = course.state("history.json")
    write(history, history.read_text().replace('"score": "49"', '"score": "52"'))
    for _ in range(2):
        assert "slip: marked anew, the score of an unchanged answer falls from 52 to 49" in regrade(
            course
        )
    write(course.root / "adjustments/mine.csv", "student,question,reason\nslip,propagate,Fair\n")
    assert "falls from" not in regrade(course)


@pytest.mark.parametrize("name", ["holy_queens", "rain"])
def test_the_third_releases_scores_marks_and_decisions_stay(tmp_path, name):
    course = released_course(tmp_path, "926d489")
    course = course if name == course.name else plain_course(course.root, name)
    before = scores(course)
    output = regrade(course, "--assignment", name)
    assert scores(course) == before
    assert "moved" not in output
    assert "has changed" not in output
    student, comment = ("sample_right", "Seen in") if name == "rain" else ("marked", "A good start")
    assert comment in course.feedback(student).read_text()


@pytest.mark.parametrize("release", ["9e4ba19", "926d489"])
def test_a_course_is_upgraded_once_and_a_dry_run_leaves_it_as_it_is(tmp_path, release):
    course = released_course(tmp_path, release)
    before = files_in(course.root)
    regrade(course, "--dry-run")
    assert files_in(course.root) == before
    command("gradescope", "--course", course.root)
    assert "own_cells" not in course.settings_file.read_text()
    write(course.format_file, '{"format": 99}')
    assert "newer holy-queens" in regrade(course, exit_code=1)
