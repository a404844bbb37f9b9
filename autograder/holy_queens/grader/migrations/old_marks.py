"""From the marks that releases up to 1.3 kept, as numbers under names, to decisions on cells."""

import ast
import re
from typing import NamedTuple

from msgspec.structs import replace

from holy_queens.grader.course.kept import kept
from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import Rubric, rubric_for
from holy_queens.grader.files import digest, digest_of_notebooks
from holy_queens.grader.grades.decisions import Decision, Mark, Seen, together
from holy_queens.grader.grades.marks import seen_in
from holy_queens.grader.grades.rows import by_row, row_of
from holy_queens.grader.intake.no_site import STAMP
from holy_queens.grader.intake.receipts import Receipt
from holy_queens.grader.results import BLANK, WHOLE_FILE, Assessment
from holy_queens.grader.roll.roll import Roll
from holy_queens.grader.store import formgrader
from holy_queens.grader.store.course_db import Store
from holy_queens.grader.store.formgrader import Cell, Fields, Written
from holy_queens.grader.store.ledger import OlderCopy
from holy_queens.grader.times import site_time

from .old_journal import GRADEBOOK, Journal, Line, OldRun, Retired


def seen_last(store: Store, scheme: Scheme, student: str, last: OldRun) -> dict[str, Seen]:
    """Gives what the last run showed of each cell, as far as that can still be told."""
    course = store.course
    assessment = kept(course, student)
    last.answer = last.answer or (assessment.digest if assessment else "")
    if not (assessment and assessment.digest == last.answer):
        return seen_in(scheme, Assessment(digest=last.answer))
    folder, receipt = course.submitted(student).parent, store.get(Receipt, student)
    stamp, graded_stamp = folder / STAMP, course.autograded(student).with_name(STAMP)
    if receipt:
        is_as_graded = receipt.notebook == digest(course.work_in(folder))
    else:
        times = {
            site_time(p.read_text(errors="replace").strip()) if p.is_file() else None
            for p in (stamp, graded_stamp)
        }
        is_as_graded = len(times) == 1 and None not in times
    assessment.files = digest_of_notebooks(folder) if is_as_graded else ""
    return seen_in(scheme, assessment)


class OldCourse(NamedTuple):
    store: Store
    scheme: Scheme
    rubrics: list[Rubric]
    roll: Roll
    journal: Journal
    history: dict[str, OldRun]


