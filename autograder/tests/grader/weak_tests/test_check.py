"""`holy-queens check`, from a master to tests that can be pasted. All answers are model-written."""

import csv
import json

import pytest

from plain import answer_cell, filled_in, hand_out, lab
from support import code_cell, command, edit_master, graded_cell, regrade, scores, write

pytestmark = pytest.mark.slow
MEDIAN = """def median(xs):
    s = sorted(xs)
    if len(s) % 2:
        return s[len(s) // 2]
    return (s[len(s) // 2 - 1] + s[len(s) // 2]) / 2"""
WEAK = "assert median([1, 2, 3]) == 2\nassert median([1, 2, 3, 4]) == 2.5"
UNSORTED = MEDIAN.replace("sorted(xs)", "xs")
PLACE = """def place(x, xs):
    for i, item in enumerate(xs):
        if x <= item:
            return i
    return len(xs)"""
STACK = """class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def peek(self):
        return self.items[-1]"""
CLIP = "def clip(xs, top):\n    for i, x in enumerate(xs):\n        xs[i] = min(x, top)"
QUESTIONS = {
    "place": (PLACE, "assert place(42, [1, 5, 10]) == 3\nassert place(7, [1, 5, 10]) == 2"),
    "oldest": (
        "def oldest(people):\n    return sorted(people, key=lambda p: -p[1])[:2]",
        "assert oldest([('a', 30), ('b', 4), ('c', 9)])[0] == ('a', 30)",
    ),
    "stack": (STACK, "s = Stack()\ns.push(1)\nassert s.peek() == 1"),
    "clip": (CLIP, "xs = [1, 5]\nclip(xs, 3)\nassert xs[1] == 3"),
    "words": (
        "def words(ws):\n    return list(set(ws))",
        "assert 'b' in words(['a', 'b', 'a', 'c'])",
    ),
    "prints": ("def greet(name):\n    print(name)", "greet('a')"),
    "clamp": ("def clamp(x, lo):\n    return max(lo, x)", "assert clamp(5, 1) == 5"),
    "rising": (
        "def rising(xs):\n    return all(a < b for a, b in zip(xs, xs[1:]))",
        "assert not rising([1, 3, 2]) and rising([4])",
    ),
    "value": ("half = 1 / 2", "assert half"),
    "dice": ("import random\ndef roll(n):\n    return random.randrange(n)", "assert roll(6) < 6"),
    "stale": ("def one():\n    return 1", "assert one() == 2"),
}


def check(course, *options):
    return command("check", "--course", course.root, "--jobs", 1, *options)


def suggested(course, question):
    with course.output("suggested_tests.csv").open(newline="", encoding="utf-8") as file:
        reader = csv.DictReader(file)
        assert reader.fieldnames == ["question", "test", "catches"]
        return [row["test"] for row in reader if row["question"] == question]


def passes(code, tests):
    try:
        exec("\n".join([code, *tests]), {})
    except AssertionError:
        return False
    return True


def test_before_any_hand_in_it_finds_what_slips_would_pass(tmp_path):
    course = lab(tmp_path, {"median": (MEDIAN, WEAK)} | QUESTIONS)
    master = course.master.read_bytes()
    output = check(course)
    wrong = {
        "median": UNSORTED,
        "place": PLACE.replace("<=", "<"),
        "oldest": QUESTIONS["oldest"][0].replace("[:2]", "[:1]"),
        "clamp": "clamp = lambda x, lo: x",
        "rising": "rising = lambda xs: len(xs) < 2",
        "stack": STACK.replace("-1", "0"),
        "clip": CLIP.replace("min(x, top)", "top"),
    }
    for question, code in wrong.items():
        model, tests = QUESTIONS.get(question, (MEDIAN,))[0], suggested(course, question)
        assert len(tests) <= 5 and passes(model, tests) and not passes(code, tests), question
    # Right answers may rely on a sorted list, and break a tie in their own way.
    assert passes(
        "from bisect import bisect_left\nplace = lambda x, xs: bisect_left(xs, x)",
        suggested(course, "place"),
    )
    assert passes(
        "oldest = lambda ps: sorted(ps, key=lambda p: p[1])[::-1][:2]", suggested(course, "oldest")
    )
    for order in ("sorted(set(ws))", "sorted(set(ws))[::-1]"):
        assert passes(f"words = lambda ws: {order}", suggested(course, "words"))
    assert "median: the model answer earns 2 of 2. A blank handout earns 0." in output
    assert "stale: the model answer earns 0 of 2" in output
    for reason in (
        "call no function or class",
        "is slow or random",
        "gives no result",
        "does not pass its tests",
    ):
        assert reason in output
    assert course.master.read_bytes() == master and not course.students_copy.exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_after_grade_it_names_the_students_and_its_tests_catch_them(tmp_path, jobs):
    hand_out(course := lab(tmp_path, {"median": (MEDIAN, WEAK)}))
    right = "from statistics import median"
    for student, code in {"a": UNSORTED, "b": right, "c": "median = min"}.items():
        write(course.submitted(student), json.dumps(filled_in(course, median=code)))
    assert "holy-queens check" in regrade(course)
    assert "holy-queens check" in course.output("report.html").read_text()
    before = course.gradebook.read_bytes(), course.output("grades.csv").read_bytes()
    output = check(course, "--jobs", jobs)
    assert "Of 2 answers with full marks, 1 differs" in output and "full marks (a)" in output
    assert (course.gradebook.read_bytes(), course.output("grades.csv").read_bytes()) == before

    tests = "\n".join([WEAK, *suggested(course, "median")])
    lab(tmp_path, {"median": (MEDIAN, tests)})
    assert "Of 1 answer with full marks, none differs" in check(course)
    assert not suggested(course, "median")
    regrade(course)
    assert scores(course) == {"a": "0", "b": "2", "c": "0"}


