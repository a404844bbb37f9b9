"""A limit costs the checks that hit it, and says which limit on which board."""

import contextlib

import pytest

from holy_queens.exercise import versions as exercise
from holy_queens.grader.kernel.inside.protocol import START_KERNEL
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.process import StudentProcess
from holy_queens.grader.sandbox.limits import LimitHit, Limits
from holy_queens.grader.sandbox.settings import Sandbox
from holy_queens.grader.sandbox.watchdog import Allowance
from support import (
    FULL,
    REFERENCE,
    REPOSITORY,
    assessor_for,
    failed,
    flags_of,
    grade,
    grades,
    handed_in,
    starting,
    total,
    write,
)

pytestmark = pytest.mark.slow
# Every runaway ends by itself, long after the limit.
RUNAWAYS = {
    "loop": ("for _ in range(10**9): pass", "CPU time"),
    "loop that catches all": (
        "for _ in range(100):\n        try:\n            for _ in range(10**7): pass\n       "
        " except BaseException: pass",
        "CPU time",
    ),
    "sleep": ("import time; time.sleep(60)", "wall time"),
    "input": ("input()", "input()"),
    "exit": ("exit()", "exit()"),
    "os._exit": ("import os; os._exit(0)", "os._exit(0)"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "recursion": ("self.propagate()", "recursion limit"),
    "memory": ("hog = [bytes(2**26) for _ in range(11)]", "memory limit"),
    "threads": (
        "import threading, time; threading.stack_size(2**18); "
        "[threading.Thread(target=time.sleep, args=[5]).start() for _ in range(30)]; "
        "time.sleep(0.5)",
        "processes",
    ),
    "files": (
        "import time; [open(f'{i}', 'w').close() for i in range(5000)]; time.sleep(0.6)",
        "on disk",
    ),
    "a child's loop": ("import os; os.system('timeout 20 yes')", "CPU time"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_costs_only_the_check_that_meets_it(assess_briefly, name):
    line, limit = RUNAWAYS[name]
    code = starting(
        "propagate",
        f"if self.board.shape == (24, 24):\n    {line}",
    )
    assessment = assess_briefly(handed_in(code))
    assert failed(assessment) == {"propagate_any_size"}
    [mistake] = assessment.mistakes
    assert limit in mistake.fact or (limit == "CPU time" and "ran on and on" in mistake.fact)
    assert len(mistake.figures[0].text.splitlines()) == 24
    assert mistake.diff or limit in flags_of(assessment)[0]  # what an edit mends is no doubt


def test_the_memory_of_children_counts():
    line = "import os; os.system(3 * 'head -c 150M /dev/zero | tail | sleep 5 &' + 'wait')"
    code = starting("propagate", f"if self.board.shape == (24, 24):\n    {line}")
    with assessor_for(REPOSITORY, memory_mb=400) as assessor:  # filling it takes CPU time
        assessment = assessor.assess(handed_in(code))
    assert failed(assessment) == {"propagate_any_size"}
    assert "memory limit" in assessment.mistakes[0].fact


def test_a_loop_in_every_call_passes_nothing(assess_briefly):
    assessment = assess_briefly(handed_in(starting("propagate", "for _ in range(10**9): pass")))
    assert total(assessment) == 0
    assert "the limit of 1 s of CPU time" in assessment.verdicts["propagate_1"].message
    assert "had to be stopped" in assessment.mistakes[0].fact


def test_a_flood_of_prints_is_cut_and_costs_nothing(assess):
    flood = (
        "import os, sys\nprint('x' * 10**5)\nsys.stdout.write('y' * 10**5)\nos.write(2, b'z' * 999)"
    )
    assert total(assess(handed_in(starting("propagate", flood)))) == FULL
    [mistake] = assess(handed_in(starting("search", "print('x' * 10**6)\nreturn None"))).mistakes
    assert len(mistake.printed) < 2100


def test_a_huge_returned_value_hits_its_limit():
    with assessor_for(REPOSITORY, returned_kb=0.5) as assessor:
        assert "size limit of 0.5 KB" in " ".join(flags_of(assessor.assess(handed_in())))


def test_the_course_sets_its_own_limits(course, tmp_path):
    write(course.root / "limits.toml", "# Ours\rWAIT_SECONDS = 0.3\r")
    code = starting("propagate", "if self.board.shape == (24, 24): import time; time.sleep(2)")
    grade(course, write(tmp_path / "sample.py", code))
    assert "wall time limit of 0.3 s" in grades(course)["sample"]["note"]


@pytest.mark.parametrize(
    "line", ["cpu_second = 5", "cpu_seconds = 0", "cpu_seconds = '5'", "cpu_seconds: 5"]
)
def test_a_bad_limit_is_refused(course, tmp_path, line):
    write(course.root / "limits.toml", line)
    assert "limits.toml" in grade(course, write(tmp_path / "sample.py", REFERENCE), exit_code=1)


def test_a_fault_of_ours_is_never_a_zero(assessor, monkeypatch):
    monkeypatch.setattr(exercise, "judge", lambda *_: 1 / 0)
    assert "our fault" in assessor.assess(handed_in()).unreadable


FILLED_BY_CHILDREN = """
import mmap, os, time
pieces = []
for _ in range({count}):
    pieces.append(piece := mmap.mmap(-1, 50 * 2**20))
    if not os.fork():
        piece[::4096] = bytes(len(piece) // 4096)
        os._exit(0)
    os.wait()
    {then}
time.sleep(0.3)
"""


@pytest.mark.parametrize(("count", "then"), [(18, "pass"), (5, "piece[::4096]")])
def test_shared_memory_counts_once_whoever_fills_it(count, then):
    with Launcher(Sandbox(Limits(memory_mb=400))) as launcher:
        process = StudentProcess(launcher, START_KERNEL)
        code = FILLED_BY_CHILDREN.format(count=count, then=then)
        with pytest.raises(LimitHit, match="memory") if count > 8 else contextlib.nullcontext():
            assert not process.ask(Allowance(60, 60), "error_in", code)


def test_a_private_map_of_dev_zero_counts_too():
    code = """
import mmap, os, time
os.fork(); os.fork()
piece = mmap.mmap(os.open("/dev/zero", os.O_RDONLY), 150 * 2**20, mmap.MAP_PRIVATE)
piece[::4096] = bytes(len(piece) // 4096)
time.sleep(20)
"""
    with (
        Launcher(Sandbox(Limits(memory_mb=400))) as launcher,
        pytest.raises(LimitHit, match="memory"),
    ):
        StudentProcess(launcher, START_KERNEL).ask(Allowance(60, 60), "error_in", code)
