"""The board editor with the solver behind it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from holy_queens.handout.editor import BoardEditor, paragraph
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.picture import as_array
from holy_queens.puzzle.rules import Rows, count_queens, rows_of, squares_of
from holy_queens.puzzle.solver import TimeLimitError, count_solutions, iter_solutions, solve_max


class Explorer:
    def __init__(self, rows: Rows, time_limit: float) -> None:
        import ipywidgets as w

        self.limits: dict[str, Any] = {"time_limit": time_limit, "progress": False}
        self.target = w.BoundedIntText(0, max=256, description="Queens", layout={"width": "160px"})
        self.target.observe(lambda _: self.forget(), "value")
        self.editor = BoardEditor(rows, self.mark)
        actions = {"Most queens": self.most, "Count": self.count}
        actions |= {
            "Previous solution": lambda: self.step(-1),
            "Next solution": lambda: self.step(1),
        }
        self.buttons = {name: w.Button(description=name) for name in actions}
        for name, action in actions.items():
            self.buttons[name].on_click(lambda _, action=action: self.guarded(action))
        hint = w.HTML("(0 for the most that fit)")
        controls = w.HBox(
            [*self.buttons.values(), self.target, hint], layout={"flex_flow": "row wrap"}
        )
        self.view = w.VBox([controls, self.editor.view])

    def mark(self, rows: Rows) -> tuple[Rows, str]:
        self.forget()
        return propagated(rows), ""

    def forget(self) -> None:
        self.solutions: Iterator[np.ndarray] | None = None
        self.seen: list[Rows] = []
        self.position = -1

    def guarded(self, action: Callable[[], None]) -> None:
        self.say("Working…")
        try:
            action()
        except TimeLimitError as error:
            self.forget()
            self.editor.show(
                Panel("", self.editor.rows if error.best is None else rows_of(error.best)),
                str(error),
            )
        except ValueError as error:
            self.say(str(error))

    def say(self, message: str) -> None:
        self.editor.message.value = paragraph(message)

    def best(self) -> tuple[Rows, int]:
        rows = rows_of(solve_max(self.editor.rows, **self.limits))
        return rows, len(squares_of(rows, "Q"))

    def most(self) -> None:
        rows, queens = self.best()
        self.editor.show(Panel("", rows), f"The most that fit: {count_queens(queens)}.")

    def count(self) -> None:
        queens = self.target.value or self.best()[1]
        solutions = count_solutions(self.editor.rows, queens, **self.limits)
        self.say(f"Solutions with {count_queens(queens)}: {solutions:,}.")

    def step(self, move: int) -> None:
        if self.solutions is None:
            self.queens = self.target.value or self.best()[1]
            self.solutions = iter_solutions(self.editor.rows, self.queens, **self.limits)
        wanted = max(0, self.position + move)
        if wanted == len(self.seen) and (found := next(self.solutions, None)) is not None:
            self.seen.append(rows_of(found))
        if not self.seen:
            self.say(f"There is no solution with {count_queens(self.queens)}.")
            return
        self.position = min(wanted, len(self.seen) - 1)
        last = " It is the last." if wanted > self.position else ""
        message = f"Solution {self.position + 1} with {count_queens(self.queens)}.{last}"
        self.editor.show(Panel("", self.seen[self.position]), message)


def explore_board(board: Any, time_limit: float = 10) -> Any:
    """An editor whose buttons ask the solver, for up to `time_limit` seconds at a time."""
    return Explorer(rows_of(as_array(board)), time_limit).view
