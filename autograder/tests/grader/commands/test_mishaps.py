"""No file stops the batch, and no mishap changes a grade unsaid."""

import errno
import os
import shutil
import struct
from pathlib import Path

import pytest

from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.intake import choose, entries
from holy_queens.grader.judge.assess import Assessor
from holy_queens.grader.notebook import bounds
from holy_queens.grader.sites.roster import read_roster
from support import (
    REFERENCE,
    cell_named,
    command,
    course_in,
    edit_master,
    flags_of,
    grade,
    grades,
    handed_in,
    released_course,
    scores,
    starting,
    total,
    write,
    zipped,
)

pytestmark = pytest.mark.slow
LATE = {"HW_a_attempt_2026-03-03-10-00-00_x.py": REFERENCE}
DUE = ["--due", "2026-03-01 23:59 UTC", "--late-penalty", "10"]


def copy_visible(course, folder):
    return course_in(shutil.copytree(course.root, folder, ignore=shutil.ignore_patterns(".*")))


def test_a_copy_without_hidden_files_keeps_its_deadline_and_says_what_it_lost(course, tmp_path):
    grade(course, write(tmp_path / "d.zip", LATE), *DUE)
    copy = copy_visible(course, tmp_path / "copy")
    assert ".holy-queens is missing" in grade(copy, copy.root / "submitted")
    assert scores(copy) == scores(course) == {"a": "40"}


def test_such_a_copy_of_a_released_course_is_refused(tmp_path):
    copy = copy_visible(released_course(tmp_path), tmp_path / "copy")
    assert "lost its deadline" in grade(copy, copy.root / "submitted", exit_code=1)
    assert scores(copy)["late"] == "44"


def test_manual_marks_outlive_a_deleted_gradebook(tmp_path):
    course = released_course(tmp_path)
    before = scores(course)
    course.gradebook.unlink()
    assert "restored" in grade(course, course.root / "submitted")
    assert scores(course) == before
    assert "A good start" in course.feedback("marked").read_text()


@pytest.mark.afresh
def test_an_unfinished_regrade_leaves_no_old_grade_looking_current(course, tmp_path, monkeypatch):
    grade(course, sample := write(tmp_path / "a.py", REFERENCE))
    edit_master(
        course, lambda nb: cell_named(nb, "search_six")["metadata"]["nbgrader"].update(points=9)
    )

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Assessor, "assess", interrupt)
        grade(course, sample, exit_code=130)
    assert not (course.root / "grades.csv").exists()
    assert (course.root / "outdated-grades/grades.csv").exists()
    grade(course, sample)
    assert scores(course) == {"a": "54"}
    assert not (course.root / "outdated-grades").exists()


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1, "content": [[7]]}'])
@pytest.mark.afresh
def test_damaged_state_is_rebuilt(course, tmp_path, content):
    grade(course, write(tmp_path / "d.zip", LATE), *DUE)
    for path in course.state("").rglob("*.json"):
        path.write_text(content)
    assert "was damaged, and is rebuilt" in grade(course, course.root / "submitted")
    assert scores(course) == {"a": "40"}


def test_a_full_disk_gets_a_sentence_and_leaves_no_draft(course, tmp_path, monkeypatch):
    def fill_up(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sample = write(tmp_path / "a.py", REFERENCE)
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "The disk is full" in grade(course, sample, exit_code=1)
    assert not list(course.root.rglob("*.draft"))


@pytest.mark.afresh
def test_a_killed_fork_server_is_started_again(course, tmp_path, monkeypatch):
    run, killed = Assessor.assess, []

    def kill_once(assessor, *arguments):
        if not killed:
            killed.append(assessor.launcher.server.kill())
        return run(assessor, *arguments)

    monkeypatch.setattr(Assessor, "assess", kill_once)
    grade(course, write(tmp_path / "class", {"a.py": REFERENCE, "b.py": REFERENCE}))
    assert (scores(course), len(killed)) == ({"a": "50", "b": "50"}, 1)


def test_a_bad_file_costs_only_its_own_student(course, tmp_path, monkeypatch):
    monkeypatch.setattr(choose, "SUBMISSION", entries.Bounds(2000, 2 * entries.MB))
    damaged = bytearray(zipped({"x.py": REFERENCE}))
    struct.pack_into("<I", damaged, damaged.rindex(b"PK\5\6") + 16, 2**32 - 2)
    files = {
        "blank": {"x.ipynb": handed_in(after=["for x in" + "\n" * 400_000])},
        "returns": {"x.ipynb": handed_in(after=["\r" * 400_000])},
        "damaged": {"x.zip": bytes(damaged)},
        "heavy": {f"{i}.txt": "x" * entries.MB for i in range(3)},
        "forger": {"x\nScores that moved\n.pdf": "%PDF"},
    }
    output = grade(course, write(tmp_path / "class", files))
    assert {s: score for s, score in scores(course).items() if score != "unreadable"} == {
        "blank": "50",
        "returns": "50",
    }
    assert "limit of 2 MB" in grades(course)["heavy"]["note"]
    assert "\nScores that moved" not in output


def test_reading_has_a_time_and_a_memory_limit(monkeypatch):
    monkeypatch.setattr(bounds, "CPU_SECONDS", 0.05)
    with pytest.raises(Unreadable, match=" s$"), bounds.bounded_reading():
        sum(i for i in range(10**8))
    monkeypatch.setattr(bounds, "MEMORY_MB", 50)
    with pytest.raises(Unreadable, match="50 MB"), bounds.bounded_reading():
        bytes(300 * entries.MB)


@pytest.mark.parametrize(
    "hold", ["file", "mmap(None, 4096, 1, 1, file.fileno(), ctypes.c_long(0))"]
)
def test_deleted_files_count_towards_the_scratch_limit(assess, hold):
    lines = (
        "import ctypes, os, time\nmmap, held = ctypes.CDLL(None).mmap, []\n"
        "for _ in range(4 * (self.board.shape == (24, 24))):\n"
        "    file = open('big', 'w+b'); os.remove('big'); file.write(bytes(10 * 2**20))\n"
        f"    held.append({hold}); del file; time.sleep(0.15)"
    )
    assessment = assess(handed_in(starting("propagate", lines)))
    assert total(assessment) < 50
    assert "on disk" in flags_of(assessment)[0]


def test_a_course_may_have_brackets_in_its_name(tmp_path):
    course = course_in(tmp_path / "CS101 [Fall]")
    assert "rename it" in command("init", course.root)
    grade(course, write(tmp_path / "a.py", REFERENCE))
    assert scores(course) == {"a": "50"}


def test_what_the_fuzzer_found(assess):
    """UTF-16 that is cut short, and a magic in a cell of many broken lines."""
    assert "cut short" in assess(handed_in().decode().encode("utf-16")[:999]).unreadable
    with pytest.raises(Refusal, match="headings"):
        read_roster("Student".encode("utf-16")[:-1], "", [])
    broken = "def f(self, board)" + ":\n" * 2000 + "    %time x"
    assert total(assess(handed_in(after=[broken]))) == 50
