"""The ladders' code with a line moved, added, left out or retyped, and the hints that it gets."""

import ast
import random
import re
import sys

from hint_claims import Evidence, cases_for
from ladders import define, first_failure
from moved_lines import added_answers, compiles, moved_answers
from one_edit import one_edit_answers
from support import students_kernel

# Model-written lines that a student might add.
ADDED = {
    "propagate": [
        *["return", "break", "continue", "c += 1", "r, c = r + dr, c + dc", "row, col = r, c"],
        "self.board = self.board.copy()",
        "self.board[row, col] = FORBIDDEN",
        "self.board[r, c] = FORBIDDEN",
        "if self.board[row, col] == FORBIDDEN:\n    break",
        "if self.board[row, c] == FORBIDDEN:\n    break",
        "if self.board[r, c] != EMPTY:\n    break",
    ],
    "search": [
        *["return None", "return self.board", "break", "continue", "total_num_queens -= 1"],
        *["self.num_queens += 1", "self.board = guess", "self.board = board"],
        *["self.board[r, c] = QUEEN", "self.board[r, c] = FORBIDDEN"],
        "self.board[self.board == FORBIDDEN] = EMPTY",
        "if not (self.board == EMPTY).any():\n    return None",
        "if not (self.board == EMPTY).any():\n    return self.board",
        "if total_num_queens > self.num_rows:\n    return None",
        "if np.sum(self.board == EMPTY) < total_num_queens:\n    return None",
        "if total_num_queens == 0:\n    return None",
        "if self.num_queens == 0:\n    return None",
        "if found is None:\n    return None",
        "if result is None:\n    break",
    ],
}
RETYPED = [
    ("while ", "if "),
    ("if (?=self.board)", "while "),
    (r"self\.board\[[][\w, ]+\] ==", "self.board =="),
    *[(" = QUEEN", f" {new}") for new in ("= FORBIDDEN", "= WALL", "== QUEEN")],
    (" = FORBIDDEN", " == FORBIDDEN"),
    *[(r"HolyQueens\(\w+\)", new) for new in ("self", "HolyQueens(self.board)")],
    ("return (found|result)", "return self.board"),
    ("is not None", "!= None"),
]
KINDS = ("retyped", "moved", "added")


def changed(code, method, kind):
    """Gives each different answer that one change of that kind makes."""
    start, lines = code.index(f"    def {method}"), code.split("\n")
    if kind == "moved":
        answers = moved_answers(code, method)
    elif kind == "added":
        answers = added_answers(code, method, ADDED[method])
    else:
        answers = [edited for edited, _, _ in one_edit_answers(code, 99)]
        answers += [
            "\n".join([*lines[:at], re.sub(old, new, line), *lines[at + 1 :]])
            for at, line in enumerate(lines)
            for old, new in RETYPED
        ]
    answers = [answer for answer in answers if answer[:start] == code[:start] and compiles(answer)]
    return list({ast.dump(ast.parse(answer)): answer for answer in answers}.values())


def hints_on(step, code, checks, kind, most=None):
    """For each changed answer that fails a check: its code, and whether each hint is true."""
    names = students_kernel(code)
    toolkit, cases = sys.modules["holy_queens_toolkit"], list(cases_for(step, names))
    toolkit.SECONDS_IF_SMALL, toolkit.SECONDS = 0.4, 0.5
    answers = changed(code, step.split()[0], kind)
    for answer in random.Random(code).sample(answers, min(most or len(answers), len(answers))):
        define(names, answer)
        if messages := failures(names, checks):
            evidence = Evidence(names, step, cases)
            hinted = [message for message in messages if "\nHint: " in message]
            yield answer, {m.partition("\nHint: ")[2]: evidence.bears_out(m) for m in hinted}


def failures(names, checks):
    """A student may run any of the checks, also after one has failed."""
    messages = []
    for check in checks:
        if message := first_failure(names, [check]):
            messages.append(message)
            if "had to be stopped" in message:  # the others would take as long
                break
    return messages
