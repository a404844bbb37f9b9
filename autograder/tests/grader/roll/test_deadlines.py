"""Deadlines and extensions, ours beside those in nbgrader's gradebook."""

import shutil

from nbgrader.api import Gradebook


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
