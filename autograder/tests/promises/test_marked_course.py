"""A course that was marked at release 1.3's desk opens whole, and its marks obey the laws."""

import shutil

import pytest

from holy_queens.grader.desk.earlier import listed
from holy_queens.grader.desk.queue import Current, Queue
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import files_in
from holy_queens.grader.migrations.upgrade import opened
from holy_queens.grader.publishing.publish import publish_again
from marking_desk import ESSAY
from plain import plain_course
from stopping import stopping_at
from support import (
    cell_named,
    command,
    course_in,
    edit_master,
    exported,
    grades,
    regrade,
    released_course,
    scores,
    write,
)

pytestmark = pytest.mark.slow
CAUGHT_UP = {"pending": "5", "unseen": "4.5"}  # whose decisions had not reached the sheets


@pytest.fixture
def essay(tmp_path):
    return plain_course(released_course(tmp_path, "f0316b9").root, "essay")


def decisions_on(published, student, question):
    queue = Queue(Current(published), question)
    found = listed(queue, student, queue.current.decisions_on([student])[student])
    return [(line.score, line.words, line.decision.marker, line.counts) for line in found]


def test_the_desk_opens_it_with_every_score_item_comment_and_earlier_decision(essay):
    before = scores(essay)
    published = publish_again(essay, None)
    assert scores(essay) == before | CAUGHT_UP
    assert exported(essay) == scores(essay) | {"right": "0", "walls": "0"}  # of Holy Queens
    assert published.graded.moved == ["pending: 2 → 5", "unseen: 2 → 4.5"]
    assert published.graded.warnings == []
    results = published.roll.results
    assert {student: r.comments for student, r in results.items() if r.comments} == {
        "appealed": {"why": "Too brief\n\nAppeal upheld"},
        "blank": {"why": "Nothing here"},
        "changed": {"why": "Vague (−0.5)"},
        "formgrader": {"double": "Short", "why": "Well put"},
        "items": {"why": "No count of steps (−1)\nVague (−0.5)\nSee the notes"},
        "overruled": {"double_test": "Not copied"},
        "pending": {"why": "No count of steps (−1)"},
        "reworded": {"why": "No count of steps (−1)\nNearly there"},
        "tests": {"double_test": "Untidy (−0.5)\nIt works"},
        "typed": {"why": "No count of steps\nBetter than it looks"},
    }
    assert results["pdf"].reasons == ["Marked from the PDF"]
    assert [student for student, result in results.items() if result.flags] == ["changed"]
    assert decisions_on(published, "overruled", "double") == [
        ("1.5", "Not copied", "sample_marker", True),
        ("1.5", "", "adjustments/essay/review.csv", False),
        ("0.5", "Mostly copied", "adjustments/essay/appeals.csv", False),
        ("0", "Copied", "adjustments/essay/appeals.csv", False),
    ]
    assert [line[0] for line in decisions_on(published, "typed", "why")] == ["3.5", "1"]
    assert essay.rubric_file.read_text().startswith("# Agreed with the assistants.")


def test_both_assignments_keep_their_scores_when_they_are_graded_again(essay):
    queens = course_in(essay.root)
    before, upgraded = scores(queens), scores(essay) | CAUGHT_UP
    credit = grades(queens)["walls"]["credit_back"]
    assert "moved" not in regrade(queens)
    assert scores(queens) == before == {"right": "50", "walls": "37"}
    assert grades(queens)["walls"]["credit_back"] == credit
    assert "set by your instructor</td>" not in queens.feedback("walls").read_text()
    assert "Clear code (+2)" in queens.feedback("walls").read_text()
    output = regrade(essay, *ESSAY)
    assert scores(essay) == upgraded
    assert "Needs a person\n  changed: the answer has changed" in output
    assert "nbgrader" not in output and "Take note" not in output
    assert "tests: 1.5 → 0.75" in regrade(essay, *ESSAY, "--extend", "tests=none")


