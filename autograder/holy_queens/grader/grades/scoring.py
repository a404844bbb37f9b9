"""A student's result, from their assessment, their decisions, the rubrics and the deadline."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import Rubric
from holy_queens.grader.results import WHOLE_FILE, Result, points
from holy_queens.grader.times import show_time

from .adjustment import Adjustment
from .decisions import UNCHANGED, Decision
from .lateness import MARKED_LATE, Policy
from .marks import Marks
from .waiting import list_flags


class Earlier(NamedTuple):
    """The score that an earlier release gave, to flag one that falls when it is graded anew."""

    score: float
    work: str  # its digest
    last_decision: int  # the id of the last that was made with that release


class Student(NamedTuple):
    result: Result  # with the assessment, and no scores yet
    adjustment: Adjustment
    deadline: datetime | None = None
    handed_in: datetime | None = None  # as a person gave it
    earlier: Earlier | None = None


class Scored(NamedTuple):
    result: Result
    marks: Marks  # on the answer that counts
    own: Marks  # on the student's own hand-in, which may not be their group's


class Scorer(NamedTuple):
    scheme: Scheme
    rubrics: list[Rubric]
    policy: Policy
    students: dict[str, Student]

    def score(self, members: list[str], decisions: list[Decision]) -> dict[str, Scored]:
        """Scores one student, or the members of a group, who share one answer and its marks."""
        own = {member: self.marks_of(member, decisions) for member in members}
        results = [with_marks(self.students[member].result, own[member]) for member in members]
        holder = self.share(results, own) if members[1:] else None
        scored = {}
        for result in results:
            marks = own[(holder or result).student_id]
            self.adjust(result, marks, members)
            self.watch_for_a_fall(result, marks)
            list_flags(result, marks)
            scored[result.student_id] = Scored(result, marks, own[result.student_id])
        return scored

    def marks_of(self, student: str, decisions: list[Decision]) -> Marks:
        own = [decision for decision in decisions if decision.counts_for(student)]
        return Marks(self.scheme, self.rubrics, self.students[student].result.assessment, own)

    def share(self, results: list[Result], own: dict[str, Marks]) -> Result | None:
        """Gives all the group's latest or best hand-in. Of equal ones, a marked one counts."""
        if not (holders := [result for result in results if result.assessment]):
            return None

        def merit(result: Result) -> tuple[object, ...]:
            student, time = result.student_id, result.handed_in
            scores = self.scheme.master.by_notebook(result.scores)
            penalty = self.policy.penalty(student, scores, time, self.students[student].deadline)
            worth, lateness = sum(scores) - penalty, time.timestamp() if time else 0
            is_marked = any(d.student == student for d, _ in own[student].set_by.values())
            order = (worth, lateness) if self.policy.best_counts else (lateness,)
            return result.is_assessed, *order, is_marked, worth

        holder = max(holders, key=merit)
        group = f"the group {holder.group}"
        times = {member: time for member in own if (time := self.students[member].handed_in)}
        if times:
            holder.handed_in = times.get(holder.student_id, max(times.values()))
            holder.routine = [flag for flag in holder.routine if flag != MARKED_LATE]
        if holder.handed_in and len(set(times.values())) > 1:
            several = f"{group} has several `handed_in` times in adjustments/"
            holder.flags.append(f"{several}, and {show_time(holder.handed_in)} counts")
        if len({result.assessment.digest for result in holders if result.assessment}) > 1:
            holder.flags.append(f"{group} handed in several answers, and this one counts")
        for result in (result for result in results if result is not holder):
            standing = own[result.student_id].standing
            if not all(decision.counts_for(holder.student_id) for decision, _ in standing):
                advice = f"put them on {holder.student_id}'s"
                result.flags.append(f"manual marks here do not count: {advice}")
            result.shares, result.routine, result.doubts = holder.student_id, [], []
            result.assessment, result.handed_in = holder.assessment, holder.handed_in
            result.scores, result.credit_back = holder.scores, holder.credit_back
            result.by_hand, result.comments = holder.by_hand, holder.comments
            result.unmarked = holder.unmarked
            result.notes.append(f"shares the submission of {holder.name or holder.student_id}")
        return holder

    def adjust(self, result: Result, marks: Marks, members: list[str]) -> None:
        """Applies lateness, adjustments/ and any decision on the whole hand-in."""
        student, most = self.students[result.student_id], self.scheme.master.max_score
        adjustment = student.adjustment
        if result.is_assessed:
            self.policy.apply(result, student.deadline, self.scheme.master)
        result.added, result.set_score = adjustment.add, adjustment.score
        reasons = adjustment.reasons + words_for([result.student_id], marks)
        result.reasons = list(dict.fromkeys(reasons))
        result.group_reasons = words_for(members, marks)
        for decision, _ in marks.layers_on([WHOLE_FILE]):
            if not decision.mark or decision.mark == UNCHANGED:
                continue
            start = result.earned if adjustment.score is None else adjustment.score
            final = decision.mark.score(Rubric(), start, most)
            if decision.typed is None and adjustment.score is None:
                result.added += final - start
                continue
            if decision.typed is not None and adjustment.score not in (None, final):
                counts = f"the final score of {points(final)} counts"
                result.flags.append(f"{counts}, and not {' and '.join(adjustment.places)}")
            result.set_score = final
        if (typed := max(result.set_score or 0, result.added)) > most:
            above = f"above the full {points(most)} points"
            result.flags.append(f"adjustments/ gives {points(typed)}, {above}")

    def watch_for_a_fall(self, result: Result, marks: Marks) -> None:
        """Flags a score that fell with an upgrade, until the desk or a row decides on it."""
        earlier = self.students[result.student_id].earlier
        if not (earlier and has_fallen(result, earlier)):
            return
        if all(decision.place <= earlier.last_decision for decision, _ in marks.reviews):
            fall = f"falls from {points(earlier.score)} to {points(result.score)}"
            result.flags.append(f"marked anew, the score of an unchanged answer {fall}")


