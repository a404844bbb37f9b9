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
    DATA,
    FULL,
    REFERENCE,
    RIGHT,
    WRONG,
    answer,
    cell_named,
    command,
    course_in,
    grades,
    handed_in,
    starting,
    write,
)

AS_INSTALLED = {**os.environ, "PATH": ACTIVATED["PATH"]}
VARIED = [f"varied/{path.stem}" for path in sorted(DATA.glob("answers/varied/*.py"))]
CORE = min(os.sched_getaffinity(0))
NICENESS = 9  # of the busy processes, which then leave us about a quarter of the core


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def run(folder: Path, *line: str, one_core: bool = True, watch_memory: bool = False) -> Run:
    def cpu_so_far() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    pin = ["taskset", "--cpu-list", str(CORE)] if one_core else []
    start, cpu, peak = time.perf_counter(), cpu_so_far(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*pin, *line], cwd=folder, env=AS_INSTALLED, stdout=log, stderr=log
        )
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
                if node.id in local:
                    node.id += f"_{number}"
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
        """The run, the scores before credit, and the CPU seconds in students' processes."""
        course = self.course_with(codes, "download")
        done = run(course.root, "holy-queens", "grade", "download", **how)
        kept = (json.loads(path.read_bytes()) for path in course.state("assessed").iterdir())
        theirs = sum(entry["content"]["assessment"]["seconds"] for entry in kept)
        return (
            done,
            [float(r["score"]) - float(r["credit_back"]) for r in grades(course).values()],
            theirs,
        )

    def nbgraders(self, codes: list[str]) -> tuple[float, list[float]]:
        root = self.course_with(codes, "submitted").root
        steps = ("autograde", "generate_feedback")
        seconds = sum(run(root, "nbgrader", step, "holy_queens").wall for step in steps)
        run(root, "nbgrader", "export")
        with (root / "nbgrader_export.csv").open(newline="") as file:
            rows = sorted(csv.DictReader(file), key=lambda row: row["student_id"])
        return seconds, [float(row["score"]) for row in rows]


def race(bench: Bench, title: str, codes: list[str], right: int, peer_size: int) -> None:
    runs = [bench.ours(codes) for _ in range(3)]
    done, marks, theirs = sorted(runs)[1]
    assert marks.count(FULL) == right, marks
    times = ", ".join(f"{run[0].wall:.1f}" for run in runs)
    print(f"{title}: {done.wall:.1f} s, the median of {times}", flush=True)
    if right == len(codes):
        print(f"  students' code {theirs:.1f} s, ours {1 - theirs / done.wall:.0%}", flush=True)
    if peer_size:
        every = max(1, len(codes) // peer_size)
        seconds, their_marks = bench.nbgraders(codes[::every])
        start_up = bench.nbgraders(codes[:1])[0] if every > 1 else 0
        if every > 1:  # each further notebook adds the same time
            each = (seconds - start_up) / (len(their_marks) - 1)
            seconds = start_up + each * (len(codes) - 1)
        equal = sum(a == b for a, b in zip(marks[::every], their_marks, strict=True))
        print(
            f"  nbgrader {seconds:.0f} s: {seconds / done.wall:.1f}x; "
            f"{equal} of {len(their_marks)} scores equal before credit"
        )


def regrade(bench: Bench) -> None:
    """A Canvas class of 400, in which a few dozen answers repeat."""
    codes, course = [answer(name) for name in 8 * RIGHT + WRONG[:12]], bench.course_with([], "")
    files = {}
    for i, code in zip(range(400), itertools.cycle(codes)):
        cell_named(bench.notebook, "answer")["source"] = code
        files[f"sample_{1000 + i}_{5000 + i}_hw.ipynb"] = json.dumps(bench.notebook, indent=1)
    run(
        course.root,
        "holy-queens",
        "grade",
        str(write(course.root / "d.zip", files)),
        one_core=False,
    )
    again = run(course.root, "holy-queens", "grade", one_core=False)
    print(f"400 students with nothing new to judge: {again.wall:.1f} s")


def busy(bench: Bench) -> None:
    """The 40 samples on an idle core, and on one that 20 busy processes share."""

    def outputs() -> dict[Path, bytes]:
        course = bench.course_with([answer(name) for name in RIGHT + WRONG], "download")
        run(course.root, "holy-queens", "grade", "download")
        patterns = ("feedback/*/*/*.html", "*.csv", "report.html", "feedback.zip")
        return {path: path.read_bytes() for found in patterns for path in course.root.glob(found)}

    idle = outputs()
    loop = "import time\nend = time.time() + 3600\nwhile time.time() < end: pass"
    line = [
        "nice",
        "-n",
        str(NICENESS),
        "taskset",
        "--cpu-list",
        str(CORE),
        sys.executable,
        "-c",
        loop,
    ]
    others = [subprocess.Popen(line) for _ in range(20)]
    try:
        shared = outputs()
    finally:
        for process in others:
            process.kill()
            process.wait()  # or its CPU time would count in a later run
    print(
        f"Busy core: {sum(idle[path] == shared[path] for path in idle)} of {len(idle)} files equal"
    )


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


PARTS = ("right", "half-wrong", "scale", "regrade", "busy", "runaways")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", default=120, help="Students in the class.")
@click.option(
    "--peer", default=120, help="Notebooks that nbgrader grades; with fewer, its time is scaled."
)
def main(parts: tuple[str, ...], size: int, peer: int) -> None:
    parts, half = parts or PARTS, size // 2
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if "right" in parts:
            race(bench, f"{size} right answers", answers(VARIED, size), size, peer)
        if "half-wrong" in parts:
            codes = answers(VARIED, half) + answers(WRONG, half)
            race(bench, f"{half} right and {half} wrong answers", codes, half, peer)
        if "scale" in parts:
            scale(bench, size)
        if "regrade" in parts:
            regrade(bench)
        if "busy" in parts:
            busy(bench)
        if "runaways" in parts:
            runaways(bench)


if __name__ == "__main__":
    main()
