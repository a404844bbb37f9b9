"""Answers with more than one fault, and the three laws of their scores."""

import json
import re
import textwrap
from statistics import mean, median

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from holy_queens.demo.queens import sample_notebook
from holy_queens.grader.package import BUNDLED
from misconceptions import MISCONCEPTIONS
from support import (
    DATA,
    FULL,
    REFERENCE,
    REPOSITORY,
    answer,
    edited,
    faulty_lines,
    flags_of,
    handed_in,
    marked,
)

# Each changes another line of the model answer.
FAULTS = {
    "no walls": MISCONCEPTIONS["no walls"],
    "edge": ("0 <= row", "0 < row"),
    "== for =": (
        "] = FORBIDDEN\n                    row",
        "] == FORBIDDEN\n                    row",
    ),
    "direction": ("(1, -1),  (1, 0),", "(1, 0),"),
    "stub": (
        "+ col_step\n        ### END",
        "+ col_step\n        raise NotImplementedError()\n        ### END",
    ),
    "no self": ("        self.propagate()", "        propagate()"),
    "argument": (".search(total_num_queens)", ".search()"),
    "truth": ("solution is not None", "solution"),
    "no copy": MISCONCEPTIONS["no copy"],
    "skips": ("== EMPTY).tolist()", "== EMPTY).tolist()[1:]"),
}
STUB_AT_THE_END = ("        return None\n", "        raise NotImplementedError()\n")


def with_faults(*names):
    return edited(*((FAULTS | MISCONCEPTIONS)[name] for name in names))


@settings(max_examples=8)
@given(st.lists(st.sampled_from(list(FAULTS)), min_size=2, max_size=2, unique=True))
def test_two_faults_add_up_and_neither_raises_the_score(assess, names):
    both = marked(assess(handed_in(with_faults(*sorted(names)))))
    alone = [marked(assess(handed_in(with_faults(name)))) for name in names]
    assert both <= min(alone) < FULL
    assert 0 <= both - (sum(alone) - FULL) <= 3  # a method's floor may give a little back


@settings(max_examples=6)
@given(st.sampled_from(list(MISCONCEPTIONS)), st.sampled_from(["edge", "no self", "skips"]))
@example("greedy", "skips")
def test_a_slip_never_hides_a_misconception(assess, misconception, slip):
    assume((misconception, slip) != ("one in a row", "skips"))
    both, alone = with_faults(misconception, slip), with_faults(misconception)
    assert marked(assess(handed_in(both))) < marked(assess(handed_in(alone)))


@settings(max_examples=4)
@given(st.sampled_from(["it's", 'say "', "def f(self):", "(", "a or b: '''"]), st.integers(0, 2))
def test_a_comment_on_a_faulty_line_moves_no_score(assess, comment, which):
    old, new = [
        ("in directions:", "in directions"),
        FAULTS["edge"],
        ("self.board.copy()", "self.board.copy("),
    ][which]
    lines = edited((old, new)).split("\n")
    commented = [f"{line}  # {comment}" if new in line else line for line in lines]
    assert marked(assess(handed_in("\n".join(commented)))) == 45


def test_slips_that_no_edit_finds_leave_a_whole_method_twelve_points(assess):
    code = edited(("np.argwhere(self.board == QUEEN).tolist()", "self.board.find(QUEEN)"))
    assessment = assess(handed_in(code))
    assert 12 <= marked(assessment, "propagate") <= 16 and flags_of(assessment)


@settings(max_examples=3)
@given(st.sampled_from(list(FAULTS)), st.integers(3, 6))
def test_only_code_counts(assess, name, lines):
    assume(name != "edge")
    code = with_faults(name, "edge")
    padding = "\n        # A thought on what comes next, at some length.\n" * lines
    wordy = re.sub(r"\b(row|col|guess)\b", r"\1_with_a_much_longer_name", code).replace(
        ":\n", ":" + padding
    )
    wordy = wordy.replace('"""Mark', '"""' + "A long story.\n" * 110 + "Mark")
    assert marked(assess(handed_in(wordy))) == marked(assess(handed_in(code)))


def test_a_slip_beside_a_misconception_is_named_too(assess):
    assessment = assess(handed_in(with_faults("edge", "no walls")))
    assert {mistake.label: mistake.weight for mistake in assessment.mistakes} == {
        "propagate: an edge is left out": "slip",
        "propagate: marks beyond a wall": "missed_idea",
    }


