import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import holy_queens as hq
from holy_queens.puzzle.oracle import placements, propagated
from holy_queens.puzzle.rules import first_clash, rows_of, squares_of, with_symbol
from holy_queens.solver import cpsat
from support import DATA, REFERENCE, command, students_kernel, write

CASES, BENCH, PUBLISHED = (
    json.loads((DATA / f"boards/{n}.json").read_text()) for n in ("cases", "bench", "published")
)
BOARDS = (
    st.integers(1, 4)
    .flatmap(
        lambda width: st.lists(
            st.text("......##*Q", min_size=width, max_size=width), min_size=1, max_size=4
        )
    )
    .map(tuple)
    .filter(lambda rows: not first_clash(rows))
)


def queens(board):
    assert not first_clash(rows_of(board))
    return int(np.sum(board == hq.QUEEN))


def test_the_solver_reproduces_every_case():
    for case in CASES:
        board = hq.read_board(case["board"])
        assert queens(hq.solve_max(board)) == case["max_queens"], case["name"]
        assert hq.count_solutions(board, case["max_queens"]) == case["count_at_max"], case["name"]


@pytest.mark.slow
def test_the_oracle_and_the_reference_answer_agree_with_every_case_they_can_finish():
    reference = students_kernel(REFERENCE)["HolyQueens"]
    for case in CASES:
        rows, most = tuple(case["board"]), case["max_queens"]
        (puzzle := reference(hq.read_board(rows))).propagate()
        assert propagated(rows) == rows_of(puzzle.board) == tuple(case["propagated"])
        if len(squares_of(propagated(rows), ".")) <= 32:
            ways = placements(rows)
            assert (len(squares_of(rows, "Q")) + len(ways) - 1, len(ways[-1])) == (
                most,
                case["count_at_max"],
            )
            assert queens(reference(hq.read_board(rows)).search(most)) == most
            assert reference(hq.read_board(rows)).search(most + 1) is None


def test_the_quick_published_values():
    quick = [entry for entry in PUBLISHED["boards"] if len("".join(entry["board"])) <= 81]
    assert len(quick) > 20
    for entry in quick:
        if "count" in entry:
            assert hq.count_solutions(entry["board"], entry["k"]) == entry["count"], entry["what"]
        else:
            assert queens(hq.solve_max(entry["board"])) == entry["max_queens"], entry["what"]


@settings(max_examples=300)
@given(BOARDS, st.integers(0, 5))
def test_the_solver_agrees_with_brute_force(rows, k):
    board, adding = hq.read_board(rows), k - len(squares_of(rows, "Q"))
    board.flags.writeable = False
    tries = itertools.combinations(squares_of(rows, "."), adding) if adding >= 0 else []
    legal = {full for squares in tries if not first_clash(full := with_symbol(rows, squares, "Q"))}
    assert sorted(map(rows_of, hq.iter_solutions(board, k))) == sorted(legal)
    assert hq.count_solutions(board, k) == len(legal)
    found = hq.solve(board, k)
    assert rows_of(found) in legal if legal else found is None
    assert hq.solve(board, queens(hq.solve_max(board)) + 1) is None


@pytest.mark.parametrize("head_start", [0, None], ids=["with CP-SAT", "without"])
def test_both_methods_give_the_same_answers(monkeypatch, head_start):
    monkeypatch.setattr(cpsat, "head_start", lambda: head_start)
    for case in sorted(BENCH, key=lambda case: len("".join(case["board"])))[:3]:
        assert queens(hq.solve_max(case["board"])) == case["max_queens"]
        assert hq.solve(case["board"], case["max_queens"] + 1) is None


@pytest.mark.parametrize("shape", [(n, n) for n in range(4, 22)] + [(100, 100), (7, 40), (40, 7)])
def test_open_boards(shape):
    assert queens(hq.solve_max(np.zeros(shape))) == min(shape)


def test_a_time_limit_is_an_error_that_carries_the_best_board():
    with pytest.raises(hq.TimeLimitError) as caught:
        hq.count_solutions(np.zeros((20, 20)), 20, time_limit=0.05)
    assert queens(caught.value.best) > 10


def test_the_iterator_is_lazy():
    assert queens(next(hq.iter_solutions(np.zeros((20, 20)), 10))) == 10


@pytest.mark.parametrize(
    ("board", "square"),
    [
        (["Q.Q"], "row 0, column 2"),
        (["..", "."], "row 1, column 1"),
        ([".x"], "Row 0, column 1"),
        (np.array([[0, 7]]), "Row 0, column 1"),
    ],
)
def test_a_bad_board_names_its_square(board, square):
    with pytest.raises(ValueError, match=square):
        hq.solve_max(board)


@pytest.mark.parametrize(
    "program", ["import holy_queens as h; h.solve(['..'], 1)", "import holy_queens.cli"]
)
def test_imports_stay_light(program):
    check = (
        "; import sys; assert not {'nbgrader', 'matplotlib', 'ortools', 'jinja2'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", program + check]).returncode == 0


@pytest.mark.parametrize(
    "typed",
    [
        b"Q#.\n###\n",
        b"\r\n q # . \r\n\r\n# # #\r\n",
        "My board\nQ#.\n###".encode("utf-16"),
        b'["Q#.", "###"]',
        b"Q\t#\t.\n#\t#\t#",
    ],
)
def test_solve_reads_a_board_as_people_type_it(typed):
    assert command("solve", "-", input=typed).startswith("Q#Q\n###\n")


def test_solve_counts_draws_and_says_when_there_is_none(tmp_path):
    board = write(tmp_path / "board.txt", "......\n" * 6)
    assert command("solve", board, "--count").startswith("4\n")
    assert command("solve", board, "--count", "--queens", 7).startswith("0\n")
    assert "no solution with 7 queens" in command("solve", board, "--queens", 7)
    command("solve", board, "--picture", tmp_path / "board.png")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")
    assert "Row 0, column 1" in command("solve", "-", input=".x.", exit_code=1)


@pytest.mark.parametrize("first", ["xxx.", "xoxo", "ab."])
def test_a_first_row_with_unknown_symbols_is_not_taken_for_a_title(first):
    assert "ow 0" in command("solve", input=f"{first}\n....\n....\n", exit_code=1)
