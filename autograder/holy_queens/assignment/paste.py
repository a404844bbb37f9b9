"""The lines that bring a fault back in the student's notebook."""

import json

from holy_queens.grader.sandbox.trial import Trial

from .calls import CLASS_NAME, Call


def paste_lines(trial: Trial) -> str:
    call, expected = trial.case
    lines = [*map(plain_call, trial.earlier), f"given = {json.dumps(call.given)}"]
    arguments, name = [CLASS_NAME, "given"], "expected"
    if call.method == "search":
        arguments.append(str(call.target))
        name = "example"
    if expected:
        lines.append(f"{name} = {json.dumps(expected)}")
    arguments.append(name if expected else "None")
    if call.ints:
        arguments.append("dtype=int")
    return "\n".join([*lines, f"check_{call.method}({', '.join(arguments)})"])


def plain_call(call: Call) -> str:
    board = f"read_board({json.dumps(call.given)})"
    if call.ints:
        board += ".astype(int)"
    return f"{CLASS_NAME}({board}).{call}"