ONE_FAULT = {
    "self in two places": [
        ("self.num_rows and", "num_rows and"),
        ("< self.num_cols", "< num_cols"),
    ],
    "two colons in a row": [
        (".tolist():\n            for", ".tolist()\n            for"),
        ("in directions:", "in directions"),
    ],
    "the stub below": [FAULTS["stub"]],
    "the stub for None": [STUB_AT_THE_END],
    "a missing argument": [FAULTS["argument"]],
    "named and not called": [("self.propagate()", "self.propagate")],
}


@pytest.mark.parametrize("name", ONE_FAULT)
def test_one_fault_is_charged_once_and_all_its_lines_are_named(assess, name):
    code = edited(*ONE_FAULT[name])
    assessment = assess(handed_in(code))
    changed = [n for n, line in enumerate(code.split("\n"), 1) if line not in REFERENCE.split("\n")]
    assert (marked(assessment), faulty_lines(assessment), flags_of(assessment)) == (45, changed, [])
    assert "not started" not in repr(assessment.mistakes)


def test_a_misplaced_line_that_python_cannot_read_is_one_slip(assess):
    code = edited(("                while 0 <= row", "                    while 0 <= row"))
    assert marked(assess(handed_in(code))) == 45


def test_weak_work_is_not_explained_by_a_lucky_edit_and_a_patchwork_of_patterns(assess):
    sample = (BUNDLED / "samples/sample_09_missing_colon.txt").read_text()
    assessment = assess(sample_notebook(REPOSITORY, sample).encode())
    assert not any("wall" in mistake.label for mistake in assessment.mistakes)
    assert all(mistake.cost for mistake in assessment.mistakes)
    assert marked(assessment) == 4
    assert "propagate: only begun" in [mistake.label for mistake in assessment.mistakes]


def test_weak_work_that_is_more_than_begun_gets_an_estimate_and_a_flag(assess):
    chequered = """
for r, c in np.argwhere(self.board == EMPTY):
    for y, x in np.argwhere(self.board == QUEEN):
        if (r - y + c - x) % 2 == 0:
            self.board[r, c] = FORBIDDEN
"""
    code = REFERENCE.partition('as FORBIDDEN."""')[0] + 'as FORBIDDEN."""'
    code += textwrap.indent(chequered, " " * 8) + REFERENCE[REFERENCE.index("    def search") :]
    assessment = assess(handed_in(code))
    assert 7 <= marked(assessment, "propagate") <= 12
    assert any("its score is an estimate" in flag for flag in flags_of(assessment))


def on_lines(name, edits):
    lines = answer(name).split("\n")
    for number, edit in edits.items():
        lines[number - 1] = edited(edit, code=lines[number - 1])
    return handed_in("\n".join(lines))


TWO_SLIPS = {
    "a helper and its caller do not parse": ("a05", {36: ("if", "    if"), 57: ("0)", "0")}),
    "a move hides an endless loop": ("a23", {16: ("(1, 0)", "(0, 0)"), 18: ("while", "    while")}),
    "a bracket is left open": ("a14", {15: ("dx == 0", "dx != 0"), 39: ("()", "(")}),
    "a call uses a default": ("a23", {18: ("r + n", "r - n"), 29: ("num_cols", "num_rows")}),
}


@pytest.mark.parametrize("case", TWO_SLIPS)
def test_a_wrong_edit_of_ours_is_not_charged(assess, case):
    name, edits = TWO_SLIPS[case]
    assessment = assess(on_lines(name, edits))
    assert (marked(assessment), sorted(faulty_lines(assessment))) == (40, list(edits))


def test_a_misconception_inside_a_misplaced_block_is_charged_too(assess):
    edits = {40: ("    if", "if"), 42: (".copy()", "")}
    assert marked(assess(on_lines("a28", edits))) == 37


