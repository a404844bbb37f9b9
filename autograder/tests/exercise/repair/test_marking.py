"""A mistake costs what a careful teacher would take for it."""

import csv
import itertools
import json
import random
import re
import shutil
import textwrap
from statistics import mean, median

import pytest
from nbgrader.api import Gradebook

from one_edit import one_edit_answers, wrong_methods
from support import (
    DATA,
    FULL,
    REFERENCE,
    STUB,
    answer,
    edited,
    exported,
    flags_of,
    grade,
    grades,
    handed_in,
    marked,
    released_course,
    scores,
    starting,
    total,
    write,
)

EDGE = edited(("0 <= row", "0 < row"))
SLIPS = {
    "comparison": ("0 <= row", "0 < row"),
    "sign": ("(1, 1),", "(1, -1),"),
    "name": ("col < self.num_cols", "col < self.num_rows"),
    "misspelling": ("== WALL", "== WAL"),
    "break": ("break", "continue"),
    "direction": ("(1, -1),  (1, 0),  (1, 1),", "(1, -1),  (1, 0),"),
    "colon": ("in directions:", "in directions"),
    "bracket": ("HolyQueens(guess)", "HolyQueens(guess"),
    "return": ("return solution", "solution"),
    "truth": ("solution is not None", "solution"),
    "swap": ("guess[row, col]", "guess[col, row]"),
    "indentation": ("        return None", "            return None"),
}


def both(assessment):
    return marked(assessment, "propagate"), marked(assessment, "search")


def with_bodies(propagate, search):
    code = STUB
    for body in (propagate, search):
        code = code.replace(
            "raise NotImplementedError()", textwrap.indent(body, " " * 8).strip(), 1
        )
    return code


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_charged_once_and_its_line_is_named(assess_briefly, name):
    old, new = SLIPS[name]
    assessment = assess_briefly(handed_in(edited((old, new))))
    [mistake] = assessment.mistakes
    assert sorted(both(assessment)) == [20, 25]
    assert mistake.places[0].line == REFERENCE[: REFERENCE.index(old)].count("\n") + 1
    assert mistake.diff


def test_two_indices_in_the_wrong_order_are_one_slip(assess):
    code = edited(("board[rr][cc] == EMPTY", "board[cc][rr] == EMPTY"), code=answer("a12"))
    assert both(assess(handed_in(code))) == (20, 25)


def test_a_slip_in_a_helper_that_both_methods_use_is_charged_once(assess):
    code = edited(("c::dc", "c::dr"), code=answer("a05"))
    assessment = assess(handed_in(code))
    [mistake] = assessment.mistakes
    assert both(assessment) == (20, 25)
    assert "c::dr" in mistake.places[0].code


def test_a_forgotten_edge_costs_a_part_although_every_call_crashes(assess):
    code = edited((" < self.num_rows", ""), (" < self.num_cols", ""))
    assessment = assess(handed_in(code))
    assert both(assessment) == (15, 25)
    assert "a step off the board" in assessment.mistakes[0].label


def test_a_crash_in_propagate_is_not_told_again_for_a_wrong_search(assess):
    code = with_bodies("1 / 0", "self.propagate()\nreturn self.board")
    facts = [mistake.fact for mistake in assess(handed_in(code)).mistakes]
    assert ["ZeroDivisionError" in fact for fact in facts] == [True, False]


def test_a_second_edit_can_follow_a_first(assess):
    code = edited(SLIPS["truth"], ("        return None", "        return False"))
    assessment = assess(handed_in(code))
    assert both(assessment) == (25, 15)
    assert [len(mistake.places) for mistake in assessment.mistakes] == [1, 1]


@pytest.mark.parametrize("body", ["pass", "return None", "return self.board"])
def test_a_trivial_answer_gets_nothing(assess, body):
    assert marked(assess(handed_in(with_bodies(body, body)))) == 0