def words_for(readers: list[str], marks: Marks) -> list[str]:
    """What was said about the whole hand-in, by decisions that named all of these students."""
    standing = [decision for decision, _ in marks.layers]
    whole = (d for d in marks.decisions if WHOLE_FILE in d.cells)
    own = [d for d in whole if {d.student, *d.members}.issuperset(readers)]
    at_the_desk = [d for d in own if d.source == "desk"][-1:]
    texts = [d.reason for d in own if d in standing]
    texts += [d.comment or "" for d in at_the_desk if d in standing or d.typed is None]
    return list(filter(None, texts))


def has_fallen(result: Result, earlier: Earlier | None) -> bool:
    if not (earlier and result.assessment and result.is_assessed):
        return False
    return result.assessment.digest == earlier.work and round(result.score or 0, 2) < earlier.score


def with_marks(unmarked: Result, marks: Marks) -> Result:
    """Gives a new result, with the scores and comments that the marks give its cells."""
    result = replace(unmarked, scores={}, comments={}, unmarked=[], waiting={})
    result.notes, result.flags = list(unmarked.notes), list(unmarked.flags)
    scheme, assessment = marks.scheme, result.assessment
    result.by_hand, result.decided_tests = [], []
    for cell, check in scheme.checks.items():
        layer = marks.set_by.get(cell)
        is_scored_alone = layer and (check.by_hand or layer.decision.source == "formgrader")
        if is_scored_alone or marks.extra(cell):
            result.by_hand.append(check.name)
        elif layer:
            result.decided_tests += [scheme.names[key] for key in layer.cells]
    if result.by_hand:
        marked = (c.shown_name for c in scheme.checks.values() if c.name in result.by_hand)
        result.notes.append(f"manual score for {', '.join(marked)}")
    for cell, name in scheme.names.items():
        if texts := list(filter(None, [marks.text_on(cell), *marks.reasons_on(cell)])):
            result.comments[name] = "\n\n".join(texts)
            result.notes.append(f"comment: {' '.join(result.comments[name].split())}")
    for cell, check in scheme.checks.items():
        if assessment and not assessment.unreadable:
            result.scores[check.name] = marks.total([cell])
            if cell not in marks.set_by or check.name not in result.by_hand:
                result.credit_back += assessment.credit.get(check.name, 0)
            if check.by_hand and cell not in marks.set_by:
                result.unmarked.append(check.name)
        if result.scores.get(check.name, 0) > check.points:
            above = f"the manual score for {check.name} is above its {points(check.points)} points"
            result.flags.append(above)
    result.decided, result.markers = list(described(marks)), markers_of(marks)
    for row in marks.overruled_rows:
        if all(later.score != row.typed for later, _ in marks.layers_on(row.cells)):
            what = f"{points(row.typed)} for {scheme.name_of(row.cells)} in {row.marker}"
            result.notes.append(f"{what} gave way to a later decision")
    return result


def markers_of(marks: Marks) -> dict[str, str]:
    """Says for each part that has a mark who gave the latest."""
    markers = {}
    for decision, cells in (layer for layer in marks.layers if layer.decision.sets_score):
        # A row's file is not named, since its name may give a student away.
        marker = "adjustments/" if decision.row else decision.marker
        for cell in marks.scheme.checks.keys() & cells:
            markers[marks.scheme.homes[cell]] = "" if decision.clears else marker
    return {part: marker for part, marker in markers.items() if marker}


def described(marks: Marks) -> list[str]:
    """Gives the report a line for each decision that counts, but for ordinary marking by hand."""
    lines = []
    for decision, cells in (layer for layer in marks.layers if layer in marks.reviews):
        is_whole = cells == (WHOLE_FILE,)
        if not (is_whole or cells[0] in marks.scheme.checks):
            continue
        if decision.source == "row" or marks.start_of(cells) == "automatic":
            score = decision.typed if is_whole else marks.total(cells)
            stands = score is None or decision.mark in (None, UNCHANGED)
            what = "stands" if stands else f"set to {points(score)}"
            name = marks.scheme.name_of(cells)
            lines.append(f"{name} {what} ({decision.marker}). {decision.reason}")
    return lines
