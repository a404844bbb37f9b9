"""`holy-queens grade` beside plain nbgrader: the same master and notebooks, each on one core."""

import ast
import contextlib
import csv
import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from holy_queens.grader.course.folder import Course

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import (
    ACTIVATED,
    FULL,
    REFERENCE,
    RIGHT,
    WRONG,
    answer,
    cell_named,
    command,
    course_in,
    handed_in,
    scores,
    starting,
    write,
)

CORE = min(os.sched_getaffinity(0))


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def run(folder: Path, *line: str, one_core: bool = True, watch_memory: bool = False) -> Run:
    def cpu_so_far() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    pin = ["taskset", "--cpu-list", str(CORE)] * one_core
    start, cpu, peak = time.perf_counter(), cpu_so_far(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([*pin, *line], cwd=folder, env=ACTIVATED, stdout=log, stderr=log)
        while watch_memory and process.poll() is None:
            peak = max(peak, megabytes_of(psutil.Process(process.pid)))
            time.sleep(0.25)
        if process.wait():
            log.seek(0)
            raise click.ClickException(log.read())
    return Run(time.perf_counter() - start, cpu_so_far() - cpu, peak)


def megabytes_of(process: psutil.Process) -> float:
    """Resident memory of a process and all below it. Shared pages count in each."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += member.memory_info().rss
    return total / 2**20


def variant(code: str, number: int) -> str:
    """The same answer with local names of its own, so that no two are equal."""
    tree = ast.parse(code)
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
            kept = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
            for node in ast.walk(tree):
                kept |= set(node.names) if isinstance(node, ast.Global | ast.Nonlocal) else set()
            local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - kept
            for node in names:
                node.id += f"_{number}" * (node.id in local)
    return ast.unparse(tree)


def answers(styles: list[str], size: int) -> list[str]:
    codes = [variant(answer(s), i) for i, s in zip(range(size), itertools.cycle(styles))]
    assert len(set(codes)) == size
    return codes


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        command("init", folder / "new")
        # Students hand in notebooks that they have run, with pictures and all.
        write(folder / "run.ipynb", handed_in())
        run(folder, "jupyter", "execute", "--inplace", "run.ipynb")
        self.notebook = json.loads((folder / "run.ipynb").read_bytes())

    def course_with(self, codes: list[str], into: str) -> Course:
        shutil.rmtree(root := self.folder / "course", ignore_errors=True)
        shutil.copytree(self.folder / "new", root)
        for i, code in enumerate(codes):
            cell_named(self.notebook, "answer")["source"] = code
            path = root / into / f"sample{i:04}/holy_queens/holy_queens.ipynb"
            write(path, json.dumps(self.notebook, indent=1))
        return course_in(root)

    def ours(self, codes: list[str], **how: bool) -> tuple[Run, list[float], float]:
        """The run, the scores, and the CPU seconds spent inside students' processes."""
        course = self.course_with(codes, "download")
        done = run(course.root, "holy-queens", "grade", "download", **how)
        kept = (json.loads(path.read_bytes()) for path in course.state("assessed").iterdir())
        theirs = sum(entry["content"]["assessment"]["seconds"] for entry in kept)
        return done, [float(score) for score in scores(course).values()], theirs

    def nbgraders(self, codes: list[str]) -> tuple[float, list[float]]:
        root = self.course_with(codes, "submitted").root
        steps = ("autograde", "generate_feedback")
        seconds = sum(run(root, "nbgrader", step, "holy_queens").wall for step in steps)
        run(root, "nbgrader", "export")
        with (root / "grades.csv").open(newline="") as file:
            rows = sorted(csv.DictReader(file), key=lambda row: row["student_id"])
        return seconds, [float(row["score"]) for row in rows]


def race(bench: Bench, title: str, codes: list[str], right: int, peer: bool) -> None:
    done, marks, theirs = bench.ours(codes)
    assert marks.count(FULL) == right, marks
    print(f"{title}: {done.wall:.1f} s", flush=True)
    if right == len(codes):
        print(f"  students' code {theirs:.1f} s, ours {1 - theirs / done.wall:.0%}", flush=True)
    if peer:
        seconds, their_marks = bench.nbgraders(codes)
        equal = sum(a == b for a, b in zip(marks, their_marks, strict=True))
        print(f"  nbgrader {seconds:.0f} s: {seconds / done.wall:.1f}x; {equal} equal scores")


def scale(bench: Bench, size: int) -> None:
    small, large = (
        bench.ours(answers(RIGHT, n), one_core=False, watch_memory=True)[0]
        for n in (size, 10 * size)
    )
    print(
        f"All cores: {size} in {small.wall:.1f} s, {10 * size} in {large.wall:.1f} s, "
        f"{large.wall / small.wall:.1f} times as long, in {large.megabytes:.0f} MB"
    )


def runaways(bench: Bench) -> None:
    plain = bench.ours([REFERENCE] * 2)[0]
    for name, lines in (("loop", "while True: pass"), ("sleep", "import time; time.sleep(999)")):
        # Every check meets it, since search calls propagate.
        done = bench.ours([REFERENCE, starting("propagate", lines)])[0]
        cpu, wall = done.cpu - plain.cpu, done.wall - plain.wall
        print(f"An endless {name} adds {cpu:.1f} s of CPU and {wall:.1f} s in all")
    print(f"--help: {run(bench.folder, 'holy-queens', '--help').wall:.2f} s")


PARTS = ("right", "half-wrong", "scale", "runaways")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", default=120, help="Students in the class.")
@click.option("--peer/--no-peer", default=True, help="Also run nbgrader, which takes minutes.")
def main(parts: tuple[str, ...], size: int, peer: bool) -> None:
    parts, half = parts or PARTS, size // 2
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if "right" in parts:
            race(bench, f"{size} right answers", answers(RIGHT, size), size, peer)
        if "half-wrong" in parts:
            codes = answers(RIGHT, half) + answers(WRONG, half)
            race(bench, f"{half} right and {half} wrong answers", codes, half, peer)
        if "scale" in parts:
            scale(bench, size)
        if "runaways" in parts:
            runaways(bench)


if __name__ == "__main__":
    main()
