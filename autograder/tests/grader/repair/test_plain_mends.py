"""The faulty line in an ordinary assignment. The answers are model-written."""

import json

import pytest

from browsing import expect
from marking_desk import desk_of, eventually
from plain import filled_in, lab
from support import assessor_for, command, regrade, scores, write

pytestmark = pytest.mark.slow
LAB = ("--assignment", "lab")
EVENS = """def evens(numbers):
    found = []
    for number in numbers:
        if number % 2 == 0:
            found.append(number)
    return list(found)"""
TESTS = """assert evens([2]) == [2]
### BEGIN HIDDEN TESTS
for given, wanted in [([1, 2, 4], [2, 4]), ([8675309, 6], [6])]:
    assert evens(given) == wanted
assert evens([]) == []
### END HIDDEN TESTS"""
STACK = """class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        return self.items.pop()"""
QUESTIONS = {
    "evens": (EVENS, TESTS),
    "count": ("def count(xs):\n    return len(evens(xs))", "assert int(count([1, 2, 4])) == 2"),
    "stack": (STACK, "s = Stack()\ns.push(1)\ns.push(2)\nassert s.pop() == 2\nassert s.pop() == 1"),
    "value": ("half = 1 / 2", "assert half == 0.5"),
}
ODD = EVENS.replace("== 0", "!= 0")
BY_INDEX = """def evens(numbers):
    found, i = [], 0
    while i < len(numbers):
        number = numbers[i]
        found = found if number % 2 else found[-5:] + [number]
    return found"""


def released(folder):
    course = lab(folder, QUESTIONS)
    command("release", "--course", course.root, *LAB)
    return course


@pytest.fixture(scope="module")
def assess(tmp_path_factory):
    course = released(tmp_path_factory.mktemp("mends"))
    with assessor_for(course, cpu_seconds=1) as assessor:
        yield lambda **answers: assessor.assess(json.dumps(filled_in(course, **answers)).encode())


@pytest.mark.parametrize(
    ("answer", "line", "words"),
    [
        (ODD, 4, "a slip in one line"),
        (EVENS.replace("found.append", "found = found.append"), 5, "gives None"),
        (EVENS.replace("found.append", "found += found.append"), 5, "gives None"),
        (EVENS.replace("in numbers", "in list"), 3, "a slip in one line"),
        (EVENS.replace("found.append(number)", "found += number"), 5, "taken for a list"),
        (EVENS.replace("return list(found)", "print(found)"), 6, "not handed back"),
        (EVENS.rpartition("\n")[0], 5, "without a result"),
        (EVENS.replace("    return", "        return"), 6, "wrong block"),
        (EVENS.replace("list(found)", "found.copy"), 6, "not written as one"),
        (BY_INDEX, 5, "does not move on"),
        (f"{EVENS}\nlist = [4, 8]", 7, "Python's own"),
    ],
)
def test_a_slip_is_named_with_its_line_and_moves_no_score(assess, answer, line, words):
    assessment = assess(evens=answer)
    mistake = assessment.mistakes[0]
    assert [place.line for place in mistake.places] == [line] and words in mistake.label
    assert assessment.scores["evens_test"] == 0 and assessment.suggested["evens"] == 1.6
    assert not assessment.flags and "8675309" not in repr(assessment.mistakes)


def test_a_question_that_fails_through_another_names_that_line(assess):
    first, second = assess(evens=ODD).mistakes
    assert (second.label, second.places) == ("count: waits for evens", first.places)


def test_a_question_is_not_charged_for_a_helper_that_no_edit_mends(assess):
    assessment = assess(evens="def evens(numbers):\n    return [str(n) for n in numbers]")
    assert assessment.mistakes[1].label == "count: waits for evens"
    assert not any(mistake.diff for mistake in assessment.mistakes) and not assessment.credit


def test_a_right_raise_is_not_blamed(assess):
    guard = "if len(self.items) <= 1:\n            raise IndexError\n        return self"
    [mistake] = assess(stack=STACK.replace("return self", guard)).mistakes
    assert mistake.places[0].line == 7


def test_a_name_that_only_the_test_needs_is_found(assess):
    [mistake] = assess(count=QUESTIONS["count"][0] + "\nint = 4").mistakes
    assert mistake.places[0].code == "int = 4"


def test_a_method_is_mended_too(assess):
    [mistake] = assess(stack=STACK.replace("return self", "self")).mistakes
    assert mistake.places[0].line == 7


@pytest.mark.parametrize(
    "answers",
    [
        {"value": "half = 1 // 2"},
        {"count": "def count(xs):\n    pass"},
        {"count": "def count(xs):\n    return 1"},
    ],
)
def test_a_value_or_an_answer_that_is_not_begun_is_left_as_it_is(assess, answers):
    assessment = assess(**answers)
    assert assessment.mistakes and not assessment.suggested


def test_credit_is_given_by_a_key_or_by_the_setting(tmp_path, page):
    course = released(tmp_path)
    for student in "ab":
        write(course.submitted(student), json.dumps(filled_in(course, evens=ODD)))
    regrade(course, *LAB)
    assert scores(course) == {"a": "4", "b": "4"}
    page.goto(course.feedback("a").as_uri())
    assert "Look at line 4" in (text := page.inner_text("main")) and "2 == 0" not in text
    page.goto(course.output("report.html").as_uri())
    expect(page.locator("#edits tbody tr")).to_have_count(1)
    with desk_of(course) as desk:
        page.goto(desk.address("question", question="evens", student="a"))
        expect(page.locator(".diff")).to_contain_text("2 == 0")
        page.keyboard.type("m\n")
        eventually(lambda: scores(course) == {"a": "5.6", "b": "4"})
    write(course.settings_file, "[assignments.lab]\ncredit_back = true")
    regrade(course, *LAB)
    assert scores(course) == {"a": "7.6", "b": "7.6"}


def test_a_wait_is_cut_short_only_for_the_function_that_met_it(tmp_path):
    model = "import time\ndef f(): time.sleep(0)\ndef g(): time.sleep(0)"
    course = lab(
        tmp_path, {"f": (model, "f()"), "g": ("pass", "g()"), "again": ("pass", "f(), 1;")}
    )
    command("release", "--course", course.root, *LAB)
    slow = "import time\ndef f(): time.sleep(wait)\ndef g(): time.sleep(2.5)"
    with assessor_for(course, cpu_seconds=8, wait_seconds=8) as assessor:
        work = json.dumps(filled_in(course, f=f"{slow}\nwait = 30", again="wait = 3")).encode()
        assert assessor.assess(work).scores == {"f_test": 0, "g_test": 2, "again_test": 0}