@pytest.mark.parametrize(
    "body", ["raise NotImplementedError()", "pass", "for x in\n    (if", "1 / 0"]
)
def test_each_method_keeps_its_points_whatever_the_other_does(assess, body):
    solutions = re.findall(r"(?s)### BEGIN SOLUTION.*?### END SOLUTION", REFERENCE)
    for solution, expected in zip(solutions, [(0, 25), (25, 0)]):
        code = REFERENCE.replace(solution, textwrap.indent(body, " " * 8).strip())
        assert both(assess(handed_in(code))) == expected


@pytest.mark.parametrize(
    "loop",
    ["np.argwhere(self.board == QUEEN)  # each queen's place", "np.where(self.board == QUEEN):"],
)
def test_a_slip_in_the_loop_over_the_queens_costs_one_slip(assess, loop):
    assert (
        marked(assess(handed_in(edited(("np.argwhere(self.board == QUEEN).tolist():", loop)))))
        == 45
    )


def test_hard_coding_gets_no_credit_back_and_is_flagged(assess):
    lookup = (
        "if self.board.shape == (5, 6) and self.board[1, 1] == self.board[3, 2] == QUEEN:\n"
        "    self.board = read_board(['***...', '*Q*##.', '***##.', '**Q***', '.****.'])\n"
        "    return"
    )
    half_right = edited(
        ("in directions:", "in directions[:4]:"), code=starting("propagate", lookup)
    )
    assessment = assess(handed_in(half_right))
    assert marked(assessment, "propagate") == total(assessment, "propagate") == 0
    assert "hard-coding" in flags_of(assessment)[0]


def test_the_marks_are_near_the_markers(assess):
    marks = json.loads((DATA / "answers/marks.json").read_text())
    distances = []
    for file, entry in marks.items():
        assessment = assess(handed_in(answer(file[:-3])))
        assert marked(assessment) == FULL - sum(m.cost for m in assessment.mistakes) < FULL
        distances.append(abs(marked(assessment) - median(map(sum, entry["marks"]))))
    assert mean(distances) <= 2.5
    assert sum(distance > 10 for distance in distances) <= len(marks) / 10


@pytest.mark.parametrize("name", ["a05", "a12", "a33"])
def test_any_wrong_edit_loses_points_and_one_in_propagate_spares_search(assessor, name):
    codes = [code for code, _, _ in one_edit_answers(answer(name))]
    random.Random(1).shuffle(codes)
    labelled = ((code, wrong_methods(code, assessor.launcher)) for code in codes)
    wrong = list(itertools.islice((pair for pair in labelled if "propagate" in pair[1]), 2))
    assert len(wrong) == 2
    for code, _ in wrong:
        assessment = assessor.assess(handed_in(code))
        assert marked(assessment, "propagate") < marked(assessment, "search") == 25


BACKWARDS = """
self.propagate()
if np.sum(self.board == QUEEN) == total_num_queens:
    return self.board
for r, c in np.argwhere(self.board == EMPTY):
    before = self.board.copy()
    self.board[r, c] = QUEEN
    if self.search(total_num_queens) is not None:
        return self.board
    before = self.board
return None
"""
COMMON = {
    "no return": (edited(SLIPS["return"]), "How does the caller get to know it?"),
    "no use of the result": (
        edited(("solution = Holy", "solution = None; Holy")),
        "How does the caller get to know it",
    ),
    "undo": (starting("search", BACKWARDS.strip()), "Which side of this line should change"),
    "guess first": (
        edited(
            ("        self.propagate()\n", ""),
            (
                "solution = HolyQueens(guess).search(total_num_queens)",
                "child = HolyQueens(guess); child.propagate(); "
                "solution = child.search(total_num_queens)",
            ),
            ("if self.board[row, col] == EMPTY:", "if True:"),
        ),
        "marked before your first guess",
    ),
}


@pytest.mark.parametrize("name", COMMON)
def test_a_common_slip_gets_a_true_hint(assess, name):
    code, hint = COMMON[name]
    assert hint in assess(handed_in(code)).mistakes[0].hint


