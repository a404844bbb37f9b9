"""Moving one assignment's state files, as releases up to 1.3 kept them, into course.db.

One transaction decides whether that has happened. The files are set aside only after it.
"""

import contextlib
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import Item, read_rubrics
from holy_queens.grader.course.settings import read_toml
from holy_queens.grader.files import write_whole
from holy_queens.grader.grades.scoring import Earlier
from holy_queens.grader.intake.receipts import Receipt
from holy_queens.grader.roll.deadlines import read_policy
from holy_queens.grader.roll.roll import Roll, call_the_roll
from holy_queens.grader.roll.typed_times import Typed, TypedTimes
from holy_queens.grader.sites.roster import choose_roster
from holy_queens.grader.store.course_db import Store, open_store
from holy_queens.grader.store.dates import DATES, DUE, Dates
from holy_queens.grader.store.gradebook_db import EPOCH, NOTEBOOKS, loaded, select, stored
from holy_queens.grader.store.last_run import LastRun, Scores

from .old_journal import OldRun, read_journal, read_retired
from .old_marks import OldCourse, OldMarks
from .old_names import with_old_names

OLD_FILES = (
    *("decisions.jsonl", "carried_out.json", "history.json", "retired.json"),
    *("receipts", "typed_times.json", "due_written.json", "last_run.json"),
)


def upgrade_state(course: Course) -> None:
    old_files = [path for path in map(course.state, OLD_FILES) if path.exists()]
    if not (old_files or old_rubric(course)):
        return
    scheme = Scheme(master_as_graded(course))
    if old_rubric(course):
        upgrade_rubric(course, scheme)
    with open_store(course, writes=True) as store:
        is_due = old_files and not store.get(LastRun)
        if is_due:
            move_attempts(store)
    if is_due:
        quiet = replace(course, warnings=[])
        policy = replace(read_policy(quiet, None, None, ()), nbgraders_extensions={})
        roll = call_the_roll(quiet, choose_roster(quiet, None, "", ""), policy)[0]
        with open_store(course, writes=True, gradebook=True) as store:
            store.put(dates_written(store, roll))
            store.put(move_marks(store, scheme, roll))
    folder = course.state(f"upgraded/{datetime.now():%F %H%M%S}")
    for path in filter(Path.exists, old_files):  # a damaged one is gone by now
        folder.mkdir(parents=True, exist_ok=True)
        shutil.move(path, folder)


def master_as_graded(course: Course) -> Master:
    """Gives the master whose names the old marks use: the handout, if it was edited since."""
    present = course.digest_of_master()
    in_gradebook = {row["name"] for row in select(course, NOTEBOOKS, course.name)}
    known = in_gradebook or set(course.all_notebooks)
    is_edited = course.recall("graded_with.json", str, present) != present
    copies = {path.stem for path in course.students_copy.parent.glob("*.ipynb")}
    if (is_edited or known != {*course.all_notebooks}) and copies >= known:
        course = replace(course, warnings=[])
        folders = course.rules.folders
        folders.source_directory = folders.release_directory
        folders.ignore = [*folders.ignore, *(f"{name}.ipynb" for name in copies - known)]
        course.rules.frames = {}  # which the handout has already
    return with_old_names(read_master(course))


def old_rubric(course: Course) -> dict[str, list[Item]]:
    """Reads a rubric that lists items under questions' names. Any other file gives nothing."""
    if course.rubric_file.exists():
        with contextlib.suppress(msgspec.ValidationError):
            tables = read_toml(course.rubric_file).unwrap()
            found = msgspec.convert(tables, dict[str, list[Item]], strict=False)
            return {} if found == {"question": []} else found
    return {}


def upgrade_rubric(course: Course, scheme: Scheme) -> None:
    """Rewrites an old rubric. A question started from 0 if its first item with points gave them."""
    old, new = read_toml(course.rubric_file), tomlkit.document()
    for key, comment in old.body:
        if not key:
            new.add(comment)
    tables = new.setdefault("question", tomlkit.aot())
    for name, items in old_rubric(course).items():
        table: dict[str, Any] = {"name": name, "cells": []}
        if part := scheme.parts.get(name):
            first = next((item.points for item in items if item.points), 0)
            table["cells"] = list(part.keys)
            table |= {"start": "zero" if first > 0 else "full"} if part.by_hand and first else {}
        else:
            course.warnings.append(f"{course.rubric_file}: fill in the `cells` of {name}.")
        tables.append(table | {"item": old[name]} if items else table)
    write_whole(course.rubric_file, tomlkit.dumps(new))


def move_attempts(store: Store) -> None:
    course = store.course
    for path in course.state("receipts").glob("*.json"):
        loss = f"Give {path.stem}'s download again, for their name, hand-in time and notes."
        if receipt := course.recall(f"receipts/{path.name}", Receipt, None, loss):
            store.put(receipt, path.stem)
    store.put(TypedTimes(course.recall("typed_times.json", dict[str, Typed], {})))


def dates_written(store: Store, roll: Roll) -> Dates:
    """Gives the gradebook's dates that the last run will have written. Any other is a person's."""
    course, dates = store.course, Dates()
    own = None if roll.policy.is_nbgraders else stored(roll.policy.due)
    due = course.recall("due_written.json", str | None, own)
    if due and course.gradebook.exists():
        for row, student, date in store.db.execute(DATES, {"name": course.name}):
            span = (roll.deadline(student) or loaded(due)) - loaded(due)
            if date == (due if student == DUE else stored(EPOCH + span)):
                dates.written[row] = date
    return dates


def move_marks(store: Store, scheme: Scheme, roll: Roll) -> LastRun:
    """Gives the last run's scores, by which the next lists those that move and flags any fall."""
    course, rubrics = store.course, read_rubrics(store.course)
    loss = "Scores that moved in this run are not listed."
    history: dict[str, OldRun] = course.recall("history.json", dict[str, OldRun], {}, loss)
    journal, retired, found = read_journal(course, scheme), read_retired(course), []
    old = OldCourse(store, scheme, rubrics, roll, journal, history)
    for student in sorted({*history, *journal.lines, *retired}):
        found += OldMarks(old, student).convert(retired.get(student, {}))
    # The members of a group share their decisions, so the order holds across students.
    ids = [store.add(decision) for _, decision in sorted(found, key=lambda pair: pair[0])]
    run = LastRun(*course.recall("last_run.json", tuple[str, list[str]], ("", [])))
    run.last_decision = max(ids, default=0)
    for student, last in history.items():
        run.scores[student] = Scores(last.score, [])
        if (score := last.fell_from or last.score)[:1].isdigit():
            run.earlier[student] = Earlier(float(score), last.answer, run.last_decision)
    return run
