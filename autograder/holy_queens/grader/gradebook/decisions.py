"""Keeping the journal, the gradebook and adjustments/ in step. The latest decision counts."""

import csv
import time
from collections.abc import Iterator

from msgspec.structs import replace

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.parts import Part, decidable, parts_of
from holy_queens.grader.course.rubric import read_rubric, score_with, start_with, text_with
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import save_state
from holy_queens.grader.results import WHOLE_FILE, Result, Ruling, points

from .adjustments import rulings_in
from .journal import GRADEBOOK, Entry, Journal
from .marks import Gradebook
from .review_file import review_file, write_rows
from .roll import Roll

CARRIED_OUT = "carried_out.json"  # how many of the journal's entries stand in their sources


class Decisions:
    def __init__(self, course: Course, gradebook: Gradebook, roll: Roll) -> None:
        self.course, self.gradebook, self.roll = course, gradebook, roll
        self.master, self.parts = gradebook.master, decidable(gradebook.master)
        self.journal = Journal(course)
        self.count = 0  # of the entries that the results take into account
        self.done: int = course.recall(CARRIED_OUT, int, 0)

    def catch_up(self) -> None:
        """Notes what people have changed elsewhere, and then carries out what the desk decided."""
        self.journal.add(self.with_unknown_order(list(self.changed_elsewhere())))
        self.journal.add(self.changed_by_rubric())
        entries = self.journal.entries  # as they are now: this journal reads no more
        self.count = len(entries)
        latest = {entry.key: entry for entry in sorted(entries, key=lambda entry: entry.time)}
        waiting = [e for e in entries[self.done :] if e.marker and latest[e.key] is e]
        for entry in waiting:
            if entry.source == GRADEBOOK and (part := self.parts.get(entry.part)):
                self.gradebook.mark(entry.student, part.cells[0], entry.score, entry.text)
        try:
            if (rows := [e for e in waiting if e.source != GRADEBOOK]) and not self.course.spare:
                write_rows(review_file(self.course), rows, self.roll.find)
            self.done = len(entries)
        except (Refusal, csv.Error, OSError) as cause:
            self.course.warnings.append(
                f"The desk's decisions count, but are not in review.csv: {cause}."
            )

    def save(self) -> None:
        """Once the gradebook is written."""
        save_state(self.course.state(CARRIED_OUT), self.done)

    def changed_elsewhere(self) -> Iterator[Entry]:
        entries = self.journal.entries
        waiting = {(entry.key, entry.value) for entry in entries[self.done :] if entry.marker}
        settled = [e for i, e in enumerate(entries) if i < self.done or not e.marker]
        known = {entry.key: entry for entry in sorted(settled, key=lambda entry: entry.time)}
        present = {entry.key: entry for entry in (*self.marks(), *self.rows())}
        for key, entry in present.items():
            last = known.get(key)
            if (key, entry.value) not in waiting and not (last and last.value == entry.value):
                is_reworded = last and (last.score, last.cells) == (entry.score, entry.cells)
                when = 0 if is_reworded and entry.score is not None else entry.time
                yield replace(entry, time=max(when, last.time if last else 0))
        for key in known.keys() - present.keys():
            student, part, source = key
            is_gone = part not in (WHOLE_FILE, *self.parts) or student not in self.roll.results
            is_lost = source == GRADEBOOK and not self.gradebook.has(student)
            if not (known[key].is_withdrawn or is_gone or is_lost):
                when = max(self.time_of(source), known[key].time)
                yield Entry(when, student, part, source, is_withdrawn=True)

    def with_unknown_order(self, changes: list[Entry]) -> Iterator[Entry]:
        """A mark has only the time of the gradebook's last change, which may be another's."""
        new = [entry for entry in self.journal.entries[self.done :] if entry.marker]
        new += [entry for entry in changes if entry.source != GRADEBOOK]
        for entry in changes:
            times = [e.time for e in new if e.student == entry.student and self.replaces(e, entry)]
            if entry.source == GRADEBOOK and times and max(times) <= entry.time:
                yield replace(entry, time=max(times) - 1e-4, rival=max(times))
            else:
                yield entry

    def time_of(self, source: str) -> float:
        """Of its last change. Marks from before the journal count as older than any row."""
        if source == GRADEBOOK:
            return self.gradebook.changed if self.course.state(CARRIED_OUT).exists() else 0
        path = self.course.root / source
        return min(path.stat().st_mtime, time.time()) if path.exists() else time.time()

    def marks(self) -> Iterator[Entry]:
        parts, when = parts_of(self.master).values(), self.time_of(GRADEBOOK)
        for student, cells in self.gradebook.marks_by_people().items():
            for part in parts:
                own = [cells[name] for name in part.cells if name in cells]
                entered = [(mark.score, mark.extra) for mark in own if mark.is_entered]
                total = round(sum(mark.total for mark in own), 6) if entered else None
                if part.by_hand and own and (entered or own[0].comment):
                    yield Entry(when, student, part.name, GRADEBOOK, total, own[0].comment)
                elif entered:
                    held = repr([(mark.score, mark.extra) for mark in own])
                    yield Entry(when, student, part.name, GRADEBOOK, total, cells=held)

    def rows(self) -> Iterator[Entry]:
        for student, adjustment in self.roll.adjustments.items():
            for ruling in rulings_in(adjustment.on_questions, self.parts, self.course.warnings):
                when = self.time_of(ruling.file)
                yield Entry(
                    when, student, ruling.question, ruling.file, ruling.score, ruling.reason
                )

    def changed_by_rubric(self) -> Iterator[Entry]:
        rubric = read_rubric(self.course)
        for student in list(self.journal.by_student):
            for entry in self.journal.standing([student]):
                items = [item for item in rubric.get(entry.part, []) if item.id in entry.items]
                if items and len(items) == len(entry.items) and entry.part in self.parts:
                    most, start = self.parts[entry.part].points, entry.start
                    start = start_with(rubric[entry.part], start, most) if entry.is_open else start
                    score = score_with(items, start, most)
                    changed = replace(entry, text=text_with(items, entry.comment), start=start)
                    changed = changed if entry.is_typed else replace(changed, score=score)
                    if changed != entry:  # it keeps its time, so that any later decision stays so
                        yield changed

    def rule_on(self, result: Result) -> None:
        """A group shares one answer, and so what is decided about it."""
        standing = self.journal.standing(self.roll.partners_of(result.student_id))
        standing = [entry for entry in standing if entry.part in (WHOLE_FILE, *self.parts)]
        result.rulings = []
        result.flags += self.doubts_on(self.journal.of([result.student_id]))
        for i, entry in enumerate(standing):
            later = [other for other in standing[i + 1 :] if self.replaces(other, entry)]
            if entry.source == GRADEBOOK:
                # Formgrader showed the earlier decision's total, and a person changed that.
                earlier = (e for e in standing[:i] if e.source != GRADEBOOK)
                if entry.cells and not later and any(self.replaces(entry, e) for e in earlier):
                    result.rulings.append(self.as_ruling(entry))
            elif later:
                covered = {cell for other in later for cell in self.cells_of(other)}
                what = "the final score" if entry.part == WHOLE_FILE else entry.part
                (result.notes if covered >= {*self.cells_of(entry)} else result.flags).append(
                    f"{points(entry.score)} for {what} in {entry.source} gave way to a later "
                    f"decision in {later[-1].source}"
                )
            else:
                result.rulings.append(self.as_ruling(entry))

    def doubts_on(self, entries: list[Entry]) -> Iterator[str]:
        """Where a decision may have been undone by accident, until there is a later one."""
        for i, entry in enumerate(entries):
            later = [other for other in entries[i + 1 :] if other.part == entry.part]
            if entry.rival and all(other.time <= entry.rival for other in later):
                yield (
                    f"{points(entry.score)} for {entry.part} in formgrader does not count, but it "
                    "may be later than the decision that does"
                )
            is_taken_out = later and all(e.is_withdrawn and e.key == entry.key for e in later)
            if entry.marker and entry.score is not None and is_taken_out:
                score = points(entry.score)
                yield f"the desk's {score} for {entry.part} is gone from {entry.source}"

    def cells_of(self, entry: Entry) -> tuple[str, ...]:
        part: Part | None = self.parts.get(entry.part)
        return part.cells if part else ()

    def replaces(self, later: Entry, earlier: Entry) -> bool:
        is_same = later.part == earlier.part or {*self.cells_of(later)} & {*self.cells_of(earlier)}
        return bool(is_same) and later.score is not None and earlier.score is not None

    def as_ruling(self, entry: Entry) -> Ruling:
        return Ruling(entry.part, entry.score, entry.text, entry.source, self.cells_of(entry))

    def seen_at_the_desk(self, result: Result) -> list[Entry]:
        """The decisions that were made on this very answer."""
        entries = self.journal.standing(self.roll.partners_of(result.student_id))
        return [entry for entry in entries if entry.marker and is_about(entry, result)]

    def outdated(self, result: Result) -> set[str]:
        """The parts whose last score the desk gave to another answer."""
        entries = self.journal.standing(self.roll.partners_of(result.student_id))
        latest = {entry.part: entry for entry in entries}.values()
        scored = (e for e in latest if e.sameness and e.score is not None and e.part in self.parts)
        return {entry.part for entry in scored if not is_about(entry, result)}


def is_about(entry: Entry, result: Result) -> bool:
    if not (assessment := result.assessment):
        return not entry.answer
    span = assessment.spans.get(entry.part)
    return entry.answer == assessment.digest or bool(span and span.sameness == entry.sameness)
