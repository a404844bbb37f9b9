"""The board editor with the solver behind it."""

import math
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from holy_queens.handout.editor import BoardEditor
from holy_queens.handout.reloading import current_message, replacing
from holy_queens.puzzle.look import Panel
from holy_queens.puzzle.oracle import propagated
from holy_queens.puzzle.rules import Rows, added_queens, as_rows, count_queens, queens_on, rows_of
from holy_queens.solver import TimeLimitError, count_solutions, iter_solutions, solve_max


def time_of_click() -> float | None:
    """When the browser sent the message that the kernel is handling."""
    sent = current_message().get("header", {}).get("date")
    return sent.timestamp() if isinstance(sent, datetime) else None


class Explorer:
    def __init__(
        self, rows: Rows, time_limit: float | None, earlier: "Explorer | None" = None
    ) -> None:
        import ipywidgets as w

        narrow = {"layout": {"width": "230px"}, "style": {"description_width": "150px"}}
        self.target = w.BoundedIntText(0, max=256, description="Queens (0: the most)", **narrow)
        self.target.observe(lambda _: self.forget(), "value")
        self.seconds = w.BoundedFloatText(
            time_limit or 0, max=1e6, description="Seconds (0: no limit)", **narrow
        )
        self.seconds.observe(lambda _: setattr(self, "solutions", None), "value")
        self.busy_until = -math.inf  # by the browser's clock
        self.editor: BoardEditor = BoardEditor(rows, self.mark, earlier.editor if earlier else None)
        actions = {"Most queens": self.most, "Count": self.count}
        actions["Previous solution"] = lambda: self.step(-1)
        actions["Next solution"] = lambda: self.step(1)
        self.buttons = {name: w.Button(description=name) for name in actions}
        for name, action in actions.items():
            self.buttons[name].on_click(lambda _, action=action: self.guarded(action))
        asking = [w.HBox([self.target, self.seconds]), w.HBox(list(self.buttons.values()))]
        self.view = w.VBox([*asking, self.editor.view])
        if earlier and earlier.editor.rows == self.editor.rows:
            self.go_on_from(earlier)

    @property
    def limits(self) -> dict[str, Any]:
        return {"time_limit": self.seconds.value or None, "progress": False}

    @property
    def last_use(self) -> tuple[str, float]:
        return self.editor.last_use

    def mark(self, rows: Rows) -> tuple[Rows, str]:
        self.forget()
        return propagated(rows), ""

    def forget(self) -> None:
        self.solutions: Iterator[np.ndarray] | None = None
        self.seen: list[Rows] = []
        self.position: int = -1
        self.fullest: Rows = ()

    def go_on_from(self, earlier: "Explorer") -> None:
        """Keeps the solution that was on show, since the cell may have been run only to save it."""
        self.target.value = earlier.target.value
        panel, message = earlier.editor.shown
        if panel.placed:
            self.seen, self.position = list(earlier.seen), earlier.position
            self.editor.show(panel, message)

    def guarded(self, action: Callable[[], None]) -> None:
        clicked, start = time_of_click(), time.monotonic()
        if clicked is not None and clicked < self.busy_until:
            return  # it was sent before the browser had heard that the buttons are off
        try:
            self.set_busy(True)
            self.editor.say("Working… To stop, press Jupyter's ■ button.")
            action()
        except (TimeLimitError, KeyboardInterrupt) as stop:
            self.solutions = None  # a generator that was stopped would claim to have no more
            self.say_stopped(stop, shows_best=action == self.most)
        except ValueError as error:
            self.editor.say(str(error))
        except Exception as error:  # a widget shows no traceback, so "Working…" would stay
            self.solutions = None
            self.editor.say(f"The solver failed, with {error!r}.")
        finally:
            self.busy_until = (clicked or 0) + time.monotonic() - start
            self.set_busy(False)

    def set_busy(self, is_busy: bool) -> None:
        for button in self.buttons.values():
            button.disabled = is_busy

    def say_stopped(self, stop: BaseException, shows_best: bool) -> None:
        if not isinstance(stop, TimeLimitError):
            self.editor.say("Stopped, with no answer yet.")
        elif shows_best and stop.best is not None:
            self.show(rows_of(stop.best), str(stop))
        else:
            self.editor.say(
                f"No exact answer within {self.seconds.value:g} s. Allow more seconds to go on."
            )

    def show(self, rows: Rows, message: str) -> None:
        if queens_on(self.editor.rows):
            message += " Given queens are gold, and the solver's are blue."
        self.editor.show(Panel("", rows, placed=added_queens(self.editor.rows, rows)), message)

    def show_given(self, message: str) -> None:
        self.editor.show(Panel("", propagated(self.editor.rows)), message)

    def best(self) -> Rows:
        self.fullest = self.fullest or rows_of(solve_max(self.editor.rows, **self.limits))
        return self.fullest

    def most(self) -> None:
        self.show(self.best(), f"The most that fit: {count_queens(queens_on(self.best()))}.")

    def count(self) -> None:
        queens = self.target.value or queens_on(self.best())
        solutions = count_solutions(self.editor.rows, queens, **self.limits)
        self.show_given(f"Solutions with {count_queens(queens)}: {solutions:,}.")

    def step(self, move: int) -> None:
        queens, wanted = self.target.value or queens_on(self.best()), max(0, self.position + move)
        if wanted == len(self.seen):
            if not self.solutions:
                self.solutions = iter_solutions(self.editor.rows, queens, **self.limits)
            unseen = (rows for rows in map(rows_of, self.solutions) if rows not in self.seen)
            if found := next(unseen, None):
                self.seen.append(found)
        if not self.seen:
            self.show_given(f"There is no solution with {count_queens(queens)}.")
            return
        self.position = min(wanted, len(self.seen) - 1)
        last = " It is the last." if wanted > self.position else ""
        message = f"Solution {self.position + 1} with {count_queens(queens)}.{last}"
        self.show(self.seen[self.position], message)


def explore_board(board: Any, time_limit: float = 10) -> Any:
    """An editor whose buttons ask the solver, for up to `time_limit` seconds at a time."""
    return replacing("explorer", partial(Explorer, as_rows(board), time_limit)).view
