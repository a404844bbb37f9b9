"""Grading efficiency by steps, which are the same on every machine and under both graders."""

from typing import Any

from holy_queens.grader.sandbox.runner import runner_for


def count_steps(function: Any, *arguments: Any, limit: int = 5_000_000) -> int:
    """The statements of the student's own code that `function(*arguments)` runs.

    `function` is theirs, such as `HolyQueens(board).search`. A call that takes more than `limit`
    steps is stopped, and counts as `limit + 1`.
    """
    steps = runner_for(function).count_steps(arguments, limit)
    if steps <= 0 or function.__name__ == "<lambda>":
        raise TypeError(
            "count_steps takes the student's own function or method, then its arguments"
        )
    return steps
