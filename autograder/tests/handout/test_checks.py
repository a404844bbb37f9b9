"""What a student reads before the deadline."""

import contextlib
import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from holy_queens.grader.calls.steps import OutOfSteps
from holy_queens.handout.deadline import Deadline
from support import REFERENCE, answer, edited, starting, students_kernel

# Each sample with a wrong propagate that shows on 6 x 6, and words of a hint that is true of it.
HINTS = {
    "a02": "on the edge",
    "a03": "never run",
    "a04": "wall itself",
    "a07": "meets a wall",
    "a10": "every queen",
    "a22": "only kind of square that ends",
    "a29": "number of rows",
    "a35": "index -1",
    "a39": "marks nothing",
    "a40": "may change",
    "more/n01": "one edge",
    "more/n10": "hold the marks",
    "more/n17": "meets a wall",
    "more/w01a": "never run",
    "more/w02a": "more than 1 square",
    "more/w03a": "meets a wall",
    "more/w05a": "meets a wall",
    "more/w09a": "Which queen",
    "more/w13a": "on the edge",
}


def failures(code, method):
    names, messages = students_kernel(code), []
    for name, source in sys.modules["holy_queens_toolkit"].VISIBLE_CHECKS.items():
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # so that nothing is drawn
                exec(source if name.startswith(method) else "", names)
        except AssertionError as failure:
            messages.append(str(failure))
    return messages


@pytest.mark.parametrize("name", HINTS)
def test_a_wrong_propagate_fails_a_visible_check_with_a_true_hint(name):
    assert any(HINTS[name] in message for message in failures(answer(name), "propagate"))


@pytest.mark.parametrize("name", ["more/w07a", "more/w08a"])
def test_nonsense_fails_a_visible_check_and_is_not_told_that_one_rule_is_wrong(name):
    messages = "\n".join(failures(answer(name), "propagate"))
    assert "not yet" in messages
    assert not any(words in messages for words in ("never run", "on the edge", "index -1"))


def test_the_frame_that_we_put_round_a_board_is_not_blamed_for_missed_squares():
    messages = "\n".join(failures(answer("several/m28"), "propagate"))
    assert "IndexError" in messages and "Without walls" not in messages


@pytest.mark.parametrize(
    ("name", "hint"),
    [("a01", "dead end"), ("a03", "Fix propagate first"), ("a16", "number of queens to add")],
)
def test_a_wrong_search_gets_the_hint_of_the_feedback_page(name, hint):
    assert any(hint in message for message in failures(answer(name), "search"))


@pytest.mark.parametrize(
    "body", ["x += 1", "try: self.show()\n    except: pass", "try: x += 1\n    except: pass"]
)
def test_an_endless_loop_is_stopped_with_its_line_and_its_prints(capsys, body):
    loop = f"print('before')\nx = 0\nfor _ in range(10**8):\n    {body}"
    names = students_kernel(starting("propagate", loop))
    sys.modules["holy_queens_toolkit"].SECONDS_IF_SMALL = 0.4
    with pytest.raises(AssertionError, match=r"had to be stopped \(line 15: for _ in"):
        names["check_propagate"](names["HolyQueens"], ["Q."], ["Q*"])
    assert capsys.readouterr().out.startswith("before")


def test_runaway_recursion_is_blamed_on_the_recursive_call():
    names = students_kernel(edited(("guess[row, col] = QUEEN", "pass")))
    with pytest.raises(AssertionError, match=r"solution = HolyQueens\(guess\)"):
        names["check_search"](names["HolyQueens"], ["Q#."], 2, ["Q#Q"])


@pytest.mark.parametrize("board", ["['Q.']", "read_board(['Q.'])"])
def test_every_helper_takes_either_form_of_a_board(capsys, board):
    names = students_kernel(REFERENCE)
    exec(f"b = {board}\ncheck_propagate(HolyQueens, b, read_board(['Q*']))", names)
    exec("check_search(HolyQueens, b, 1, b)\nshow_board(b)\nshow_board(read_board(b))", names)
    assert capsys.readouterr().out.endswith("on this board.\nQ.\nQ.\n")
    assert eval("edit_board(HolyQueens, b) and replay_search(HolyQueens, b, 1)", names)


@pytest.mark.parametrize("where", ["another thread", "emscripten"])
def test_a_long_loop_is_stopped_where_no_alarm_can_ring(monkeypatch, where):
    names = {"__name__": "__main__"}
    exec("def spin():\n    for _ in range(10**8):\n        pass", names)
    monkeypatch.setattr(sys, "platform", where if where == "emscripten" else sys.platform)
    with ThreadPoolExecutor() as pool, pytest.raises(OutOfSteps):
        if where == "emscripten":
            monkeypatch.delattr(threading.Thread, "start")
            Deadline(0.05).run(names["spin"])
        pool.submit(Deadline(0.05).run, names["spin"]).result()


@pytest.mark.parametrize(
    ("code", "method", "words"),
    [
        (edited((".search(total_num_queens)", ".search(total_num_queens - 1)")), "search", "half"),
        (answer("a27"), "search", "default argument"),
        (
            edited(("[row, col] = FORBIDDEN\n      ", "[col, row] = FORBIDDEN\n      ")),
            "propagate",
            "mirrored",
        ),
        (edited(("solution is not None", "solution")), "search", "neither true nor false"),
    ],
    ids=["target - 1", "default argument", "board[j, i]", "if result"],
)
def test_a_classic_mistake_gets_its_own_hint_every_time(code, method, words):
    messages = failures(code, method)
    assert messages and all(words in message for message in messages)


def test_the_summary_asks_for_the_class_and_the_ladder_for_propagate(capsys):
    names = students_kernel(edited(("        self.propagate()\n", "")))
    names["check_propagates_first"](names.pop("HolyQueens"))
    names["check_all"](names)
    first, second = capsys.readouterr().out.splitlines()
    assert "never called propagate" in first and "Run the cell with your class" in second
