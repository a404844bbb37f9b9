import getpass
import json
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.results import Assessment, Result
from marking_desk import ESSAY, essay_course
from plain import filled_in, lab
from support import (
    REFERENCE,
    answer,
    command,
    grade,
    grades,
    nbgrader,
    regrade,
    scores,
    set_in_settings,
    write,
)

DUE = datetime(2026, 3, 14, 22, 0, tzinfo=timezone.utc)


@given(st.integers(-(10**6), 10**7), st.integers(0, 100), st.integers(0, 50))
def test_each_day_begun_costs_its_share_and_never_more_than_all(seconds, percent, earned):
    result = Result("sample", "", Assessment(), DUE + timedelta(seconds=seconds), {"all": earned})
    one_notebook = SimpleNamespace(by_notebook=lambda scores: list(scores.values()))
    Policy(DUE, percent=percent).apply(result, DUE, one_notebook)
    days = len(range(0, seconds, 86400))
    assert result.score == pytest.approx(max(0, earned * (1 - days * percent / 100)))


def test_the_course_remembers_a_deadline_until_it_moves(course, tmp_path):
    stamps = {"early": "2026-03-14 22:00:00 UTC", "late": "2026-03-16 00:00:01.000000 +0200"}
    folders = {
        f"{s}/holy_queens": {"x.py": REFERENCE, "timestamp.txt": t} for s, t in stamps.items()
    }
    download = write(tmp_path / "submitted", folders)
    assert "Europe/Paris" in grade(
        course, download, "--due", "2026-03-14 23:00 Europe/Paris", "--late-penalty", "10%"
    )
    assert scores(course) == {"early": "50", "late": "40"}
    assert grades(course)["late"]["late_penalty"] == "10"
    assert "late: 40 → 45" in grade(course, download, "--extend", "Late=2026-03-15 12:00 UTC")
    assert "nobody fits no student" in grade(
        course, course.root / "submitted", "--extend", "nobody=2026-04-01"
    )
    assert scores(course)["late"] == "45"
    grade(course, download, "--due", "2026-03-20")
    assert scores(course)["late"] == "50"


def test_a_sites_time_without_a_zone_is_in_the_deadlines_zone(course, tmp_path):
    download = write(tmp_path / "d.zip", {"HW_a_attempt_2026-03-14-22-30-00_x.py": REFERENCE})
    grade(course, download, "--due", "2026-03-14 23:00 Asia/Tokyo", "--late-penalty", "10")
    assert scores(course) == {"a": "50"}


def test_a_late_marker_without_a_time_is_flagged_and_costs_nothing(course, tmp_path):
    download = write(tmp_path / "d.zip", {"sample_LATE_4021_88310_x.py": REFERENCE})
    assert "marked late" in grade(course, download, "--due", "2026-03-14", "--late-penalty", "10")
    assert scores(course) == {"4021": "50"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--late-penalty", "10"], "needs a deadline"),
        (["--late-penalty", "nan"], "a percentage"),
        (["--extend", "a"], "STUDENT=TIME"),
    ],
)
def test_a_senseless_policy_is_refused(course, tmp_path, options, cause):
    assert cause in grade(course, write(tmp_path / "a.py", REFERENCE), *options, exit_code=1)


def attempts(**codes):
    return {f"HW_a_attempt_2026-03-{day[1:]}-10-00-00_x.py": code for day, code in codes.items()}


def test_grace_and_a_cap(course, tmp_path):
    download = write(tmp_path / "d.zip", attempts(d09=REFERENCE))
    set_in_settings(course, grace_minutes=15, most_percent=30)
    grade(course, download, "--due", "2026-03-09 09:45 UTC", "--late-penalty", "10")
    assert scores(course) == {"a": "50"}
    regrade(course, "--due", "2026-03-09 09:44 UTC")
    assert scores(course) == {"a": "45"}
    assert "up to 30%" in regrade(course, "--due", "2026-03-01 12:00 UTC")
    assert scores(course) == {"a": "35"}


@pytest.mark.parametrize("together", [True, False])
def test_a_late_attempt_that_displaces_a_better_one(course, tmp_path, together):
    files = attempts(d01=answer("a01"), d03=REFERENCE)
    due = ["--due", "2026-03-01 23:59 UTC", "--late-penalty", "25"]
    for i, part in enumerate([files] if together else [dict([item]) for item in files.items()]):
        output = grade(course, write(tmp_path / f"{i}.zip", part), *due)
    assert "displaces a better one" in output
    assert scores(course) == {"a": "25"}
    set_in_settings(course, attempt='"best"')
    assert "displaces" not in regrade(course)
    assert scores(course) == {"a": "35"}


