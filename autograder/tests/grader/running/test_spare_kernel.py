"""The cells above the first hidden test run once, and nothing hidden reaches the spare kernel."""

import json
import sys
from collections import Counter
from signal import SIGCONT, SIGSTOP, SIGUSR1
from types import SimpleNamespace

import psutil
import pytest

from holy_queens.grader.kernel.client import Kernel
from holy_queens.grader.kernel.spare import NoSpare, has_own_memory
from holy_queens.grader.releasing.handout import release
from plain import filled_in, lab
from support import assessor_for

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")]

HIDDEN = "assert True\n### BEGIN HIDDEN TESTS\ntake('SECRET' + '-31337');\n### END HIDDEN TESTS"
QUESTIONS = {"first": ("def take(text): pass", HIDDEN), "then": ("print(1)", "assert True")}
TAKE = "def take(text): pass\n"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    course = lab(tmp_path_factory.mktemp("spare"), QUESTIONS, {"given.txt": "one\ntwo\n"})
    release(course, with_checks=False)
    with assessor_for(course) as assessor:
        yield course, assessor


@pytest.fixture
def shown(opened, monkeypatch):
    """Gives what the student is shown of the second answer, and how often the first one ran."""
    course, assessor = opened
    runs, run = Counter(), Kernel.run

    def counted(kernel, key, *arguments):
        runs[key] += 1
        return run(kernel, key, *arguments)

    def assess(first, then):
        runs.clear()
        notebook = filled_in(course, first=first, then=then)
        assessment = assessor.assess(json.dumps(notebook).encode())
        assert assessment.score == 4, assessment
        assert not psutil.Process(assessor.launcher.pid).children()
        outputs = assessment.executed["lab"].for_student[2]["outputs"]
        return "".join(output.get("text") or output["evalue"] for output in outputs), runs[0]

    monkeypatch.setattr(Kernel, "run", counted)
    return assess


AS_IT_WAS = {
    "a value": ("x = 41", "print(x + 1)", "42\n"),
    "a file made": ("open('a', 'w').write('made')", "print(open('a').read())", "made\n"),
    "a file deleted": (
        "import os; os.remove('given.txt')",
        "print(os.path.exists('given.txt'))",
        "False\n",
    ),
    "an open file": (
        "f = open('given.txt', 'rb', buffering=0); f.read(4)",
        "print(f.read())",
        "b'two\\n'\n",
    ),
    "another folder": (
        "import os; os.mkdir('in'); os.chdir('in')",
        "print(os.getcwd()[-3:])",
        "/in\n",
    ),
    "a logger": (
        "import logging, sys; logging.basicConfig(stream=sys.stdout, format='%(message)s')",
        "logging.warning('logged')",
        "logged\n",
    ),
    "a program": ("import os", "os.system('echo said');", "said\n"),
    "a debugging logger": (
        "import logging, sys; logging.basicConfig(stream=sys.stdout, level='DEBUG')",
        "print('nothing else')",
        "nothing else\n",
    ),
    "a plot": (
        "import matplotlib.pyplot as plt; plt.plot([1]);",
        "print(plt.get_fignums())",
        "[]\n",
    ),
    "much data": (
        "open('big', 'wb').write(bytes(2**25));",
        "print(len(open('big').read()))",
        "33554432\n",
    ),
    "a mode": (
        "import os; os.mkdir('own', 0o700)",
        "print(oct(os.stat('own').st_mode))",
        "0o40700\n",
    ),
    "await": ("import asyncio", "await asyncio.sleep(0); print('woken')", "woken\n"),
}


@pytest.mark.parametrize(("first", "then", "printed"), AS_IT_WAS.values(), ids=AS_IT_WAS)
def test_the_copy_goes_on_from_where_the_kernel_was(shown, first, then, printed):
    assert shown(TAKE + first, then) == (printed, 1)


NO_COPY = {
    "a thread": (
        "from concurrent.futures import ThreadPoolExecutor as P; pool = P(1); pool.submit(int)",
        "print(pool.submit(int, 7).result())",
    ),
    "a pipe": ("import os; r, w = os.pipe()", "os.write(w, b'7'); print(int(os.read(r, 1)))"),
    "a deleted file": (
        "import tempfile; f = tempfile.TemporaryFile(); f.write(b'7')",
        "f.seek(0); print(int(f.read()))",
    ),
    "a child": (
        "import subprocess; child = subprocess.Popen('sleep 0.3; exit 7', shell=True)",
        "print(child.wait())",
    ),
    "a mapped file": (
        "import mmap; f = open('given.txt'); m = mmap.mmap(f.fileno(), 0, access=1)",
        "print(len(m) - 1)",
    ),
    "a database": (
        "import sqlite3; db = sqlite3.connect('db'); db.execute('create table t (n)');",
        "try:\n    db.execute('insert into t values (7)')\n"
        "    print(*db.execute('select n from t').fetchone())\n"
        "except sqlite3.Error as error:\n    print(error)",
    ),
}


