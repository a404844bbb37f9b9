"""Decisions from the desk, formgrader and rows, in course.db and a real gradebook."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from nbgrader.api import Gradebook

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.course.rubric import read_rubrics, save_item, save_start
from holy_queens.grader.desk.deciding import Overtaken
from holy_queens.grader.desk.earlier import form_of, listed
from holy_queens.grader.errors import Refusal
from holy_queens.grader.grades.decisions import Mark
from holy_queens.grader.results import BLANK
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.last_run import LastRun
from paper import Paper, Question
from support import exported, write

WHY, CODE = Question("why", 4), Question("code_test", 4, is_written=False)
MADE_UP = [f"cell-{digit * 16}" for digit in "123"]


@pytest.fixture
def paper(tmp_path):
    paper = Paper(tmp_path, WHY, CODE)
    paper.set_rubric({"why": ("full", {1: -1, 2: -2}), "code_test": ("", {1: -0.5})})
    return paper


def score(paper, cell="why", student="a"):
    paper.regrade()
    return paper.results[student].scores[cell]


def test_marks_stay_with_their_cells_when_a_question_above_goes_or_a_heading_changes(tmp_path):
    first, second, third = (Question(cell, 4) for cell in MADE_UP)
    paper = Paper(tmp_path, first._replace(heading="Esays"), second, third)
    paper.set_rubric({second.cell: ("full", {1: -1})})
    paper.at_the_desk("a", second.cell, items=(1,))
    paper.set_rows(mine="b,Esays (2),2,")
    paper.regrade()
    for heading in ("Esays", "Essays"):
        assert paper.set_master(second._replace(heading=heading), third) == {"a": 3, "b": 2}
        assert [result.unmarked for result in paper.results.values()] == [[third.cell]] * 2
        assert len(paper.course.warnings) == (heading == "Esays")  # which names the third now


def test_a_row_that_is_edited_keeps_its_cells_though_its_name_has_passed_to_others(tmp_path):
    first, second, third = (Question(cell, 4) for cell in MADE_UP)
    paper = Paper(tmp_path, first._replace(heading="Essay"), second, third)
    paper.set_rows(mine="a,Essay (2),2,")
    paper.regrade()
    paper.set_master(second._replace(heading="Essay"), third)
    paper.set_rows(mine="a,Essay (2),3,")
    assert (score(paper, second.cell), paper.results["a"].unmarked) == (3, [third.cell])
    assert "which is now Essay. Correct 'Essay (2)'" in paper.course.warnings[0]
    paper.set_rows(mine="a,Essay,3,")
    assert (score(paper, second.cell), paper.course.warnings) == (3, [])


def test_questions_with_alike_names_have_their_own_marks(tmp_path):
    paper = Paper(tmp_path, Question("q1_1", 4), Question("q11", 4))
    paper.set_rows(mine="a,q1_1,1,\na,Q11,2,\nb,q 1 1,3,")
    paper.regrade()
    assert paper.results["a"].scores == {"q1_1": 1, "q11": 2}
    assert "'q 1 1' could be any of q1_1, q11" in paper.course.warnings[0]


def test_items_still_follow_after_a_comment_is_corrected_in_formgrader(paper):
    paper.at_the_desk("a", "why", "Nearly their", items=(1,))
    paper.regrade()
    assert paper.formgrader_shows("a", "why", "manual_comment") == "Item 1 (−1)\nNearly their"
    paper.in_formgrader("a", "why", manual_comment="Item 1 (−1)\r\nNearly there")
    paper.set_rubric({"why": ("full", {1: -3})})
    assert score(paper) == paper.formgrader_shows("a", "why") == 1
    assert paper.formgrader_shows("a", "why", "manual_comment") == "Item 1 (−3)\nNearly there"


def test_an_appeals_reason_outlives_a_corrected_comment(paper):
    paper.in_formgrader("a", "why", manual_score=1)
    paper.regrade()
    paper.set_rows(appeals="a,why,4,Appeal upheld")
    paper.regrade()
    paper.in_formgrader("a", "why", manual_comment="Brief")
    assert (score(paper), paper.results["a"].comments["why"]) == (4, "Brief\n\nAppeal upheld")


@pytest.mark.parametrize(
    "files",
    [
        {"renamed": "a,why,1,Weak"},
        {"mine": "b,why,2,\na,why,1,Weak"},
        {"mine": "a,why,1,Weak", "mine (1)": "a,why,1,Weak"},
        {"mine": 'A,WHY,"1,0",Rather weak'},
        {"mine": "a,why,one,Weak"},
    ],
)
def test_an_overruled_row_does_not_come_back(paper, files):
    paper.set_rows(mine="a,why,1,Weak")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=3)
    for now in (files, {"mine": "a,why,1,Weak"}):
        paper.set_rows(**now)
        assert score(paper) == 3
    assert "1 for why in adjustments/paper/mine.csv gave way" in paper.results["a"].note


def test_deleting_a_row_takes_its_decision_back(paper):
    paper.at_the_desk("a", "why", items=(1,))
    paper.set_rows(mine="a,why,1,")
    assert score(paper) == 1
    paper.set_rows()
    assert score(paper) == 3


@pytest.mark.parametrize("other", ["formgrader", "row"])
def test_two_new_marks_on_one_answer_make_it_wait_until_one_is_left(paper, other):
    if other == "formgrader":
        paper.in_formgrader("a", "why", manual_score=1)
    paper.set_rows(second="a,why,4,", first="a,why,1," * (other == "row"))
    assert score(paper) == 4
    assert "may be later" in paper.waits("a", "why")
    paper.set_rows(first="a,why,1," * (other == "row"))
    assert (score(paper), paper.waits("a", "why")) == (1, "")


@pytest.mark.parametrize("change", ["item", "formgrader", "row", "test"])
def test_a_marker_is_told_what_changed_under_their_page(paper, change):
    page = paper.page("a", "code_test")
    if change == "item":
        paper.set_rubric({"code_test": ("", {1: -2})})
    elif change == "formgrader":
        paper.in_formgrader("a", "code_test", manual_score=1)
    elif change == "row":
        paper.set_rows(mine="a,code,1,")
    else:
        paper.automatic["a"] = {"code_test": 3}
        paper.regrade()
    with pytest.raises(Overtaken) as told:
        paper.at_the_desk("a", "code_test", page=page, items=(1,))
    page.students, page.rubric = [told.value.now], told.value.rubric
    paper.at_the_desk("a", "code_test", page=page, items=(1,))
    assert score(paper, "code_test") == {"item": 2, "test": 2.5}.get(change, 3.5)


def test_bring_back_gives_the_score_beside_it(paper):
    paper.at_the_desk("a", "code_test", items=(1,))
    paper.at_the_desk("a", "code_test", typed=1)
    paper.set_rubric({"code_test": ("", {1: 0})})
    queue = paper.queue("code_test")
    _, earlier = listed(queue, "a", queue.current.decisions_on("a")["a"])
    assert (earlier.score, earlier.words) == ("3.5", "Item 1 (−0.5)")
    mark = earlier.form["mark"]
    paper.at_the_desk("a", "code_test", items=mark.items, typed=mark.typed, included=mark.included)
    assert score(paper, "code_test") == 3.5


def test_clearing_a_score_in_formgrader_takes_the_desks_mark_back(paper):
    paper.at_the_desk("a", "code_test", items=(1,))
    assert score(paper, "code_test") == paper.formgrader_shows("a", "code_test") == 3.5
    paper.in_formgrader("a", "code_test", manual_score=None)
    assert (score(paper, "code_test"), paper.results["a"].comments) == (4, {})


def test_extra_credit_comes_on_top_of_a_mark_that_still_follows(paper):
    paper.at_the_desk("a", "why", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "why", extra_credit=0.5)
    paper.set_rubric({"why": ("full", {1: -2})})
    assert score(paper) == 2.5
    assert exported(paper.course)["a"] == "6.5"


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


def test_a_word_on_one_members_hand_in_reaches_only_those_who_were_named(paper):
    paper.at_the_desk("a", "all", "Your medical note is in order")
    paper.set_rows("student,group", groups="a,Red\nb,Red")
    page = paper.page("a", "all")
    paper.regrade()
    assert [len(result.reasons) for result in paper.results.values()] == [1, 0]
    with pytest.raises(Refusal, match="group has changed"):
        paper.at_the_desk("a", "all", "Well done", page=page)
    paper.at_the_desk("a", "all", "Well done")
    paper.regrade()
    assert paper.results["b"].reasons == paper.results["b"].group_reasons == ["Well done"]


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


def in_nbgrader(paper, due=None, days=None):
    with Gradebook(f"sqlite:///{paper.course.gradebook}") as book:
        if due:
            book.update_or_create_assignment("paper", duedate=due)
        if days:
            book.grant_extension("paper", "a", days=days)


def test_an_extension_given_in_nbgrader_counts_beside_our_deadline(paper):
    paper.handed_in = dict.fromkeys("ab", "2026-03-03 10:00+00:00")
    late = {"due": "2026-03-01 12:00 UTC", "penalty": "25"}
    assert paper.regrade(**late) == {"a": 2, "b": 2}
    in_nbgrader(paper, days=2)
    assert paper.regrade(**late) == paper.regrade(**late) == {"a": 4, "b": 2}
    paper.course.gradebook.unlink()
    paper.register()
    assert paper.regrade(**late) == {"a": 4, "b": 2}


def test_nbgraders_own_due_date_is_kept_and_named_if_ours_differs(paper):
    paper.handed_in = dict.fromkeys("ab", "2026-03-03 10:00+00:00")
    in_nbgrader(paper, due="2026-03-02 12:00:00 UTC", days=1)
    assert paper.regrade("2026-03-01 12:00 UTC", "25") == {"a": 4, "b": 2}
    assert "nbgrader has the due date 2026-03-02 12:00" in paper.course.warnings[0]
    assert paper.regrade("none", "25") == {"a": 4, "b": 3}


def test_the_desk_keeps_a_rubrics_comments_and_reuses_no_id(paper):
    course, part = paper.course, Scheme(paper.master).parts["why"]
    write(course.rubric_file, "# Ours.\n")
    assert save_item(course, part, None, 'Says "so"', -1.0, given={1, 2}) == 3
    save_item(course, Scheme(paper.master).parts["code"], None, "Untidy", -1.0, given=set())
    save_start(course, part, "zero")
    save_item(course, part, None, "Right", 2.5, given=set())
    why, code = read_rubrics(course)
    assert (why.start, [item.points for item in why.items]) == ("zero", [-1, 2.5])
    assert (code.cells, len(code.items)) == (["paper/code_test"], 1)
    assert course.rubric_file.read_text().startswith("# Ours.")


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


def test_a_row_that_is_edited_back_to_an_overruled_score_is_a_new_decision(paper):
    paper.set_rows(mine="a,why,3,")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=1)
    for typed in (4, 3):
        paper.set_rows(mine=f"a,why,{typed},")
        assert (score(paper), paper.waits("a", "why")) == (typed, "")
    paper.set_rows()
    assert score(paper) == 1


def test_an_overruled_row_that_is_deleted_and_typed_again_makes_the_answer_wait(paper):
    paper.set_rows(mine="a,why,3,")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=1)
    for rows in ("", "a,why,3,"):
        paper.set_rows(mine=rows)
        assert score(paper) == 1
    assert "3 is back in adjustments/paper/mine.csv" in paper.waits("a", "why")
    paper.at_the_desk("a", "why", typed=1)
    assert (score(paper), paper.waits("a", "why")) == (1, "")


def test_a_mark_on_a_partners_own_answer_stays_there_when_they_become_a_group(paper):
    paper.answers["b"] = {"why": "another"}
    paper.regrade()
    paper.at_the_desk("a", "why", typed=4)
    paper.at_the_desk("b", "why", "Get well soon", typed=1)
    paper.set_rows("student,group", groups="a,Red\nb,Red")
    assert paper.regrade() == {"a": 8, "b": 8}
    assert paper.results["a"].comments == {}
    assert "manual marks here do not count" in paper.waits("b", "all")


@pytest.mark.parametrize(("typed", "shown"), [("Good", "Good"), ("Item one (−1)", "Item one")])
def test_an_items_line_can_be_reworded_in_formgrader_and_the_item_still_counts(paper, typed, shown):
    paper.at_the_desk("a", "why", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "why", manual_comment=typed)
    paper.set_rubric({"why": ("full", {1: -2})})
    assert (score(paper), paper.results["a"].comments["why"]) == (2, shown)
    assert paper.formgrader_shows("a", "why", "manual_comment") == shown


def test_an_older_copy_of_the_gradebook_brings_back_no_extension(paper, tmp_path):
    paper.handed_in, late = {"a": "2026-03-03 10:00+00:00"}, ("2026-03-01 12:00 UTC", "25")
    paper.set_rows("student,due", mine="a,2026-03-05")
    assert paper.regrade(*late)["a"] == 4
    shutil.copy(paper.course.gradebook, backup := tmp_path / "backup")
    paper.set_rows()
    assert paper.regrade(*late)["a"] == 2
    shutil.copy(backup, paper.course.gradebook)
    assert paper.regrade(*late)["a"] == 2
    assert "an older copy" in paper.course.warnings[0]
    assert paper.regrade(*late)["a"] == 2


def test_a_rubric_outlives_the_test_that_it_was_made_for(paper):
    paper.set_master(CODE._replace(further_tests=("new_test",)))
    paper.at_the_desk("a", "new_test", items=(1,))
    assert paper.set_master(Question("new_test", 1, is_written=False)) == {"a": 0.5, "b": 1}
    assert len(paper.queue("new_test").rubric.items) == 1


def test_the_desk_notices_a_score_that_is_typed_in_formgrader_a_second_time(paper):
    paper.in_formgrader("a", "why", manual_score=1)
    paper.at_the_desk("a", "code_test")
    paper.at_the_desk("a", "why", typed=3)
    assert paper.regrade(as_the_desk=True)["a"] == 7
    paper.in_formgrader("a", "why", manual_score=1)
    assert paper.regrade(as_the_desk=True)["a"] == 5


def test_extra_credit_from_a_page_that_was_open_meanwhile_undoes_no_mark(paper):
    paper.at_the_desk("a", "why", items=(2,))
    paper.regrade()
    paper.in_formgrader("a", "why", manual_score=None, extra_credit=1)
    assert score(paper) == 3
    assert paper.formgrader_shows("a", "why") == 2
    assert "with an earlier score" in paper.waits("a", "why")


def test_the_export_has_extra_credit_on_an_answer_that_is_not_marked_yet(paper):
    paper.in_formgrader("a", "why", extra_credit=1)
    assert paper.regrade()["a"] == 5
    assert exported(paper.course)["a"] == "5"


def form_on(paper, cell):
    queue = paper.queue(cell)
    return form_of(queue, queue.current.score("a", queue.current.decisions_on("a")["a"]).marks)


def test_the_form_has_an_item_that_still_counts_beside_a_score_from_formgrader(paper):
    paper.set_master(CODE._replace(further_tests=("second",)))
    paper.at_the_desk("a", "code_test", items=(1,))
    paper.regrade()
    paper.in_formgrader("a", "second", manual_score=0)
    assert paper.regrade()["a"] == 3.5
    assert form_on(paper, "code_test")["mark"] == Mark((1,), 3.5, included=(1,))


def test_an_answer_that_was_marked_when_it_was_blank_starts_afresh(paper):
    for paper.answers["a"]["why"] in (BLANK, "words"):
        paper.regrade()
        assert form_on(paper, "why")["mark"] == Mark()
        paper.at_the_desk("a", "why")


def test_the_reason_of_a_row_without_a_score_stays_for_as_long_as_the_row(paper):
    paper.set_rows(mine="a,why,,Read twice")
    paper.regrade()
    paper.at_the_desk("a", "why", typed=3)
    assert (score(paper), paper.results["a"].comments) == (3, {"why": "Read twice"})
