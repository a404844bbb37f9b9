"""What a student reads."""

import pytest

from holy_queens.puzzle.rules import first_clash
from support import (
    REFERENCE,
    WRONG,
    answer,
    edited,
    grade,
    handed_in,
    starting,
    students_kernel,
    write,
)

# For each wrong answer, words of the diagnosis that fit its label.
NAMED = """
a01 dead end; a02 edge; a03 direction; a04 walls change; a06 wrong kind; a07 beyond a wall;
a09 unfinished board; a10 some queens; a13 each row; a15 never tried; a16 not counted;
a17 attacks a given; a18 gives up; a19 not respected; a20 dead end; a22 stop at a *; a24 freed;
a25 where there is none; a26 queen is lost; a27 affects the next; a29 mixed up;
a31 no queen is to be added; a32 size; a34 wrong kind; a35 wrap; a37 fixed distance;
a39 visible examples; a40 not respected"""
DIAGNOSES = dict(entry.strip().split(" ", 1) for entry in NAMED.split(";"))
NEED_ROOM, BOTH_WRONG = ("a18", "a20"), ("a39", "a40")


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_gets_one_small_counterexample_that_can_be_pasted(assess, name):
    mistake, *others = assess(handed_in(answer(name))).mistakes
    assert bool(others) == (name in BOTH_WRONG)
    assert DIAGNOSES[name] in mistake.label
    assert name in NEED_ROOM or len(mistake.figures[0].text.split()) <= 16
    assert mistake.paste.count("\n") < 4
    with pytest.raises(AssertionError, match="not yet"):
        exec(mistake.paste, students_kernel(answer(name)))
    if name != "a18":  # whose board takes the model answer many seconds
        exec(mistake.paste, students_kernel(REFERENCE))


def test_an_exception_names_the_students_line_and_no_file_of_ours(assess):
    [mistake] = assess(handed_in(starting("search", "x = self.bord"))).mistakes
    assert "AttributeError" in mistake.fact
    assert [place.code for place in mistake.places] == ["x = self.bord"]
    assert ".py" not in mistake.fact


def test_a_wrong_propagate_answers_for_the_search_checks_that_it_trips(assess):
    [mistake] = assess(handed_in(answer("a07"))).mistakes
    assert mistake.label.startswith("propagate")
    assert "search_six" in mistake.checks


def test_where_no_pattern_fits_the_hint_comes_from_the_mend(assess):
    odd = edited(
        (
            "if self.board[row, col] == EMPTY:",
            "if self.board[row, col] == EMPTY and (row * 3 + col) % 7 != 4:",
        )
    )
    mistake = assess(handed_in(odd)).mistakes[0]
    assert "you left it empty" in mistake.fact
    assert mistake.hint == "When exactly should the condition on this line hold?"


def test_a_clash_is_drawn_as_a_line(assess):
    [mistake] = assess(handed_in(answer("a17"))).mistakes
    rows = tuple(mistake.figures[-1].text.replace(" ", "").split())
    (r, c), (other_r, other_c) = first_clash(rows)
    assert f"M{c + 0.5} {r + 0.5}L{other_c + 0.5} {other_r + 0.5}" in mistake.figures[-1].svg


def test_one_notebook_gets_its_findings_in_the_terminal(course, tmp_path):
    output = grade(course, write(tmp_path / "sample.ipynb", handed_in(answer("a07"))))
    assert "You marked row 0, column 2, but no queen can reach it." in output
    assert "check_propagate(HolyQueens" in output


def test_a_page_shows_no_hidden_test_and_stays_small(course, tmp_path):
    padding = "".join(f"\n    x{i} = [{'1<2,' * 30}]" for i in range(400))
    files = {
        "wrong.ipynb": handed_in(answer("a01")),
        "long.ipynb": handed_in(answer("a12") + padding),
    }
    grade(course, write(tmp_path / "class", files))
    assert "x1" in course.feedback("long").read_text()
    for student in ("wrong", "long"):
        page = course.feedback(student).read_text()
        assert len(page.encode()) < 300_000
        assert "hidden" not in page.split("</style>")[-1].replace("aria-hidden", "")
        assert "queen_row" not in page
