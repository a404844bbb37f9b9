"""Times `grade` beside nbgrader, on one core: its own ps1, a lab with plots, and a heavy lab."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from grading import run
from plain import GUIDE, cell_scores, filled_in, lab, plain_course, quickstart
from support import edit_master, graded_cell, nbgrader, write

FIT = "def fit(x, y):\n    return np.polyfit(x, y, {})"
WORK = "total = sum(i * i % 7 for i in range({}))"
POINTS = {"points.csv": "".join(f"{i},{i * i % 97}\n" for i in range(1000))}
LAB = {
    "data": (
        "%matplotlib inline\nimport numpy as np\nimport matplotlib.pyplot as plt\n"
        "x, y = np.loadtxt('points.csv', delimiter=',').T",
        "assert x.shape == y.shape == (1000,)",
    ),
    "fit": (
        FIT.format(1),
        "assert len(fit(x, y)) == 2\n### BEGIN HIDDEN TESTS\n"
        "np.testing.assert_allclose(fit(x, 3 * x + 1), [3, 1])\n### END HIDDEN TESTS",
    ),
    "plot": ("axes = plt.gca()\naxes.plot(x, y - np.polyval(fit(x, y), x))", "assert axes.lines"),
}


def make_ps1(folder: Path):
    """Its submissions are the two in nbgrader's user guide."""
    course = quickstart(folder)
    nbgrader(course, "generate_assignment", "ps1")
    shutil.copytree(GUIDE / "submitted", folder / "samples")
    nbgrader(course, "update", "samples")
    samples = sorted(folder.glob("samples/*/ps1"))
    return course, [
        {p.name: json.loads(p.read_bytes()) for p in s.glob("*.ipynb")} for s in samples
    ]


def make_lab(folder: Path):
    """Every second submission is wrong."""
    course = lab(folder, LAB, POINTS)
    nbgrader(course, "generate_assignment", "lab")
    return course, [{"lab.ipynb": filled_in(course, fit=FIT.format(n))} for n in (1, 2)]


def make_heavy(folder: Path):
    """The lab, after a given cell that works for five seconds. Every second submission is wrong."""
    course = lab(folder, LAB, POINTS)
    start = time.process_time()
    exec(WORK.format(5_000_000))
    turns = round(5_000_000 * 5 / (time.process_time() - start))
    given = graded_cell("given", 0, WORK.format(turns), grade=False)
    edit_master(course, lambda notebook: notebook["cells"].insert(0, given))
    nbgrader(course, "generate_assignment", "lab")
    return course, [{"lab.ipynb": filled_in(course, fit=FIT.format(n))} for n in (1, 2)]


def with_class(course, samples, size: int):
    shutil.rmtree(root := course.root.with_name("class"), ignore_errors=True)
    copy = plain_course(shutil.copytree(course.root, root), course.name)
    for i in range(size):
        for file, notebook in samples[i % len(samples)].items():
            write(copy.submitted(f"sample{i:04}").with_name(file), json.dumps(notebook))
    return copy


def ours(course) -> float:
    return run(course.root, "holy-queens", "grade", "--assignment", course.name).wall


def nbgraders(course) -> float:
    steps = ("autograde", "generate_feedback")
    return sum(run(course.root, "nbgrader", step, course.name).wall for step in steps)


def race(title: str, make, size: int, peer: int, scale: bool = False) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course, samples = make(Path(folder, "course"))
        seconds, scores = ours(graded := with_class(course, samples, size)), cell_scores(graded)
        two = nbgraders(with_class(course, samples, 2))
        theirs = nbgraders(graded := with_class(course, samples, peer))
        theirs = two + (theirs - two) * (size - 2) / (peer - 2)  # each further one adds the same
        is_equal = cell_scores(graded).items() <= scores.items()
        print(
            f"{title}, {size} students: {seconds:.1f} s, nbgrader {theirs:.0f} s: "
            f"{theirs / seconds:.2f}x; cell scores {'equal' if is_equal else 'DIFFER'}",
            flush=True,
        )
        if scale:
            large = ours(with_class(course, samples, 10 * size))
            print(f"  {10 * size} students: {large:.1f} s, {large / seconds:.1f} times as long")


PARTS = ("ps1", "lab", "heavy")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", default=120, help="Students in the class; a sixth of it for the heavy lab.")
@click.option("--peer", default=120, help="Of them, those that nbgrader grades. From 4.")
@click.option("--scale", is_flag=True, help="Also grade a class ten times as large, on ps1.")
def main(parts: tuple[str, ...], size: int, peer: int, scale: bool) -> None:
    parts = parts or PARTS
    if "ps1" in parts:
        race("ps1", make_ps1, size, peer, scale)
    if "lab" in parts:
        race("The lab", make_lab, size, peer)
    if "heavy" in parts:
        race("The heavy lab", make_heavy, size // 6, min(peer, size // 6))


if __name__ == "__main__":
    main()
