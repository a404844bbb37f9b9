"""OR-Tools CP-SAT, for boards that are too hard for the bitset search."""

import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor, wait

from .clock import Clock
from .puzzle import Segment

MODULE = "ortools.sat.python.cp_model"


def head_start() -> float | None:
    """Seconds that the bitset search gets before CP-SAT takes over, or None without OR-Tools."""
    if sys.modules.get(MODULE):
        return 0.004  # about the least that CP-SAT itself takes
    return 1.0 if importlib.util.find_spec("ortools") else None  # importing it takes a second


def load(clock: Clock) -> None:
    """Imports OR-Tools in a thread, because Ctrl-C within the import would leave it broken."""
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(importlib.import_module, MODULE)
    pool.shutdown(wait=False)
    while wait([loading], timeout=0.05).not_done:
        clock.tick()
    loading.result()


def most_queens(segments: list[list[Segment]], enough: int, exact: bool, clock: Clock) -> None:
    """Raise `clock.best` as far as it goes, up to `enough`. If `exact`, fewer is of no interest."""
    load(clock)
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    queen = {s: model.new_bool_var("") for segment in segments[0] for s in segment}
    for direction in segments:
        for segment in direction:
            if len(segment) > 1:
                model.add_at_most_one([queen[square] for square in segment])
    total = cp_model.LinearExpr.sum(list(queen.values()))
    if exact:
        model.add(total == enough)
    else:
        model.maximize(total)

    class Report(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            clock.offer([square for square, var in queen.items() if self.boolean_value(var)])

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # so that the same board comes back every time
    solver.parameters.linearization_level = 2
    # The model is already tight, so these cost more time than they save.
    solver.parameters.cp_model_presolve = solver.parameters.use_sat_inprocessing = False
    solver.parameters.cp_model_probing_level = solver.parameters.symmetry_level = 0
    solver.parameters.cut_level = 0
    solver.parameters.add_lp_constraints_lazily = False
    solver.parameters.catch_sigint_signal = False
    # It runs in a thread so that this one sees Ctrl-C and the time limit.
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(solver.solve, model, Report())
        try:
            while wait([running], timeout=0.05).not_done:
                clock.tick()
        finally:
            while not running.done():
                solver.stop_search()
                wait([running], timeout=0.01)
    if running.result() not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise RuntimeError(f"CP-SAT stopped without an answer: {running.result()}.")
