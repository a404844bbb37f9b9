"""Adjustments mean what was typed, or say why not."""

import pytest

from support import REFERENCE, answer, grade, grades, regrade, scores, write

LATE = ("--due", "2026-03-01 17:00", "--late-penalty", "10")


def attempt(student, day, code=REFERENCE):
    return {f"HW_{student}_attempt_2026-03-0{day}-10-00-00_x.py": code}


@pytest.fixture
def adjusted(course, tmp_path):
    grade(
        course, write(tmp_path / "d.zip", attempt("a", 3) | attempt("b", 1, answer("a07"))), *LATE
    )

    def adjust(text, name="mine.csv"):
        write(course.root / "adjustments" / name, text)
        return regrade(course)

    return adjust


@pytest.mark.parametrize(
    ("text", "a", "b", "words"),
    [
        ("student,group\na,1-12\nb,11-2", "40", "35", ""),
        ("student,group\na,Team 1\nb,team1", "40", "40", ""),
        ("student,group,score,add\na,g,30,\nb,g,,2", "30", "32", ""),
        ("student,handed_in\na,2026-03-01", "50", "35", ""),
        ("student,handed_in\na,2 March 2026", "45", "35", ""),
        ("student,group,handed_in\na,g,\nb,g,2026-03-01 12:00", "50", "50", ""),
        ("student,group,handed_in\na,g,2026-03-02\nb,g,2026-03-01", "45", "45", "several `handed"),
        ("student,add,Add\na,1,2", "41", "35", "`add` more than once"),
        ("student,score\na,500", "500", "35", "gives 500, above the full 50"),
    ],
)
def test_a_row(course, adjusted, text, a, b, words):
    assert words in adjusted(text)
    assert scores(course) == {"a": a, "b": b}


def test_a_subfolder_is_pointed_out(adjusted):
    assert "these count for none: adjustments/old/" in adjusted("student,add\na,1", "old/mine.csv")


def test_a_time_holds_for_its_own_attempt(course, adjusted, tmp_path):
    adjusted("student,handed_in\na,2026-03-01 12:00")
    grade(course, write(tmp_path / "again.zip", attempt("a", 6, REFERENCE + "\n# again")))
    regrade(course)
    assert scores(course)["a"] == "25"
    assert "written for an earlier attempt" in grades(course)["a"]["note"]
    assert "earlier attempt" not in adjusted("student,handed_in,reason\na,2026-03-01 12:00,Ill")
    assert scores(course)["a"] == "50"
