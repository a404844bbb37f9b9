"""Answers that are one small edit from right. They share no code with the mender."""

import ast
import random
import re

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.faults import Case
from holy_queens.exercise.cases.random_boards import Dice
from holy_queens.exercise.cases.search_cases import at_the_edge
from holy_queens.grader.kernel.inside.protocol import START_ANSWER
from holy_queens.grader.kernel.process import StudentError, StudentProcess
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.watchdog import Allowance
from holy_queens.puzzle.oracle import propagated
from support import REPOSITORY

EDITS = {
    "comparison": [
        (" <= ", " < "),
        (" < ", " <= "),
        (" >= ", " > "),
        (" > ", " >= "),
        (" == ", " != "),
        (" != ", " == "),
        (" is not ", " is "),
    ],
    "condition": [(" and ", " or "), (" or ", " and "), (r"\bnot (?!in|None)", "")],
    "sign": [(r" \+ ", " - "), (" - ", " + "), (r" \+= ", " -= "), (r"(?<=[(\[ ])-1", "1")],
    "off by one": [
        (r" [+-] 1\b", ""),
        (r"(?<=range\()([\w.]+)\)", r"\1 - 1)"),
        (r"(?<=range\()([\w.]+)\)", r"1, \1)"),
    ],
    "number": [
        (r"\b0\b", "1"),
        (r"\b1\b", "0"),
        (r"\b1\b", "2"),
        ("True", "False"),
        ("return None", "return False"),
    ],
    "name": [
        *[("num_rows", "num_cols"), ("num_cols", "num_rows"), ("EMPTY", "FORBIDDEN")],
        *[
            ("WALL", "QUEEN"),
            ("FORBIDDEN", "WALL"),
            (r"\br\b", "c"),
            (r"\bj\b", "i"),
            (r"\bdc\b", "dr"),
        ],
        (r"self\.board", "self.bord"),
    ],
    "swap": [(r"\[(\w+), (\w+)\]", r"[\2, \1]"), (r"\[(\w+)\]\[(\w+)\]", r"[\2][\1]")],
    "jump": [("break", "continue"), ("continue", "break"), ("break", "return")],
    "return": [(r"return (?!None)(?=\S)", "")],
    "copy": [(r"\.copy\(\)", "")],
    "truth test": [(" is not None:", ":")],
    "missing call": [(r"\w+\.propagate\(\)", "pass"), (r"propagate\(\)", "propagate")],
    "indentation": [(r"^    (?=        \S)", ""), (r"^(?=        +\S)", "    ")],
    "syntax": [(r":$", ""), (r"\)$", "")],
}
BOARD_CELL = (REPOSITORY.root / "autograder/holy_queens/puzzle/board.py").read_text()


def one_edit_answers(code, most=12):
    """Each with the number of its edited line and the kind of edit. A kind gives up to `most`."""
    functions = [n for n in ast.walk(ast.parse(code)) if isinstance(n, ast.FunctionDef)]
    editable = {
        number
        for function in functions
        if function.name not in ("__init__", "show")
        for number in range(function.lineno + 1, function.end_lineno + 1)
    }
    lines, dice = code.split("\n"), random.Random(code)
    for kind, rewrites in EDITS.items():
        found = []
        for number in sorted(editable):
            line = lines[number - 1].split("#")[0].rstrip()
            for pattern, replacement in rewrites if '"""' not in line else []:
                for match in re.finditer(pattern, line):
                    edited = line[: match.start()] + match.expand(replacement) + line[match.end() :]
                    found.append(
                        ("\n".join([*lines[: number - 1], edited, *lines[number:]]), number, kind)
                    )
        yield from dice.sample(found, min(most, len(found)))


def with_both(code, first, second):
    """From two one-edit answers of the same code, whose edited lines differ."""
    lines = first[0].split("\n")
    lines[second[1] - 1] = second[0].split("\n")[second[1] - 1]
    assert first[1] != second[1] and len(lines) == len(code.split("\n"))
    return "\n".join(lines)


def oracle_cases():
    """Boards of another seed than the hidden checks'."""
    dice = Dice("one edit")
    shapes = [(h, w) for h in range(1, 7) for w in range(1, 7)]
    boards = [dice.board(shape, 0.15, 0.1, dice.pick((1, 2, 3))) for shape in shapes * 4]
    small = [
        dice.board(shape, 0.2, 0.1, dice.pick((0, 0, 1))) for shape in shapes * 3 if sum(shape) < 9
    ]
    return {
        "propagate": [Case(Call("propagate", rows), propagated(rows)) for rows in boards],
        "search": at_the_edge(small, 0, 1),
    }


CASES = oracle_cases()


def wrong_methods(code, launcher):
    """By the oracle. Code that does not parse has neither method to its name."""
    try:
        tree = ast.parse(code)
        compile(code, "<answer>", "exec")
    except SyntaxError:
        return ["syntax"]
    definitions = [n for n in tree.body if not isinstance(n, ast.Expr)]
    source = BOARD_CELL + "\n" + ast.unparse(ast.Module(definitions, []))
    return [method for method, cases in CASES.items() if fails(source, cases, launcher)]


def fails(source, cases, launcher):
    process, allowance = StudentProcess(launcher, START_ANSWER), Allowance(10, 10)
    try:
        process.ask(allowance, "run", source, 1)
        for case in cases:
            sent = process.ask(
                allowance, "attempt", "HolyQueens", case.call._replace(steps=2_000_000)
            )
            outcome = process.as_outcome(sent, case.call)
            if outcome.kind == "unfinished" or case.fault_in(outcome):
                return True
    except (LimitHit, StudentError):
        return True
    finally:
        process.stop()
    return False
