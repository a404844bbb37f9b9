"""Any order of decisions and edits gives what a small model of the laws of marking gives."""

import itertools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from holy_queens.grader.desk.deciding import Overtaken
from paper import Paper, Question

# Two written questions under one heading, one with a test, and one whose second test may go.
FIRST, SECOND, CODE, PAIR = "cell-" + "1" * 16, "cell-" + "2" * 16, "code_test", "pair_test"
WRITTEN = FIRST, SECOND
students, cells = st.sampled_from("ab"), st.sampled_from([*WRITTEN, CODE, PAIR])
scores, item_sets = st.sampled_from([0, 1, 1.5, 2]), st.sets(st.sampled_from([1, 2]))


@dataclass(eq=False)
class Given:
    """A person's word on one answer."""

    seen: tuple  # the answer, the points and the automatic score
    items: set = field(default_factory=set)
    typed: float | None = None
    change: float = 0
    is_cleared: bool = False
    is_from_desk: bool = False
    counts: bool = True
    has_rival: bool = False  # which was found at the same time
    is_back: bool = False  # a row that was deleted, and that nobody has looked at since its return


class Laws(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.words = tempfile.TemporaryDirectory(), itertools.count()
        self.points = dict.fromkeys([*WRITTEN, CODE, PAIR], 2)
        self.heading, self.has_first, self.second_tests = "Essay", True, ()
        self.rubrics = {cell: ("full", {1: -1, 2: 0.5}) for cell in self.points}
        self.given = {(student, cell): [] for student in "ab" for cell in self.points}
        self.comments = dict.fromkeys(self.given, "")
        self.typed, self.rows, self.file = {}, {}, "mine"  # as they stand elsewhere
        self.known_rows, self.known_files, self.was_renamed = {}, {}, False
        self.paper = Paper(Path(self.folder.name), *self.questions())
        self.paper.set_rubric(self.rubrics)
        self.last_seen = {answer: self.seen(*answer) for answer in self.given}

    def teardown(self):
        self.regrade(as_the_desk=False)
        self.folder.cleanup()

    # The model.

    def seen(self, student, cell):
        answers, points = self.paper.answers[student], self.points[cell]
        if cell in WRITTEN:
            return answers.get(cell, "first"), points, None
        more = len(self.second_tests) if cell == PAIR else 0
        automatic = min(points, self.paper.automatic[student].get(cell, points))
        return answers.get("code", "first"), points + more, automatic + more

    def take_up(self, student):
        """What is new elsewhere becomes a decision: first formgrader's, and then a row's."""
        for answer in (answer for answer in self.given if answer[0] == student):
            given, seen, rivals = self.given[answer], self.last_seen[answer], []
            if answer in self.typed:
                rivals = [typed := self.typed.pop(answer)]
                self.add(answer, Given(seen, typed=typed, is_cleared=typed is None))
            score = self.rows.get(answer, (None, None))[1]
            known = self.known_rows.setdefault(answer, {})
            last = next((own for own, row in known.items() if row.counts), None)
            if last is not None and (score != last or self.known_files[answer] != self.file):
                known[last].counts, known[last].is_back = score == last, False
            if score in known and last is None:
                known[score].counts = known[score].is_back = True
            elif score not in (None, last):
                has_rival = rivals not in ([], [score])
                self.add(answer, Given(seen, typed=score, has_rival=has_rival))
                known[score] = given[-1]
            self.known_files[answer] = self.file

    def add(self, answer, given):
        for earlier in self.given[answer]:
            earlier.is_back = False
        self.given[answer].append(given)

    def expected(self, student, cell):
        """The score, and whether the answer waits."""
        answer, points, automatic = now = self.seen(student, cell)
        counting = [given for given in self.given[student, cell] if given.counts]
        is_back = any(given.is_back for given in counting[:-1])
        if not counting or counting[-1].is_cleared:
            return automatic or 0, cell in WRITTEN or is_back
        last, (word, items) = counting[-1], self.rubrics[cell]
        start = automatic if cell not in WRITTEN else points if word == "full" else 0
        start = start if last.typed is None else last.typed
        score = start + sum(items.get(item, 0) for item in last.items) + last.change
        has_changed = last.seen != now if last.typed is not None else last.seen[0] != answer
        return max(0, min(max(points, start), score)), has_changed or last.has_rival or is_back

    # The course.

    def questions(self):
        written = [Question(cell, self.points[cell]) for cell in WRITTEN if self.has(cell)]
        written[0] = written[0]._replace(heading=self.heading)
        pair = Question(PAIR, self.points[PAIR], "", False, self.second_tests)
        return [*written, Question(CODE, self.points[CODE], is_written=False), pair]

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
            result, own = self.paper.results[student], [cell, *self.second_tests * (cell == PAIR)]
            assert result.score_for(own) == score
            assert bool(self.paper.waits(student, cell)) == waits
            column = "coalesce(manual_score, auto_score, 0)"
            assert sum(self.paper.formgrader_shows(student, name, column) for name in own) == score
            lines = result.comments.get(own[-1], "").split("\n")
            words = [line for line in lines if not line.startswith("Item")]
            counting = [given for given in self.given[student, cell] if given.counts]
            is_shown = cell in WRITTEN or (counting and counting[-1].is_from_desk)
            assert "\n".join(words) == (self.comments[student, cell] if is_shown else "")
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
        """A comment is about the answer too, so only the student whose answers stay gets any."""
        if not self.has(cell):
            return
        answer, items = (student, cell), items & self.rubrics[cell][1].keys()
        comment = f"Word {next(self.words)}" if student == "b" and not takes_back else ""
        mark = {"items": tuple(items), "typed": typed, "change": change}
        has_news = answer in self.typed or answer in self.rows or self.known_rows.get(answer)
        try:
            self.paper.at_the_desk(student, cell, comment, takes_back, **mark)
            assert answer not in self.typed
        except Overtaken:
            assert has_news or "Also" in self.comments[answer]
            self.paper.at_the_desk(student, cell, comment, takes_back, **mark)
        self.take_up(student)
        self.add(answer, Given(self.seen(student, cell), items, typed, change, takes_back, True))
        self.comments[answer] = comment

    @rule(student=students, cell=st.sampled_from([*WRITTEN, CODE]), typed=st.none() | scores)
    def type_in_formgrader(self, student, cell, typed):
        is_free = self.has(cell) and (student, cell) not in self.typed
        if is_free and typed != self.paper.formgrader_shows(student, cell):
            self.paper.in_formgrader(student, cell, manual_score=typed)
            self.typed[student, cell] = typed

    @rule()
    def add_to_a_comment_in_formgrader(self):
        text = self.paper.formgrader_shows("b", SECOND, "manual_comment") or ""
        text = f"{text}\nAlso {next(self.words)}".strip()
        self.paper.in_formgrader("b", SECOND, manual_comment=text)
        lines = (line for line in text.split("\n") if not line.startswith("Item"))
        self.comments["b", SECOND] = "\n".join(lines)

    @rule(student=students, cell=cells, score=st.none() | scores)
    def write_or_delete_a_row(self, student, cell, score):
        """No row is written under a name that has passed from one question to another."""
        if self.has(cell):
            old = self.rows.pop((student, cell), None)
            if score is not None and not (cell in WRITTEN and self.was_renamed):
                self.rows[student, cell] = self.paper.name_of(cell), score
            elif score is not None and old:
                self.rows[student, cell] = old[0], score
            self.write_rows()

    @rule(name=st.sampled_from(["mine", "a copy", "zz"]))
    def save_the_rows_anew(self, name):
        self.file, self.rows = name, dict(reversed(self.rows.items()))
        self.write_rows()

    @rule(cell=cells, item=st.sampled_from([1, 2]), points=st.sampled_from([None, 0, -2, 1]))
    def edit_an_item(self, cell, item, points):
        """An older item stays, so that the rubric is never wholly new."""
        start, items = self.rubrics[cell]
        items = {n: own for n, own in (items | {item: points}).items() if own is not None}
        self.rubrics[cell] = start, {0: 0} | items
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

    @rule()
    def add_or_remove_a_test(self):
        if self.second_tests:  # a row is bound to the cells that are there when it is first seen
            self.regrade(as_the_desk=True)
        self.second_tests = () if self.second_tests else ("second_test",)
        self.paper.set_master(*self.questions())
        self.check()

    @rule(heading=st.sampled_from(["Essay", "Esay"]), has_first=st.booleans())
    def change_the_heading_or_the_questions(self, heading, has_first):
        if self.rows or any(self.known_rows.values()):  # a row has the names of the last run
            self.regrade(as_the_desk=True)
            self.was_renamed = True
        self.heading, self.has_first = heading, has_first
        self.paper.set_master(*self.questions())
        self.check()

    @rule(student=students, cell=st.sampled_from([CODE, PAIR]), score=scores)
    def correct_a_test(self, student, cell, score):
        self.paper.automatic[student][cell] = score
        self.regrade(as_the_desk=False)

    @rule(answer=st.sampled_from([*WRITTEN, "code"]), text=st.sampled_from(["first", "next"]))
    def hand_in_again(self, answer, text):
        self.paper.answers["a"][answer] = text
        self.regrade(as_the_desk=False)

    @precondition(lambda self: not self.typed and "Also" not in self.comments["b", SECOND])
    @rule()
    def lose_the_gradebook(self):
        self.paper.course.gradebook.unlink()
        self.paper.register()
        self.regrade(as_the_desk=False)


TestLaws = pytest.mark.slow(Laws.TestCase)
# Shrinking a failure takes minutes, so it is left to whoever looks into one.
TestLaws.settings = settings(max_examples=60, stateful_step_count=30, phases=[Phase.generate])
