"""The product away from the checkout: as a wheel, and as a Gradescope autograder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from holy_queens.grader.package import PACKAGE
from kernels import environment
from support import (
    HAS_GVISOR,
    REFERENCE,
    REPOSITORY,
    answer,
    command,
    course_in,
    grade,
    handed_in,
    scores,
    starting,
    write,
)

pytestmark = pytest.mark.slow


def run(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_runs_from_a_wheel_with_no_environment_active(tmp_path):
    source = tmp_path / "source"
    ignored = shutil.ignore_patterns(
        ".*_cache", ".venv", ".git", "*.egg-info", "build", "holy-queens-demo"
    )
    shutil.copytree(REPOSITORY.root, source, ignore=ignored)
    assert not [path for path in PACKAGE.rglob("*") if path.is_symlink()]  # Windows has none
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    shutil.rmtree(source)
    site = tmp_path / "site"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    )
    variables = {
        "PATH": os.defpath,
        "PYTHONPATH": str(site),
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
    }
    for _ in range(2):
        assert "12 graded" in run(site / "bin/holy-queens", "demo", cwd=tmp_path, env=variables)
    demo = scores(course_in(tmp_path / "holy-queens-demo"))
    assert [score == "50" for score in demo.values()] == [True] * 3 + [False] * 9


def test_a_terminal_that_cannot_show_a_name_still_gets_the_table(course, tmp_path):
    work = write(tmp_path / "Zoë.py", REFERENCE)
    line = [sys.executable, "-m", "holy_queens", "grade", work, "--course", course.root]
    assert "Zo?" in run(*line, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert scores(course) == {"Zoë": "50"}


def test_gradescope_gives_the_same_scores_and_messages(course, tmp_path):
    write(course.root / "limits.toml", "cpu_seconds = 1")
    command(
        "gradescope",
        "--course",
        course.root,
        "--out",
        tmp_path / "autograder.zip",
        "--show",
        "after_due_date",
    )
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        shutil.unpack_archive(tmp_path / "autograder.zip", root / "source")
        shutil.copy(root / "source/run_autograder", root)
        if HAS_GVISOR:  # then test_gvisor.py shows that the zip's own requirements are enough
            environment(root / "venv")
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        run("bash", root / "source/setup.sh", env={**os.environ, "PATH": path, "PIP_COMPILE": "0"})

        def results(content):
            write(root / "submission/work.ipynb", content)
            run("bash", root / "run_autograder")
            return json.loads((root / "results/results.json").read_text())

        master = root / "source/course/source/holy_queens/holy_queens.ipynb"
        files = {
            "right": handed_in(REFERENCE, after=[f"open({str(master)!r})"]),
            "wrong": handed_in(answer("a07")),
            "looping": handed_in(starting("search", "for _ in range(10**9): pass")),
        }
        hosted = {student: results(content) for student, content in files.items()}
        assert "cut short" in results(files["right"][:99])["output"]
    grade(
        course,
        write(
            tmp_path / "class", {f"{student}.ipynb": content for student, content in files.items()}
        ),
    )
    assert {student: f"{found['score']:g}" for student, found in hosted.items()} == scores(course)
    shown = {part["visibility"] for part in [hosted["wrong"], *hosted["wrong"]["tests"]]}
    assert shown == {"after_due_date"}
    assert "PermissionError" in hosted["right"]["output"]
    failed = next(test for test in hosted["wrong"]["tests"] if test["status"] == "failed")
    assert "You marked row 0, column 2, but no queen can reach it." in failed["output"]
    assert sum(test["max_score"] for test in hosted["right"]["tests"]) == 50
