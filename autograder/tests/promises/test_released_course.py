"""A course that a release made opens whole, and keeps its grades."""

import pytest

from support import command, exported, grade, grades, regrade, released_course, scores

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
    kept = [course.settings_file, course.root / "upload.csv", course.root / "grades.csv"]
    before = [path.read_bytes() for path in kept]
    output = regrade(course)
    assert [path.read_bytes() for path in kept] == before
    assert exported(course) == {s: score for s, score in scores(course).items() if s != "missing"}
    assert "A good start" in course.feedback("marked").read_text()
    assert "moved" not in output
