"""Any order of decisions and edits gives what a small model of the laws of marking gives."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from holy_queens.grader.desk.deciding import Overtaken
from paper import Paper, Question

FIRST, SECOND, CODE = "cell-" + "1" * 16, "cell-" + "2" * 16, "code_test"
students, cells = st.sampled_from("ab"), st.sampled_from([FIRST, SECOND, CODE])
scores, item_sets = st.sampled_from([0, 1, 1.5, 2]), st.sets(st.sampled_from([1, 2]))


@dataclass(eq=False)
class Given:
    """A person's word on one answer."""

    seen: tuple  # the answer, the points and the automatic score
    items: set = field(default_factory=set)
    typed: float | None = None
    change: float = 0
    is_cleared: bool = False
    counts: bool = True
    rival: "Given | None" = None  # which was found at the same time


class Laws(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.points, self.heading, self.has_first = {FIRST: 2, SECOND: 2, CODE: 2}, "Essay", True
        self.rubrics = {cell: ("full", {1: -1, 2: 0.5}) for cell in self.points}
        self.given = {(student, cell): [] for student in "ab" for cell in self.points}
        self.typed, self.rows, self.known_rows, self.file = {}, {}, {}, "mine"
        self.paper = Paper(Path(self.folder.name), *self.questions())
        self.paper.set_rubric(self.rubrics)
        self.last_seen = {answer: self.seen(*answer) for answer in self.given}

    def teardown(self):
        self.regrade(as_the_desk=False)
        self.folder.cleanup()

    # The model.

    def seen(self, student, cell):
        paper, points = self.paper, self.points[cell]
        answer = paper.answers[student].get("code" if cell == CODE else cell, "first")
        automatic = (
            min(points, paper.automatic[student].get(CODE, points)) if cell == CODE else None
        )
        return answer, points, automatic

    def take_up(self, student):
        """What is new elsewhere becomes a decision: first formgrader's, and then a row's."""
        for answer in (answer for answer in self.given if answer[0] == student):
            seen, rival = self.last_seen[answer], None
            if answer in self.typed:
                typed = self.typed.pop(answer)
                self.given[answer].append(
                    rival := Given(seen, typed=typed, is_cleared=typed is None)
                )
            score = self.rows.get(answer, (None, None))[1]
            if score is not None and (answer, score) not in self.known_rows:
                row = Given(
                    seen, typed=score, rival=rival if rival and rival.typed != score else None
                )
                self.given[answer].append(self.known_rows.setdefault((answer, score), row))
            for (other, own), row in self.known_rows.items():
                row.counts = own == score if other == answer else row.counts

    def expected(self, student, cell):
        """The score, and whether the answer waits."""
        answer, points, automatic = now = self.seen(student, cell)
        last = next((g for g in reversed(self.given[student, cell]) if g.counts), None)
        if not last or last.is_cleared:
            return automatic or 0, cell != CODE
        word, items = self.rubrics[cell]
        start = automatic if cell == CODE else points if word == "full" else 0
        start = start if last.typed is None else last.typed
        score = start + sum(items.get(item, 0) for item in last.items) + last.change
        has_changed = last.seen != now if last.typed is not None else last.seen[0] != answer
        return max(0, min(max(points, start), score)), has_changed or bool(last.rival)

    # The course.

    def questions(self):
        written = [Question(cell, self.points[cell]) for cell in (FIRST, SECOND) if self.has(cell)]
        written[0] = written[0]._replace(heading=self.heading)
        return [*written, Question(CODE, self.points[CODE], is_written=False)]

    def has(self, cell):
        return self.has_first or cell != FIRST

    def write_rows(self):
        rows = (f"{student},{name},{score}," for (student, _), (name, score) in self.rows.items())
        self.paper.set_rows(**{self.file: "\n".join(rows)})

    def check(self):
        for student in "ab":
            self.take_up(student)
        for student, cell in (answer for answer in self.given if self.has(answer[1])):
            score, waits = self.expected(student, cell)
            assert self.paper.results[student].scores[cell] == score
            assert bool(self.paper.waits(student, cell)) == waits
            shown = self.paper.formgrader_shows(
                student, cell, "coalesce(manual_score, auto_score, 0)"
            )
            assert shown == score
            self.last_seen[student, cell] = self.seen(student, cell)

    @rule(as_the_desk=st.booleans())
    def regrade(self, as_the_desk):
        self.paper.regrade(as_the_desk=as_the_desk)
        self.check()

    @rule(
        student=students,
        cell=cells,
        items=item_sets,
        typed=st.none() | scores,
        change=st.sampled_from([0, 0, 1, -0.5]),
        takes_back=st.sampled_from([False, False, False, True]),
    )
    def decide_at_the_desk(self, student, cell, items, typed, change, takes_back):
        if not self.has(cell):
            return
        items &= self.rubrics[cell][1].keys()
        mark = {"items": tuple(items), "typed": typed, "change": change}
        try:
            self.paper.at_the_desk(student, cell, takes_back=takes_back, **mark)
        except Overtaken:
            self.paper.at_the_desk(student, cell, takes_back=takes_back, **mark)
        self.take_up(student)
        given = Given(self.seen(student, cell), items, typed, change, takes_back)
        self.given[student, cell].append(given)

    @rule(student=students, cell=cells, typed=st.none() | scores)
    def type_in_formgrader(self, student, cell, typed):
        is_free = self.has(cell) and (student, cell) not in self.typed
        if is_free and typed != self.paper.formgrader_shows(student, cell):
            self.paper.in_formgrader(student, cell, manual_score=typed)
            self.typed[student, cell] = typed

    @rule(student=students)
    def add_to_a_comment_in_formgrader(self, student):
        """A comment is about the answer too, so this is done only where that cannot change."""
        if student == "b":
            text = self.paper.formgrader_shows(student, SECOND, "manual_comment") or ""
            self.paper.in_formgrader(student, SECOND, manual_comment=f"{text}\nAlso this.")

    @rule(student=students, cell=cells, score=st.none() | scores)
    def write_or_delete_a_row(self, student, cell, score):
        if self.has(cell):
            old = self.rows.pop((student, cell), None)
            is_known = any(answer == (student, cell) for answer, _ in self.known_rows)
            name = self.paper.name_of(cell)
            # A name that has passed to another question could repeat that one's row.
            is_clear = cell == CODE or not (self.was_renamed and (is_known or self.known_rows))
            if score is not None and is_clear:
                self.rows[student, cell] = old if old and old[1] == score else (name, score)
            self.write_rows()

    was_renamed = False

    @rule(name=st.sampled_from(["mine", "a copy", "zz"]))
    def save_the_rows_anew(self, name):
        self.file, self.rows = name, dict(reversed(self.rows.items()))
        self.write_rows()

    @rule(cell=cells, item=st.sampled_from([1, 2]), points=st.sampled_from([None, 0, -2, 1]))
    def edit_an_item(self, cell, item, points):
        start, items = self.rubrics[cell]
        items = {number: own for number, own in (items | {item: points}).items() if own is not None}
        self.rubrics[cell] = start, items
        self.paper.set_rubric(self.rubrics)

    @rule(cell=cells, start=st.sampled_from(["full", "zero"]))
    def choose_a_start(self, cell, start):
        self.rubrics[cell] = start, self.rubrics[cell][1]
        self.paper.set_rubric(self.rubrics)

    @rule(cell=st.sampled_from([SECOND, CODE]), points=st.sampled_from([2, 10]))
    def change_the_points(self, cell, points):
        self.points[cell] = points
        self.paper.set_master(*self.questions())
        self.check()

    @rule(heading=st.sampled_from(["Essay", "Esay"]), has_first=st.booleans())
    def change_the_heading_or_the_questions(self, heading, has_first):
        if self.rows or self.known_rows:  # a row names its question as the last run did
            self.regrade(as_the_desk=True)
        self.heading, self.has_first, self.was_renamed = heading, has_first, True
        self.paper.set_master(*self.questions())
        self.check()

    @rule(student=students, score=scores)
    def correct_a_test(self, student, score):
        self.paper.automatic[student][CODE] = score
        self.regrade(as_the_desk=False)

    @rule(answer=st.sampled_from([FIRST, SECOND, "code"]), text=st.sampled_from(["first", "next"]))
    def hand_in_again(self, answer, text):
        self.paper.answers["a"][answer] = text
        self.regrade(as_the_desk=False)

    @precondition(lambda self: not self.typed)
    @rule()
    def lose_the_gradebook(self):
        self.paper.course.gradebook.unlink()
        self.paper.register()
        self.regrade(as_the_desk=False)


TestLaws = pytest.mark.slow(Laws.TestCase)
TestLaws.settings = settings(max_examples=60, stateful_step_count=30, phases=[Phase.generate])