def test_a_helpers_syntax_error_is_charged_to_the_method_that_uses_it(assess):
    assessment = assess(on_lines(*TWO_SLIPS["a helper and its caller do not parse"]))
    assert marked(assessment, "propagate") == 25


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("a08", {45: ("break", "continue"), 47: ("r - 1", "r")}),
        ("a08", {40: ("i, j", "j, i"), 44: ("c + 1", "c")}),
        ("a33", {33: ("EMPTY", "FORBIDDEN"), 49: ("return ", "")}),
    ],
    ids=["out of steps", "three patterns", "after a guess"],
)
def test_two_slips_that_pass_for_more_are_flagged_and_stay_above_the_floor(assess, name, edits):
    assessment = assess(on_lines(name, edits))
    assert 35 <= marked(assessment) <= 40
    assert marked(assessment) == 40 or "may be a slip" in " ".join(flags_of(assessment))


def test_the_wrong_form_on_top_of_a_slip(assess):
    code = edited(("return self.board", "return self.board.tolist()"), FAULTS["no self"])
    assert marked(assess(handed_in(code))) == 42


def test_work_that_is_only_begun_gets_a_little_and_is_told_what_is_missing(assess):
    assessment = assess(handed_in(REFERENCE[: REFERENCE.rindex("        for row, col")]))
    assert marked(assessment, "search") == 4
    assert "Make a guess" in assessment.mistakes[0].hint


def test_textbook_n_queens_is_more_than_one_misunderstanding(assess):
    assessment = assess(handed_in(answer("more/w10a")))
    assert marked(assessment, "search") < 10 and len(assessment.mistakes) > 1


def test_a_line_that_only_raised_is_not_called_faulty(assess):
    assessment = assess(handed_in(answer("further/f19")))
    [place] = assessment.mistakes[0].places
    assert place.lead.startswith("The error was raised here")
    assert place.line not in faulty_lines(assessment)


RULES = (REPOSITORY.root / "autograder/holy_queens/puzzle/rules.py").read_text()
PASTED = RULES[RULES.index("def squares_of") : RULES.index("def framed")].replace("rows", "grid")
ASKS = (
    "rows = [''.join('.Q*#'[int(v)] for v in row) for row in self.board]\n"
    "        for square in np.argwhere(self.board == EMPTY).tolist():\n"
    "            self.board[tuple(square)] = FORBIDDEN * bool(attackers(rows, tuple(square)))\n"
    "        return\n        directions = ["
)


@pytest.mark.parametrize(
    ("above", "words"),
    [
        (f"Rows = Square = tuple\n{PASTED}", "holds a copy of"),
        ("from holy_queens_toolkit import attackers\n", "calls"),
    ],
    ids=["pasted", "imported"],
)
def test_the_handouts_checking_code_in_an_answer_is_flagged(assess, above, words):
    assessment = assess(handed_in(above + edited(("directions = [", ASKS))))
    assert f"the answer {words} the handout's own checking code" in flags_of(assessment)


def test_the_marks_are_near_the_markers(assess):
    distances, flagged, named = [], [], []
    for file, entry in json.loads((DATA / "answers/several/marks.json").read_text()).items():
        assessment = assess(handed_in(answer(f"several/{file[:-3]}")))
        assert marked(assessment) == FULL - sum(mistake.cost for mistake in assessment.mistakes)
        distances.append(abs(marked(assessment) - median(map(sum, entry["marks"]))))
        flagged.append(bool(flags_of(assessment)))
        faulty = {line for fault in entry["faults"] for line in fault["lines"]}
        named += [line in faulty for line in faulty_lines(assessment)]
    assert mean(distances) <= 2.5
    assert all(has_flag for distance, has_flag in zip(distances, flagged) if distance > 8)
    assert mean(flagged) <= 1 / 4
    assert mean(named) >= 0.9


def test_a_cheap_pattern_does_not_hide_a_dearer_fault(assess):
    """The line after the `return` never runs, so the code only looks as if it went back."""
    greedy = (
        "            if solution is not None:\n                return solution",
        "            return solution\n",
    )
    alone, both = (
        assess(handed_in(edited(*changes))) for changes in ([greedy], [greedy, FAULTS["skips"]])
    )
    labels = " ".join(mistake.label for mistake in both.mistakes)
    assert marked(both) < marked(alone) and "never tried" in labels and "dead end" in labels


def test_what_all_instances_share_is_named_where_it_is_made(assess):
    methods = (BUNDLED / "samples/sample_12_remembers_too_much.txt").read_text()
    [mistake] = assess(sample_notebook(REPOSITORY, methods).encode()).mistakes
    assert [place.code for place in mistake.places] == ["tried = set()"]