@pytest.mark.parametrize(
    "leak",
    [
        "print(found)",
        "raise ValueError(found)",
        "return type(found[-60:], (), {})()",
        "raise type(found[-60:], (Exception,), {})",
    ],
)
@pytest.mark.parametrize("code", [EDGE, with_bodies("pass", "pass")], ids=["mended", "lent"])
def test_nothing_of_a_lent_or_mended_run_reaches_the_student(assess, code, leak):
    spy = (
        "import linecache\n"
        "lines = [line for file in linecache.cache.values() for line in file[2]]\n"
        "wanted = ['substitute' + '_prop', 'while 0 <' + '= row']\n"
        "found = ' '.join(line for line in lines if any(w in line for w in wanted))\n"
        f"if found:\n    {leak}\nreturn None"
    )
    docstring = 'there is none."""\n'
    assessment = assess(
        handed_in(code.replace(docstring, docstring + textwrap.indent(spy, " " * 8) + "\n"))
    )
    shown = repr([m._replace(diff="") for m in assessment.mistakes])
    shown += repr([flags_of(assessment), assessment.notes, assessment.verdicts])
    assert len(assessment.mistakes) >= 2
    assert "substitute_prop" not in shown
    assert "0 <= row" not in shown


def test_the_account_reaches_every_output_and_the_edit_only_the_instructor(course, tmp_path):
    output = grade(course, write(tmp_path / "sample.ipynb", handed_in(EDGE)))
    row, page = grades(course)["sample"], course.feedback("sample").read_text()
    assert (row["score"], row["propagate"], row["search"]) == ("45", "20", "25")
    assert exported(course) == {"sample": "45"}
    assert 0 < float(row["credit_back"]) <= 45
    line = "while 0 < row < self.num_rows and 0 <= col < self.num_cols:"
    assert list(csv.reader((course.root / "mistakes.csv").read_text().splitlines())) == [
        ["student_id", "question", "mistake", "points_lost", "line", "code"],
        ["sample", "propagate", "an edge is left out", "5", "23", line],
    ]
    assert "−5  propagate: an edge is left out" in output
    assert f"Look at line 23: {line}" in output
    assert page.count("<mark>") == 1
    assert "0 of 0" not in page
    assert "0 &lt;= row" not in page
    assert "0 &lt;= row" in (course.root / "report.html").read_text()


@pytest.mark.parametrize(
    ("field", "value", "score"),
    [("manual_score", 1, "41"), ("extra_credit", 2, "47"), ("manual_score", None, "45")],
)
def test_a_persons_mark_wins_over_credit_and_survives(course, tmp_path, field, value, score):
    grade(course, sample := write(tmp_path / "sample.py", edited(SLIPS["truth"])))
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        cell = book.find_grade("search_never_gives_up", course.name, course.name, "sample")
        assert (cell.auto_score, cell.extra_credit) == (5, None)
        setattr(cell, field, value)
        book.db.commit()
    for _ in range(2):
        grade(course, sample)
        assert scores(course) == exported(course) == {"sample": score}


def test_an_instructor_sets_the_costs_or_turns_credit_off(course, tmp_path):
    sample, text = write(tmp_path / "sample.py", EDGE), course.settings_file.read_text()
    write(course.settings_file, text.replace("slip = 20", "slip = 8"))
    grade(course, sample)
    assert scores(course) == {"sample": "48"}
    write(course.settings_file, text.replace("= true", "= false"))
    assert "search: waits for propagate" in grade(course, sample)
    assert (scores(course), grades(course)["sample"]["credit_back"]) == ({"sample": "0"}, "0")
    write(course.settings_file, text.replace("slip = 20", "slip = 0"))
    assert "marking.slip" in grade(course, sample, exit_code=1)


@pytest.mark.slow
def test_a_released_course_gives_credit_once_it_is_turned_on(tmp_path):
    course = released_course(tmp_path)
    assert "credit_back = true" in grade(course, course.root / "submitted")
    text = course.settings_file.read_text()
    assert 'due = "2026-03-01 23:59 Europe/Paris"' in text
    write(course.settings_file, text.replace("= false", "= true"))
    for other in {*course.students()} - {"colon", "right", "late"}:  # each would be marked anew
        shutil.rmtree(course.folder("submitted") / other)
    assert "colon: 0 → 49.5" in grade(course, course.root / "submitted")
    assert (scores(course)["right"], scores(course)["late"]) == ("55", "44")