def test_its_marks_then_follow_the_points_and_the_rubric(essay):
    def to_ten(notebook):
        cell_named(notebook, "why")["metadata"]["nbgrader"]["points"] = 10

    edit_master(essay, to_ten)
    write(essay.rubric_file, essay.rubric_file.read_text().replace("-1\n", "-2\n"))
    shutil.rmtree(essay.input("adjustments"))
    regrade(essay, *ESSAY)
    rows = grades(essay)
    followed = {"items": "7.5", "full": "10", "reworded": "8", "pending": "8", "blank": "0"}
    stayed = {"typed": "3.5", "formgrader": "3", "appealed": "1", "unseen": "2.5"}
    assert {student: rows[student]["why"] for student in followed | stayed} == followed | stayed
    assert [s for s in followed | stayed if "points have gone" in rows[s]["note"]] == [*stayed]
    assert (rows["tests"]["double"], rows["pdf"]["score"]) == ("1.5", "2.5")


@pytest.mark.parametrize("line", ["typed", "overruled", "items"])
def test_a_damaged_line_of_its_journal_moves_no_score(essay, line):
    before, journal = scores(essay), essay.state("decisions.jsonl")
    write(journal, journal.read_text().replace(f'"student":"{line}"', "\0", 1))
    assert "leaves out 1 line" in publish_again(essay, None).graded.warnings[0]
    assert scores(essay) == before | CAUGHT_UP


def test_the_desk_asks_for_grade_if_the_questions_had_other_names(essay):
    publish_again(essay, None)
    kept = essay.state("assessed/items.json")
    write(kept, kept.read_text().replace('"spans": {"double"', '"spans": {"Part D"'))
    with pytest.raises(Refusal, match="Run `holy-queens grade"):
        publish_again(essay, None)


def test_a_lost_gradebook_loses_only_what_no_run_had_seen(essay):
    before = scores(essay)
    essay.gradebook.unlink()
    regrade(essay, *ESSAY)
    assert scores(essay) == before | {"pending": "5"}


def test_a_stop_at_each_write_of_the_upgrade_loses_nothing(essay, tmp_path):
    def copy_of(name):
        return plain_course(shutil.copytree(essay.root, tmp_path / name), "essay")

    def outcome(course):
        published = publish_again(course, None)
        return course.output("grades.csv").read_text(), published.graded.moved

    expected = outcome(copy_of("clean"))
    for number in range(1, 100):
        copy = copy_of(str(number))
        try:
            with stopping_at(number), opened(copy):
                break
        except KeyboardInterrupt:
            assert outcome(plain_course(copy.root, "essay")) == expected, number
    assert 8 < number < 99


def test_a_dry_run_and_a_new_term_leave_it_as_it_is(essay, tmp_path):
    before = files_in(essay.root)
    assert "pending: 2 → 5" in regrade(essay, *ESSAY, "--dry-run")
    command("init", tmp_path / "next", "--from", essay.root, "--name", "hw5")
    assert files_in(essay.root) == before
    assert '"hw5/propagate_1"' in (tmp_path / "next/rubrics/hw5.toml").read_text()


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_renamed_notebook_and_a_removed_question_change_no_other_mark(essay, is_upgraded):
    if is_upgraded:
        publish_again(essay, None)
    before = grades(essay)
    edit_master(essay, lambda notebook: notebook["cells"].remove(cell_named(notebook, "why")))
    essay.master.rename(essay.master.with_name("week1.ipynb"))
    output = regrade(essay := plain_course(essay.root, "essay"), *ESSAY)
    assert [row["double"] for row in grades(essay).values()] == [
        r["double"] for r in before.values()
    ]
    assert "has changed since" not in output
    assert "Untidy (−0.5)" in essay.feedback("tests").read_text()


def test_a_notebook_that_is_renamed_before_the_upgrade_keeps_every_mark(essay):
    before = scores(essay)
    essay.master.rename(essay.master.with_name("week1.ipynb"))
    write(essay.rubric_file, essay.rubric_file.read_text().replace("-0.5\n", "0\n", 1))
    output = regrade(plain_course(essay.root, "essay"), *ESSAY)
    assert scores(essay) == before | CAUGHT_UP | {"items": "5", "changed": "6"}
    assert "changed: the answer has changed" in output


def test_a_damaged_record_of_the_last_run_stops_nothing(essay):
    before = scores(essay)
    write(essay.state("history.json"), "{")
    output = regrade(essay, *ESSAY)
    assert scores(essay) == before | CAUGHT_UP
    assert "was damaged" in output and "is missing or" not in output
    assert output.count("the answer has changed") == 1
