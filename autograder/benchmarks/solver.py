"""The solver beside a plain CP-SAT model, on the reference boards. Every answer is checked."""

import itertools
import json
import time
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np
from ortools.sat.python import cp_model

from holy_queens import QUEEN, WALL, count_solutions, read_board, solve_max

BOARDS = Path(__file__).parents[1] / "tests/data/boards"


def plain_model(rows: list[str]) -> tuple[cp_model.CpModel, cp_model.LinearExpr, cp_model.CpSolver]:
    """One Boolean for each square, and at most one queen on each run between walls."""
    model = cp_model.CpModel()
    squares = {(r, c): s for r, row in enumerate(rows) for c, s in enumerate(row) if s != "#"}
    queen = {square: model.new_bool_var("") for square, s in squares.items() if s != "*"}
    for square in queen:
        if squares[square] == "Q":
            model.add(queen[square] == 1)
    for (r, c), (dr, dc) in itertools.product(squares, [(0, 1), (1, 0), (1, 1), (1, -1)]):
        if (r - dr, c - dc) not in squares:
            ray = ((r + i * dr, c + i * dc) for i in itertools.count())
            run = [queen[s] for s in itertools.takewhile(squares.__contains__, ray) if s in queen]
            if len(run) > 1:
                model.add_at_most_one(run)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    return model, cp_model.LinearExpr.sum(list(queen.values())), solver


def peer_max(case: dict) -> int:
    model, total, solver = plain_model(case["board"])
    model.maximize(total)
    solver.solve(model)
    return round(solver.objective_value)


def peer_count(case: dict) -> int:
    class Counter(cp_model.CpSolverSolutionCallback):
        seen = 0

        def on_solution_callback(self) -> None:
            self.seen += 1

    model, total, solver = plain_model(case["board"])
    model.add(total == case["max_queens"])
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, counter := Counter())
    return counter.seen


def our_max(case: dict) -> int:
    return int((solve_max(read_board(case["board"]), progress=False) == QUEEN).sum())


def our_count(case: dict) -> int:
    return count_solutions(read_board(case["board"]), case["max_queens"], progress=False)


def race(title: str, cases: list[dict], key: str, ours, peer, repeats: int) -> None:
    def seconds(contender, case: dict) -> float:
        start = time.perf_counter()
        assert contender(case) == case[key], case["name"]
        return time.perf_counter() - start

    times = [
        [min(seconds(contender, case) for _ in range(repeats)) for contender in (ours, peer)]
        for case in cases
    ]
    ratios = [theirs / mine for mine, theirs in times]
    mine, theirs = np.sum(times, axis=0)
    print(
        f"{title}, {len(cases)} boards: {geometric_mean(ratios):.1f}x (from {min(ratios):.1f}x to "
        f"{max(ratios):.0f}x); in all {mine:.2f} s against {theirs:.2f} s"
    )


def reproduce_published() -> None:
    published, start = json.loads((BOARDS / "published.json").read_text()), time.perf_counter()
    for entry in published["boards"]:
        if "count" in entry:
            assert count_solutions(entry["board"], entry["k"]) == entry["count"], entry["what"]
        else:
            assert our_max(entry) == entry["max_queens"], entry["what"]
    for entry in published["sums"]:
        n, total = entry["n"], 0
        for walls in itertools.combinations(range(n * n), entry["walls"]):
            board = np.zeros((n, n))
            board.flat[list(walls)] = WALL
            # The images of a board under the square's symmetries have equal counts.
            images = {np.rot90(b, turn).tobytes() for b in (board, board.T) for turn in range(4)}
            if board.tobytes() == min(images):
                total += len(images) * count_solutions(board, entry["k"], progress=False)
        assert total == entry["total"], entry["what"]
    values = len(published["boards"]) + len(published["sums"])
    print(f"All {values} published values reproduced in {time.perf_counter() - start:.0f} s")


@click.command(help=__doc__)
@click.option("--published/--no-published", default=True, help="Also reproduce the OEIS values.")
def main(published: bool) -> None:
    cases = json.loads((BOARDS / "cases.json").read_text())
    cases = [case for case in cases if len("".join(case["board"])) >= 25]
    bench = json.loads((BOARDS / "bench.json").read_text())
    race("Most queens, cases.json", cases, "max_queens", our_max, peer_max, 3)
    race("Counting, cases.json", cases, "count_at_max", our_count, peer_count, 1)
    race("Most queens, bench.json", bench, "max_queens", our_max, peer_max, 1)
    start = time.perf_counter()
    assert solve_max(np.zeros((100, 100))).sum() == 100
    print(f"Open 100x100: {(time.perf_counter() - start) * 1000:.1f} ms")
    if published:
        reproduce_published()


if __name__ == "__main__":
    main()