def test_no_answer_leaves_the_sandbox_and_an_edited_sheet_is_kept(tmp_path):
    escape = f"try:\n    open({str(tmp_path / 'escaped')!r}, 'w')\nexcept OSError:\n    pass\n"
    hand_out(course := lab(tmp_path / "c", {"median": (MEDIAN, WEAK)}))
    inside = MEDIAN.replace(
        "    s = ", "".join(f"    {line}\n" for line in escape.splitlines()) + "    s = "
    )
    write(course.submitted("a"), json.dumps(filled_in(course, median=inside)))
    regrade(course)
    write(course.output("suggested_tests.csv"), "my notes")
    assert "Of 1 answer with full marks" in check(course)
    assert not (tmp_path / "escaped").exists()
    assert course.output("suggested_tests.kept.csv").read_text() == "my notes"


def test_it_shows_what_the_blank_handout_earns_and_what_would_leak(tmp_path):
    course = lab(tmp_path, {"median": (MEDIAN, WEAK)})
    test = "### BEGIN HIDDEN TEST\nassert half(2) == 1\n### END HIDDEN TEST"
    more = [code_cell("def half(x):\n    return x / 2") | {"id": "h"}, graded_cell("t", 3, test)]
    edit_master(course, lambda notebook: notebook["cells"].extend(more))
    output = check(course)
    assert "earns 5 of 5. A blank handout earns 3." in output
    assert "It tests cell 3" in output and "`release` stops at this" in output


def test_on_holy_queens_it_examines_the_instructors_own_questions(course):
    model = "def walls(board):\n    ### BEGIN SOLUTION\n    return int(np.sum(board == WALL))\n"
    test = '# Counts\nassert walls(read_board(["#.", "Q#"])) == 2'
    more = [answer_cell("own", f"{model}    ### END SOLUTION"), graded_cell("walls_n", 4, test)]
    edit_master(course, lambda notebook: notebook["cells"].extend(more))
    output = check(course)
    for question, worth in {"propagate": 25, "search": 25, "walls": 4}.items():
        earned = f"the model answer earns {worth} of {worth}. A blank handout earns 0."
        assert f"{question}: {earned}" in output
    assert "Take note" not in output and suggested(course, "walls")


def test_a_slow_answer_is_not_wrong_and_one_that_hangs_is_not_right(tmp_path):
    hand_out(course := lab(tmp_path, {"median": (MEDIAN, WEAK)}))
    start = "def median(xs):\n"
    slow = f"{start}    for _ in range(20_000):\n        pass\n"
    answers = {
        "slow": MEDIAN.replace(start, slow),
        "slow_and_wrong": UNSORTED.replace(
            start, slow.replace("20_000", "20_000 * (xs == [1, 2, 3])")
        ),
        "hangs": MEDIAN.replace(start, f"{start}    sum(range(10**12 * (len(xs) == 1)))\n"),
    }
    for student, code in answers.items():
        write(course.submitted(student), json.dumps(filled_in(course, median=code)))
    regrade(course)
    edit_master(course, lambda nb: nb["cells"][1]["metadata"]["nbgrader"].update(grade_id="new"))
    output = check(course)
    assert "Of 3 answers with full marks, 2 differ" in output
    assert "(hangs), whose code gives no result in time" in output and "(slow_and_wrong)" in output