def test_an_extension_is_in_the_deadlines_zone(course, tmp_path):
    due = ["--due", "2026-03-01 12:00 Asia/Tokyo", "--late-penalty", "10"]
    grade(
        course,
        write(tmp_path / "d.zip", attempts(d03=REFERENCE)),
        *due,
        "--extend",
        "a=2026-03-03 09:00",
    )
    assert scores(course) == {"a": "45"}
    assert 'a = "2026-03-03 09:00 Asia/Tokyo"' in course.settings_file.read_text()


def test_nbgraders_due_date_counts_if_we_have_none(course):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        book.update_or_create_assignment(course.name, duedate="2026-03-01 12:00:00 UTC")
    write(
        course.submitted("a").parent, {"x.py": REFERENCE, "timestamp.txt": "2026-03-02 10:00 UTC"}
    )
    assert "as set in nbgrader" in grade(course, course.root / "submitted", "--late-penalty", "10")
    assert scores(course) == {"a": "45"}


def test_a_deadline_that_is_taken_out_of_the_settings_is_gone(course, tmp_path):
    grade(
        course,
        write(tmp_path / "d.zip", attempts(d03=REFERENCE)),
        "--due",
        "2026-03-01",
        "--late-penalty",
        "10",
    )
    set_in_settings(course, due='""')
    assert "Due" not in regrade(course)
    assert scores(course) == {"a": "50"}


def test_no_penalty_is_announced_without_times(course, tmp_path):
    download = write(tmp_path / "d.zip", {"sample_4021_88310_x.py": REFERENCE})
    output = grade(course, download, "--due", "2026-03-14", "--late-penalty", "10")
    assert "its own late policy" in output
    assert "10%" not in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("later", "attempt", "score", "note"),
    [
        ("x = 1", "best", "2", "the attempt of 2026-03-01 10:00 UTC (UTC+00:00) counts"),
        ("x = 0", "latest", "0", "a late attempt displaces a better one"),
        (None, "latest", "2", "a later hand-in is set aside"),
    ],
)
def test_work_that_nbgrader_collects_again_is_a_later_attempt(
    tmp_path, later, attempt, score, note
):
    exchange, options = tmp_path / "exchange", ("--assignment", "lab")
    config = f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'c'"
    course = lab(tmp_path / "c", {"q": ("x = 1", "assert x == 1")}, config=config)
    rules = f'due = "2026-03-01 12:00 UTC"\npercent_a_day = 25\nattempt = "{attempt}"'
    write(course.settings_file, f"[assignments.lab.lateness]\n{rules}")
    command("release", "--course", course.root, *options)
    student = getpass.getuser()  # nbgrader checks who owns the files
    for day, code in ((1, "x = 1"), (2, later)):
        time = f"2026-03-0{day} 10:00:00.000000 UTC"
        work = json.dumps(filled_in(course, q=code)) if code else "%PDF"
        files = {"lab.ipynb": work, "timestamp.txt": time}
        write(exchange / f"c/inbound/{student}+lab+{time}+random", files)
        nbgrader(course, "collect", "lab", "--update")
        regrade(course, *options)
    regrade(course, *options)
    assert scores(course) == {student: score}
    assert note in grades(course)[student]["note"]


@pytest.mark.parametrize(
    ("first", "is_flagged"),
    [("A long answer.", True), ("Brief.", False), ("YOUR ANSWER HERE", False)],
)
@pytest.mark.slow
def test_attempts_whose_written_answers_may_decide_are_flagged(tmp_path, first, is_flagged):
    course = essay_course(tmp_path / "course")
    write(course.settings_file, '[assignments.essay.lateness]\nattempt = "best"')
    files = {
        "HW_a_attempt_2026-03-01-10-00-00_x.ipynb": filled_in(course, double="", why=first),
        "HW_a_attempt_2026-03-02-10-00-00_x.ipynb": filled_in(course, why="Brief."),
    }
    download = write(tmp_path / "d.zip", {name: json.dumps(work) for name, work in files.items()})
    assert ("by their tests alone" in grade(course, download, *ESSAY)) == is_flagged
    assert scores(course) == {"a": "2"}
