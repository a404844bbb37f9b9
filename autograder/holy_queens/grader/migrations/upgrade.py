"""Opening a course, and upgrading its settings and its gradebook.

Each step can be repeated, so a course whose upgrade was stopped is upgraded again.
"""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import msgspec

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.locks import locked
from holy_queens.grader.course.settings import add_template, plain, read_toml, write_settings
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import FORMAT, digest, load_state, save_state
from holy_queens.grader.report.output_files import OUTPUTS, WRITTEN, is_export
from holy_queens.grader.store.gradebook_db import select, transaction
from holy_queens.grader.store.last_run import LastRun, read_last_run
from holy_queens.grader.times import local_region, spell

from .old_state import upgrade_state

CREDIT = "holy_queens_credit"  # what each field held after the last run, and whether that was ours
UPGRADED = (
    "The course's settings now stand in course.toml. Its scores are as before: to charge each "
    "mistake only once, set credit_back = true there."
)
STATE_MISSING = (
    "The hidden folder .holy-queens is missing or has lost course.db, as after `cp -r course/* "
    "new/`. It held the desk's decisions, the roster and what each download said of its students. "
    "Marks on questions are taken from the gradebook, as typed scores. Copy the folder over, or "
    "give the download and --roster again, and set anew any final score that was set at the desk."
)


class OldLateness(msgspec.Struct):
    due: str = ""
    region: str = ""
    percent: float = 0
    extensions: dict[str, str] = {}

    def spelled(self, time: str) -> str:
        region = local_region() if self.region == "local" else self.region
        return spell(datetime.fromisoformat(time), region) if time else ""


def has_late_penalties(course: Course) -> bool:
    query = (
        "SELECT 1 FROM submitted_notebook JOIN notebook n ON n.id = notebook_id JOIN assignment a"
        " ON a.id = n.assignment_id WHERE a.name = ? AND n.name = ? AND late_submission_penalty > 0"
    )
    return bool(select(course, query, course.name, course.name))


@contextlib.contextmanager
def opened(course: Course, gives_deadline: bool = False) -> Iterator[Course]:
    """Gives the course locked, up to date, and with its settings read anew."""
    with locked(course):
        upgrade(course, gives_deadline)
        yield replace(course)


def upgrade(course: Course, gives_deadline: bool = False) -> None:
    """Upgrades the course as a whole, and then the state of the assignment that is named."""
    if (stored := format_of(course)) > FORMAT:
        raise Refusal(f"{course.root} comes from a newer holy-queens. Upgrade this one.")
    main = replace(course, assignment=course.exercise)
    is_due = stored < 2 or course.name == main.name
    if is_due and course.has_exercise and lacks_settings(main):
        make_settings(main, gives_deadline)
    if stored < 2:
        drop_own_cells(course)
        if course.gradebook.exists():
            with transaction(course.gradebook) as db:
                move_old_credit(db, replace(main).settings.marking.credit_back)
        note_own_files(main)
        name_review_pages(main)
    save_state(course.format_file, None)
    upgrade_state(course)
    if was_graded(course) and read_last_run(course) == LastRun():
        course.warnings.append(STATE_MISSING)


def format_of(course: Course) -> int:
    try:
        return int(json.loads(course.format_file.read_bytes())["format"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return 1


def was_graded(course: Course) -> bool:
    return course.output("report.html").exists() and course.folder("autograded").exists()


def lacks_settings(course: Course) -> bool:
    """True if there is no course.toml, or one with only the tables of other assignments."""
    path = course.settings_file
    return not path.exists() or set(plain(read_toml(path).unwrap())) == {"assignments"}


def make_settings(course: Course, gives_deadline: bool) -> None:
    """Writes course.toml, which release 1.0 did not have."""
    old = load_state(course.state("lateness.json"), OldLateness, OldLateness())
    if was_graded(course) and not (old.due or gives_deadline) and has_late_penalties(course):
        raise Refusal(
            "The gradebook holds late penalties, but the course has lost its deadline: it has "
            "neither course.toml nor .holy-queens/lateness.json. Restore one of them, or give "
            "--due and --late-penalty again (`--due none` drops the penalties)."
        )
    lateness: dict[str, object] = {"due": old.spelled(old.due), "percent_a_day": old.percent}
    if old.extensions:
        lateness["extensions"] = {s: old.spelled(t) for s, t in old.extensions.items()}
    marking = {"credit_back": False}
    settings = {"name": course.name, "title": course.title, "marking": marking}
    add_template(course.settings_file)
    write_settings(course.settings_file, {**settings, "lateness": lateness})
    course.state("lateness.json").unlink(missing_ok=True)
    if course.state("graded_with.json").exists():  # so a later release has been at work here
        course.warnings.append(
            "course.toml was missing, and is made anew with credit_back = false. Check it."
        )
    else:
        course.warnings.append(UPGRADED)


def drop_own_cells(course: Course) -> None:
    """Drops the setting that, until 1.2, could keep an instructor's own cells out of the kernel."""
    path = course.settings_file
    if path.exists() and "own_cells" in plain(read_toml(path).unwrap()).get("marking", {}):
        write_settings(course.settings_file, {"marking": {"own_cells": None}})


def note_own_files(course: Course) -> None:
    """Notes the sheets and pages as ours. Before release 1.2, nothing told them from a person's."""
    if course.state("history.json").exists() and not course.state(WRITTEN).exists():
        contents = [path.read_bytes() for path in map(course.output, OUTPUTS) if path.is_file()]
        save_state(course.state(WRITTEN), [digest(c) for c in contents if not is_export(c)])


def name_review_pages(main: Course) -> None:
    """Warns of release 1.2's review pages. One may hold unsaved decisions, so it stays."""
    for path in [main.output("review.html"), *main.home.glob("results/*/review.html")]:
        if path.is_file() and b'data-course="' in path.read_bytes():
            main.warnings.append(
                f"{path} is no longer kept up. Save any decisions on it, and delete it."
            )


def move_old_credit(db: sqlite3.Connection, credit_back: bool) -> None:
    """Moves credit back out of nbgrader's "extra credit", where 1.1 kept it. No score moves."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [CREDIT]).fetchone():
        return
    grades = db.execute(
        f"SELECT grade.*, value, ours, max_score FROM grade LEFT JOIN {CREDIT} USING (id)"
        " JOIN grade_cells cell ON cell.id = cell_id JOIN submitted_notebook n"
        " ON n.id = grade.notebook_id WHERE auto_score IS NOT NULL AND n.notebook_id IN"
        " (SELECT s.notebook_id FROM submitted_notebook s JOIN grade g ON g.notebook_id = s.id"
        f" JOIN {CREDIT} credit ON credit.id = g.id)"
    ).fetchall()
    for grade in grades:
        auto, manual, extra = grade["auto_score"], grade["manual_score"], grade["extra_credit"]
        if grade["ours"] and extra == grade["value"]:
            auto, extra = auto + extra, None
        elif (extra or grade["value"] is not None) and credit_back and auto < grade["max_score"]:
            manual = auto if manual is None else manual  # a person's entry stood in for credit
        db.execute(
            "UPDATE grade SET auto_score = ?, manual_score = ?, extra_credit = ? WHERE id = ?",
            [auto, manual, extra, grade["id"]],
        )
    db.execute(f"DROP TABLE {CREDIT}")
