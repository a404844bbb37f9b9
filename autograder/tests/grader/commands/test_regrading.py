"""A second run loses nothing."""

import contextlib
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from nbgrader.api import Gradebook

from support import (
    REFERENCE,
    answer,
    bare,
    cell_named,
    command,
    edit_master,
    grade,
    graded_cell,
    grades,
    handed_in,
    scores,
    set_in_settings,
    without_lesson,
    write,
)

NAME = "holy_queens"


def mark_by_hand(course, student, cell, score, comment=None):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        book.find_grade(cell, NAME, NAME, student).manual_score = score
        book.find_comment("answer", NAME, NAME, student).manual_comment = comment
        book.db.commit()


def attempt(tmp_path, student, day, content):
    return write(
        tmp_path / f"{student}{day}.zip",
        {f"HW_{student}_attempt_2026-03-{day}-10-00-00_x.ipynb": content},
    )


def test_a_partial_download_keeps_earlier_students_and_later_attempts(course, tmp_path):
    grade(course, old := attempt(tmp_path, "a", 10, handed_in(answer("a01"))))
    grade(course, attempt(tmp_path, "b", 10, handed_in()))
    assert scores(course) == {"a": "35", "b": "50"}
    assert "a: 35 → 50" in grade(course, attempt(tmp_path, "a", 11, handed_in()))
    assert "later attempt" in grade(course, old)
    assert scores(course) == {"a": "50", "b": "50"}
    assert len(list(course.root.glob("originals/a/*/*"))) == 2


def test_manual_marks_reach_every_output_and_are_flagged_once_stale(course, tmp_path):
    roster = write(tmp_path / "r.csv", "Username,HW [Total Pts: 100] |1\na,\n")
    grade(course, first := attempt(tmp_path, "a", 10, handed_in(answer("a01"))), "--roster", roster)
    mark_by_hand(course, "a", "search_six", 4, "Nearly <there>")
    assert "has changed" not in grade(course, first)
    assert scores(course) == {"a": "36"}  # of the 35, that cell held 3 as credit
    assert "a,72" in (course.root / "upload.csv").read_text()
    assert "Nearly &lt;there&gt;" in course.feedback("a").read_text()
    for _ in range(2):
        grade(course, attempt(tmp_path, "a", 11, handed_in()))
        assert scores(course) == {"a": "49"}
        assert (
            "the answer has changed since the manual score for search_six"
            in grades(course)["a"]["note"]
        )


def test_an_edited_master_counts_and_manual_marks_stay(course, tmp_path):
    edit_master(course, without_lesson)
    original = course.master.read_bytes()
    set_in_settings(course, credit_back="false")  # the answer then has 1 point for search
    grade(course, download := attempt(tmp_path, "a", 10, bare(answer("a01"))))
    mark_by_hand(course, "a", "search_six", 4)
    edit_master(
        course,
        lambda nb: nb["cells"].append(
            graded_cell("extra", 7, "assert HolyQueens(np.eye(1)).num_queens == 1")
        ),
    )
    command("release", "--course", course.root)
    grade(course, download)
    assert (scores(course)["a"], grades(course)["a"]["max_score"]) == ("37", "57")

    edit_master(course, lambda nb: nb["cells"].remove(cell_named(nb, "search_six")))
    assert "holy-queens release" in grade(course, download)
    assert scores(course)["a"] == "33"
    assert "search_six (4) no longer counts" in grades(course)["a"]["note"]
    course.master.write_bytes(original)
    grade(course, download)
    assert scores(course)["a"] == "30"


def test_an_unreadable_hand_in_is_no_zero_and_can_be_repaired(course, tmp_path):
    grade(course, broken := attempt(tmp_path, "a", 11, handed_in()[:999]))
    assert scores(course) == {"a": "unreadable"}
    assert "not a zero" in course.feedback("a").read_text()
    write(course.submitted("a"), handed_in())
    for source in (course.root / "submitted", broken):
        grade(course, source)
        assert scores(course) == {"a": "50"}


def test_deleting_a_students_folder_removes_them(course, tmp_path):
    grade(course, write(tmp_path / "class", {"a.py": REFERENCE, "trial.py": REFERENCE}))
    shutil.rmtree(course.root / "submitted/trial")
    grade(course, course.root / "submitted")
    assert scores(course) == {"a": "50"}
    assert [folder.name for folder in course.folder("feedback").iterdir()] == ["a"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_changes_no_grade_and_the_next_one_finishes(course, tmp_path, how):
    write(course.root / "limits.toml", "wait_seconds = 120")
    grade(course, write(tmp_path / "first.py", REFERENCE))
    before = (course.root / "grades.csv").read_bytes()
    gate = write(tmp_path / "gate", "")  # the sandbox lets code see whether a path exists
    waits = f"import os, time\nwhile os.path.exists({str(gate)!r}): time.sleep(0.1)\n{REFERENCE}"
    files = {"s0.py": REFERENCE} | {f"s{i}.py": waits for i in (1, 2, 3)}
    download = write(tmp_path / "class", files)
    arguments = [
        sys.executable,
        "-m",
        "holy_queens",
        "grade",
        download,
        "--course",
        course.root,
        "--jobs",
        "2",
    ]

    def hear_ctrl_c():  # a shell's background job would ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as run:
        for _ in range(3000):
            if list(course.state("drafts/assessed").glob("s*.json")):
                break
            time.sleep(0.02)
        assert "at work" in grade(course, download, exit_code=1)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(how)
        assert "Traceback" not in run.stderr.read()
    for process in psutil.wait_procs(family, timeout=3)[1]:
        assert process.status() == psutil.STATUS_ZOMBIE
    assert (course.root / "grades.csv").read_bytes() == before
    with contextlib.closing(sqlite3.connect(course.gradebook)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    gate.unlink()
    subprocess.run(arguments, check=True, capture_output=True)
    assert list(scores(course).values()) == ["50"] * 5


@pytest.mark.afresh
def test_the_number_of_jobs_changes_no_grade(course, tmp_path):
    download = write(
        tmp_path / "class", {f"{n}.py": answer(n) for n in ("a11", "a14", "a18", "a27")}
    )
    grade(course, download)
    alone = grades(course)
    shutil.rmtree(course.state("assessed"))
    subprocess.run(
        [sys.executable, "-m", "holy_queens", "grade", download, "--jobs", "4"],
        cwd=course.root,
        check=True,
    )
    assert grades(course) == alone