@pytest.mark.parametrize(("first", "then"), NO_COPY.values(), ids=NO_COPY)
def test_what_a_copy_would_lack_is_shown_right_all_the_same(shown, first, then):
    assert shown(TAKE + first, then) == ("7\n", 2)


def test_a_copy_that_was_not_needed_is_not_in_the_next_ones_way(shown):
    assert shown(TAKE, "pass") == ("", 1)
    assert shown(TAKE, "print(7)") == ("7\n", 1)


def test_random_numbers_are_those_of_a_run_without_a_copy(shown, monkeypatch):
    first = TAKE + "import os, random; random.random()"
    then = "print(random.random(), os.urandom(4))"
    printed, runs = shown(first, then)
    monkeypatch.setattr("holy_queens.grader.running.execution.leave_a_spare", lambda *_: None)
    assert (runs, shown(first, then)) == (1, (printed, 2))


KEEPS_IT = {
    "a variable": ("kept = []\ntake = kept.append", "print(kept)"),
    "a file": (
        "take = lambda text: open('given.txt', 'w').write(text)",
        "print(*open('given.txt'))",
    ),
    "an open file": (
        "f = open('kept', 'w+', buffering=1)\ntake = lambda text: print(text, file=f)",
        "f.seek(0); print(f.read())",
    ),
    "shared memory": (
        "import mmap\nm = mmap.mmap(-1, 99)\ntake = lambda t: m.write(t.encode())",
        "print(m[:])",
    ),
    "a mapped file": (
        "import ctypes, os\nopen('m', 'w').write(' ' * 99)\nlibc = ctypes.CDLL(None)\n"
        "libc.mmap.restype = ctypes.c_void_p\nfd = os.open('m', os.O_RDONLY)\n"
        "at = libc.mmap(None, 99, 1, 2, fd, 0); os.close(fd)\n"
        "take = lambda text: open('m', 'r+').write(text)",
        "print(ctypes.string_at(at, 99))",
    ),
    "a descriptor that the copy keeps": (
        "import os\nos.closerange = lambda *_: None\nopen('k', 'w').close()\n"
        "fd = os.open('k', os.O_RDWR)\n"
        "os.dup2 = lambda *_, **__: None\ntake = lambda text: os.write(fd, text.encode())",
        "print(os.pread(fd, 99, 0))",
    ),
}


@pytest.mark.parametrize(("first", "then"), KEEPS_IT.values(), ids=KEEPS_IT)
def test_what_a_hidden_test_gave_is_never_shown(shown, first, then):
    printed, _ = shown(first, f"print('ran')\n{then}")
    assert printed.startswith("ran") and "31337" not in printed


def test_the_kernel_cannot_signal_the_copy(shown):
    first = """
import os, signal
fork, forks = os.fork, []
def noting_fork():
    if pid := fork():
        open('pids', 'a').write(f'{pid} ')
    return pid
os.fork = noting_fork
signal.signal(signal.SIGUSR1, lambda *_: forks.append('signalled'))
def take(text):
    try:
        os.kill(int(max(open('pids').read().split(), key=int)), signal.SIGUSR1)
    except PermissionError:
        pass
"""
    assert shown(first, "print(forks)") == ("[]\n", 1)


@pytest.mark.parametrize("signals", [(SIGCONT, SIGSTOP), (SIGUSR1,)], ids=["woken", "signalled"])
def test_a_copy_that_was_reached_meanwhile_is_not_used(shown, monkeypatch, signals):
    run = Kernel.run

    def after_signals(kernel, *arguments):
        if spared := kernel.process.launcher.spared:
            for number in signals:
                psutil.Process(spared).send_signal(number)
        return run(kernel, *arguments)

    monkeypatch.setattr(Kernel, "run", after_signals)
    first = TAKE + "import signal; signal.signal(signal.SIGUSR1, lambda *_: None);"
    assert shown(first, "print(7)") == ("7\n", 2)


def test_a_kernel_that_ends_in_the_attempt_costs_the_student_no_time(opened, monkeypatch):
    def no_spare(*_):
        raise NoSpare

    monkeypatch.setattr("holy_queens.grader.running.execution.leave_a_spare", no_spare)
    course, assessor = opened
    first = TAKE + "from time import process_time as cpu\nwhile cpu() < 1: pass"
    assessment = assessor.assess(json.dumps(filled_in(course, first=first)).encode())
    assert assessment.score == 4 and round(assessment.seconds) == 1


def test_a_process_with_the_kernels_own_pages_is_no_copy():
    kernel = SimpleNamespace(pid=0, launcher=SimpleNamespace(scratch=SimpleNamespace(root="/none")))
    with psutil.Popen(["sleep", "9"]) as process:
        kernel.pid = process.pid
        assert not has_own_memory(process, kernel)
        process.kill()