class OldMarks:
    """Converts one student's marks. It replays what the gradebook held, to read each edit."""

    def __init__(self, old: OldCourse, student: str) -> None:
        self.store, self.scheme, self.rubrics, roll, self.journal, history = old
        store, scheme, last = old.store, old.scheme, history.get(student, OldRun())
        self.student, self.last, self.members = student, last, tuple(roll.partners_of(student))
        self.rows = roll.adjustments[student].on_questions
        self.written = Written(seen=seen_last(store, scheme, student, last))
        self.found: list[tuple[Line, Decision]] = []

    def convert(self, retired: Retired) -> list[tuple[float, Decision]]:
        """Gives each decision with its place in time, and stores what we last wrote."""
        first = Line(0, self.student, "", GRADEBOOK)
        for key, values in retired.items():
            fields = values.get("manual_score"), values.get("extra_credit")
            self.edit(first, key, Fields(*fields, values.get("manual_comment") or ""))
        lines = self.journal.lines[self.student]
        in_gradebook = (line for line in lines if line.source == GRADEBOOK)
        journalled = {key for line in in_gradebook for key in self.scheme.named[line.part]}
        for key in (key for key in self.scheme.names if key not in journalled):
            self.edit(first, key, self.last_fields(key))
        for line in self.with_unlisted_rows():
            self.take(line)

        has_gradebook = self.store.course.gradebook.exists()
        live = formgrader.read_cells(self.store, self.student) if has_gradebook else {}
        for key, cell in self.written.cells.items():
            cell.row = live.get(self.student, {}).get(key, Cell()).row
        self.store.put(self.written, self.student)
        return [(line.time, decision) for line, decision in self.found]

    def last_fields(self, key: str) -> Fields:
        marks, name = self.last.marks, self.scheme.names[key]
        score, extra = marks.get(f"score for {name}", [(None, None)])[0]
        return Fields(score, extra or None, marks.get(f"comment on {name}", [""])[0])

    def rows_of_last_run(self) -> list[Line]:
        """Gives the rows that the last run noted. Release 1.2 had rows, and no journal."""
        lines = []
        for what, (values, _) in self.last.marks.items():
            named = re.fullmatch(r"decision on (.+) in (adjustments/.+)", what)
            if named and named[1] in self.scheme.named:
                lines.append(Line(0, self.student, named[1], named[2], *values))
        return lines

    def with_unlisted_rows(self) -> list[Line]:
        """Adds to the journal the overruled rows that it lacks, or they would seem new."""
        lines = self.journal.lines[self.student] or self.rows_of_last_run()
        parts = {line.part.casefold(): line.part for line in lines}
        listed = {row_of(line.part, line.score, line.text) for line in lines}
        earlier, listed_below = list[Line](), set[tuple[str, str]]()
        for row in reversed(self.rows):
            part = parts.get(row.question.casefold(), "")
            has_counted = f"decision on {part} in {row.file}" in self.last.marks
            may_be_lost = part and self.journal.has_gaps and not has_counted
            if row_of(part, row.value, row.reason) in listed:
                listed_below.add((row.file, part))
            elif (row.file, part) in listed_below or may_be_lost:
                earlier.insert(0, Line(0, self.student, part, row.file, row.value, row.reason))
        return earlier + lines

    def take(self, line: Line) -> None:
        cells = self.scheme.named[line.part]
        if line.is_withdrawn:
            self.withdraw(line)
        elif line.marker:
            self.take_from_desk(line, cells)
        elif line.source == GRADEBOOK:
            self.take_from_formgrader(line, cells)
        else:
            seen = self.seen(cells, f"decision on {line.part} in {line.source}")
            self.take_row(line, cells, seen, line.text)

    def take_row(self, line: Line, cells: tuple[str, ...], seen: Seen, reason: str) -> None:
        row = row_of(line.part, line.score, line.text)
        mark = Mark(typed=line.score) if line.marker or line.score is not None else None
        when = 0 if line.marker else line.time
        decision = Decision(self.student, cells, "row", line.source, seen, when, mark=mark)
        self.found = [(other, d) for other, d in self.found if d.row != row]
        self.found.append((line, replace(decision, row=row, reason=reason)))

    def withdraw(self, line: Line) -> None:
        """Takes back all that this source held on this question."""
        for i, (other, decision) in enumerate(self.found):
            if (other.part, other.source) == (line.part, line.source):
                self.found[i] = other, replace(decision, is_withdrawn=True)
        for key in self.scheme.named[line.part] if line.source == GRADEBOOK else []:
            self.written.cells.pop(key, None)

    def take_from_desk(self, line: Line, cells: tuple[str, ...]) -> None:
        seen, start, is_typed = self.seen(cells), "automatic", line.is_typed
        if not seen.has_answer_of(Seen(line.answer, line.sameness)):
            seen = seen._replace(work=line.answer, answer=line.sameness, files="")
        if line.source == GRADEBOOK:
            start = "blank" if line.sameness == BLANK else "full" if line.start else "zero"
            seen = seen._replace(points=line.start or seen.points)
            # A mark without items did not follow when the rubric's first item turned the start.
            is_turned = rubric_for(self.rubrics, cells).start not in ("", start)
            is_typed |= start != "blank" and is_turned
            self.hold(line, cells[0])
        else:
            seen = seen if line.part == WHOLE_FILE else seen._replace(automatic=line.start)
            # Its row in review.csv becomes a decision that this one overrules at once.
            if row_of(line.part, line.score, line.text) in by_row(self.rows):
                self.take_row(line, cells, Seen("no answer"), reason="")
        mark = Mark(line.items, line.score, included=line.items) if is_typed else Mark(line.items)
        decision = Decision(self.student, cells, "desk", line.marker, seen, line.time, mark=mark)
        shown = {"score": line.score, "words": line.text, "start": start, "flags": line.flags}
        shown["newest_item"] = rubric_for(self.rubrics, cells).newest_item
        # A group shared the decisions on its tests, wherever they were filed.
        members = self.members if line.source != GRADEBOOK and line.part != WHOLE_FILE else ()
        self.found.append((line, replace(decision, comment=line.comment, members=members, **shown)))

    def hold(self, line: Line, key: str) -> None:
        """Notes that the desk's mark went into the gradebook, or may have."""
        cell, fields = self.written.cells.get(key, Cell()), Fields(line.score, None, line.text)
        if line.is_pending:
            self.written.cells[key] = replace(cell, past=[fields])
            self.store.put(OlderCopy(), self.student)
        else:
            given = [item.id for item in rubric_for(self.rubrics, [key]).given(line.items)]
            words = (formgrader.POINTS.sub("", text) for text in line.text.split("\n"))
            self.written.cells[key] = Cell(fields=fields, items=dict(zip(given, words)))

    def take_from_formgrader(self, line: Line, cells: tuple[str, ...]) -> None:
        last = self.last_fields(cells[0])
        if line.cells:
            entered = [Fields(*pair) for pair in ast.literal_eval(line.cells)]
        elif last.extra and line.score == (last.score or 0) + last.extra:
            entered = [last._replace(comment=line.text)]
        else:
            entered = [Fields(line.score, None, line.text)]
        if len(entered) != len(cells):  # the tests have changed since, and the gradebook knows
            entered = [self.last_fields(key) for key in cells]
        held = (self.written.cells.get(key, Cell()).fields for key in cells)
        if any(new.score is None and old.score is not None for new, old in zip(entered, held)):
            self.withdraw(line)  # so that an earlier row counts again, as it did
        for key, fields in zip(cells, entered):
            self.edit(line, key, fields)
        if self.has_overruled(line):  # then the total that formgrader showed is what counted
            seen, mark = self.seen(cells), Mark(typed=line.score)
            total = Decision(self.student, cells, "formgrader", GRADEBOOK, seen, line.time)
            self.found.append((line, replace(total, mark=mark, extra=0)))

    def has_overruled(self, line: Line) -> bool:
        """True if this mark in formgrader still stands, and so does an earlier score elsewhere."""
        lines = (other for member in self.members for other in self.journal.lines[member])
        latest = {(o.student, o.source): o for o in lines if o.part == line.part}.values()
        scored = [other for other in latest if other.score is not None and not other.is_withdrawn]
        earlier = (other for other in scored if other.time < line.time)
        return line in scored and any(other.source != GRADEBOOK for other in earlier)

    def edit(self, line: Line, key: str, fields: Fields) -> None:
        name, when = self.scheme.names.get(key), line.rival or line.time
        for decision in formgrader.edits_in(self.student, {key: Cell(fields=fields)}, self.written):
            what = f"comment on {name}" if decision.mark is None else f"score for {name}"
            seen = self.seen((key,), what) if name else Seen()
            self.found.append((line, replace(decision, seen=seen, time=when)))

    def seen(self, cells: tuple[str, ...], what: str = "") -> Seen:
        """Gives the last run's answer, unless that run noted that the mark was given to another."""
        seen = together(self.written.seen[cell] for cell in cells)
        answer = self.last.marks[what][1] if what in self.last.marks else self.last.answer
        if answer == self.last.answer:
            return seen
        return seen._replace(work=answer, answer="", files="")
