"""The lines that bring a fault back in the student's notebook."""

import json

from holy_queens.grader.notebook import CLASS_NAME

from .calls import Call
from .faults import Finding, name_call


def paste_lines(finding: Finding) -> str:
    call, expected = finding.case
    arguments = ["given" if call.method == "propagate" else f"given, {call.target}"]
    name = "expected" if call.method == "propagate" else "example"
    arguments += [name if expected else "None", *["dtype=int"] * call.ints]
    return "\n".join(
        [
            *map(plain_call, finding.earlier),
            f"given = {json.dumps(call.given)}",
            *([f"{name} = {json.dumps(expected)}"] if expected else []),
            f"check_{call.method}({CLASS_NAME}, {', '.join(arguments)})",
        ]
    )


def plain_call(call: Call) -> str:
    board = f"read_board({json.dumps(call.given)})" + ".astype(int)" * call.ints
    return f"{CLASS_NAME}({board}).{name_call(call)}"
