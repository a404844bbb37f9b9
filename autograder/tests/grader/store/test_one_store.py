"""course.db keeps every decision, whatever happens to the master or the gradebook."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.last_run import LastRun
from paper import CODE, MADE_UP, WHY, Paper, Question, score
from support import exported


def test_marks_stay_with_their_cells_when_a_question_above_goes_or_a_heading_changes(tmp_path):
    first, second, third = (Question(cell, 4) for cell in MADE_UP)
    paper = Paper(tmp_path, first._replace(heading="Esays"), second, third)
    paper.set_rubric({second.cell: ("full", {1: -1})})
    paper.at_the_desk("a", second.cell, items=(1,))
    paper.set_rows(mine="b,Esays: question 2,2,")
    paper.regrade()
    for heading in ("Esays", "Essays"):
        assert paper.set_master(second._replace(heading=heading), third) == {"a": 3, "b": 2}
        assert [result.unmarked for result in paper.results.values()] == [[third.cell]] * 2
        assert len(paper.course.warnings) == (heading == "Esays")  # which names the third now


def test_a_damaged_decision_costs_no_other(paper):
    for typed in (1, 2, 3):
        paper.at_the_desk("a", "why", typed=typed)
    with sqlite3.connect(paper.course.database) as db:
        db.execute("UPDATE decision SET content = substr(content, 1, 30) WHERE id = 1")
    assert score(paper) == 3
    assert "Check the grade of a" in paper.course.warnings[0]


def test_a_question_that_leaves_and_returns_keeps_its_latest_mark(paper):
    paper.in_formgrader("a", "why", manual_score=1)
    paper.regrade()
    paper.at_the_desk("a", "why", items=(1,))
    paper.in_formgrader("b", "why", manual_score=2)
    assert paper.set_master(CODE) == {"a": 4, "b": 4}
    assert paper.set_master(WHY, CODE) == {"a": 7, "b": 6}
    assert paper.waits("a", "why") == paper.waits("b", "why") == ""


def test_a_lost_gradebook_loses_no_decision(paper):
    paper.at_the_desk("a", "why", items=(1,))
    paper.in_formgrader("b", "why", manual_score=2)
    paper.regrade()
    paper.course.gradebook.unlink()
    paper.at_the_desk("a", "code_test", typed=1)
    paper.register()
    assert paper.regrade() == {"a": 4, "b": 6}
    assert exported(paper.course) == {"a": "4", "b": "6"}


def test_an_older_copy_of_the_gradebook_undoes_nothing_and_takes_new_marks(paper, tmp_path):
    paper.at_the_desk("a", "why", typed=1)
    paper.regrade()
    shutil.copy(paper.course.gradebook, backup := tmp_path / "backup")
    paper.at_the_desk("a", "why", typed=3)
    paper.in_formgrader("b", "why", manual_score=2)
    paper.regrade()
    shutil.copy(backup, paper.course.gradebook)
    paper.in_formgrader("a", "code_test", manual_score=0)
    assert paper.regrade() == {"a": 3, "b": 6}
    paper.in_formgrader("a", "why", manual_score=1)
    assert score(paper) == 1


def test_a_student_whose_questions_moved_in_opposite_directions_is_listed(paper):
    paper.at_the_desk("a", "why", typed=1)
    paper.regrade()
    run, scheme = LastRun(), Scheme(paper.master)
    run.note(paper.results.values(), scheme)
    paper.set_rows(mine="a,why,3,\na,code,2,")
    paper.regrade()
    assert list(run.moves(paper.results.values(), scheme)) == ["a: 5 → 5; why 1 → 3; code 4 → 2"]
    run.note(paper.results.values(), scheme)
    paper.set_master(WHY, CODE._replace(cell="new_test"))
    assert list(run.moves(paper.results.values(), Scheme(paper.master))) == ["a: 5 → 7"]


def test_a_reader_of_both_files_never_holds_the_gradebook_against_a_writer_of_both(paper):
    """A writer locks course.db first, and so must a reader, or each waits for the other."""
    with open_store(paper.course, gradebook=True):
        other = sqlite3.connect(paper.course.database, timeout=0)
        with closing(other), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN EXCLUSIVE")


def test_several_markers_lose_nothing_while_the_class_is_recorded(tmp_path):
    paper = Paper(tmp_path, Question("why", 40), students="abc")

    def mark(student):
        for typed in range(1, 21):
            paper.at_the_desk(student, "why", typed=typed)

    with ThreadPoolExecutor(3) as pool:
        markers = [pool.submit(mark, student) for student in "abc"]
        for _ in range(20):
            paper.regrade(as_the_desk=True)
    assert [marker.result() for marker in markers] == [None] * 3
    assert paper.regrade(as_the_desk=True) == dict.fromkeys("abc", 20)
    assert exported(paper.course) == dict.fromkeys("abc", "20")


def test_a_mark_on_a_partners_own_answer_stays_there_when_they_become_a_group(paper):
    paper.answers["b"] = {"why": "another"}
    paper.regrade()
    paper.at_the_desk("a", "why", typed=4)
    paper.at_the_desk("b", "why", "Get well soon", typed=1)
    paper.set_rows("student,group", groups="a,Red\nb,Red")
    assert paper.regrade() == {"a": 8, "b": 8}
    assert paper.results["a"].comments == {}
    assert "manual marks here do not count" in paper.waits("b", "all")


def test_a_rubric_outlives_the_test_that_it_was_made_for(paper):
    paper.set_master(CODE._replace(further_tests=("new_test",)))
    paper.at_the_desk("a", "new_test", items=(1,))
    assert paper.set_master(Question("new_test", 1, is_written=False)) == {"a": 0.5, "b": 1}
    assert len(paper.queue("new_test").rubric.items) == 1
