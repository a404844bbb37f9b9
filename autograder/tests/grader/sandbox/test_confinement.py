"""Each act is tried without the sandbox too, to show that it is the sandbox that stops it."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy
import psutil
import pytest

from holy_queens.assignment.exercise import BUNDLED
from holy_queens.grader.errors import Refusal
from holy_queens.grader.sandbox import launcher as launcher_module
from holy_queens.grader.sandbox.launcher import PACKAGE, Launcher, Sandbox
from holy_queens.grader.sandbox.process import StudentError, StudentProcess
from holy_queens.grader.sandbox.proof import find_faults, prove
from holy_queens.grader.sandbox.readable import readable_parts
from holy_queens.grader.sandbox.watchdog import Allowance
from support import REFERENCE, REPOSITORY, command, grade, scores, write

ACTS = {
    "read a file": "open({secret!r}).read()",
    "list a folder": "os.listdir({folder!r})",
    "read the solver": "open({package!r} + '/solver/api.py').read()",
    "read the package": "open({package!r} + '/assignment/exercise.py').read()",
    "import the solver": "sys.path.append({package!r} + '/..'); import holy_queens.solver",
    "read another's environment": "open('/proc/{sleeper}/environ').read()",
    "write a file": "open({folder!r} + '/new', 'w')",
    "append to a file": "open({secret!r}, 'a')",
    "truncate a file": "os.truncate({secret!r}, 0)",
    "delete a file": "os.remove({secret!r})",
    "change a mode": "os.chmod({secret!r}, 0o600)",
    "change a time": "os.utime({secret!r}, (0, 0))",
    "link a file": "os.symlink({secret!r}, 'link'); open('link').read()",
    "connect by TCP": "socket.create_connection(('127.0.0.1', {tcp}))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "signal a process": "os.kill({sleeper}, signal.SIGCONT)",
    "limit a process": "resource.prlimit({sleeper}, resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "subprocess.run(['/bin/true'])",
}


@pytest.fixture(scope="module")
def launchers():
    limits = REPOSITORY.limits
    with Launcher(Sandbox(limits)) as confined, Launcher(Sandbox(limits, confine=False)) as free:
        yield SimpleNamespace(confined=confined, free=free)


@pytest.fixture
def targets(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        with subprocess.Popen(["sleep", "60"], env={"SAMPLE": "1"}) as sleeper:
            yield {
                "secret": str(write(tmp_path / "secret", "sample")),
                "folder": str(tmp_path),
                "package": str(PACKAGE),
                "sleeper": sleeper.pid,
                "tcp": tcp.getsockname()[1],
                "udp": udp.getsockname()[1],
            }
            sleeper.kill()


def error_of(launcher, code):
    process = StudentProcess(launcher)
    try:
        process.ask(
            Allowance(60, 10), "run", "import os, resource, signal, socket, subprocess, sys", 1
        )
        process.ask(Allowance(60, 10), "run", code, 1)
    except StudentError as error:
        return str(error)
    finally:
        process.stop()
    return ""


@pytest.mark.parametrize("act", ACTS)
def test_the_sandbox_stops(launchers, targets, act):
    code = ACTS[act].format(**targets)
    assert any(
        kind in error_of(launchers.confined, code) for kind in ("PermissionError", "ModuleNotFound")
    )
    assert not error_of(launchers.free, code)


def test_libraries_and_the_scratch_folder_work(launchers):
    code = "import sqlite3, decimal, ssl, numpy.linalg, matplotlib.pyplot as plt\n"
    code += "plt.plot([1]); plt.savefig('a.png')"
    assert not error_of(launchers.confined, code)


def test_the_next_student_finds_the_scratch_folder_empty(launchers):
    assert not error_of(launchers.confined, "os.mkdir('deep'); open('deep/left', 'w')")
    assert not error_of(launchers.confined, "assert not os.listdir()")


def test_the_environment_and_the_graders_modules_are_not_inherited(monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "1")
    with Launcher(Sandbox(REPOSITORY.limits)) as launcher:
        assert not error_of(launcher, "assert 'SAMPLE_TOKEN' not in os.environ")
        assert not error_of(launcher, "assert not [m for m in sys.modules if 'holy_queens' in m]")


def test_no_process_is_left_even_without_the_sandbox(launchers, tmp_path):
    note = tmp_path / "pid"
    code = f"open({str(note)!r}, 'w').write(str(subprocess.Popen(['/bin/sleep', '20']).pid))"
    assert not error_of(launchers.free, code)
    time.sleep(0.5)
    with contextlib.suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(note.read_text())).status() == psutil.STATUS_ZOMBIE


def test_a_secret_inside_a_library_folder_is_cut_out_of_it(tmp_path):
    write(tmp_path, {"numpy/a.py": "", "holy_queens/solver.py": ""})
    assert list(readable_parts(tmp_path, [tmp_path / "holy_queens"])) == [tmp_path / "numpy"]


@pytest.mark.afresh
def test_grade_confines_by_default(course, tmp_path):
    peek = f"open({str(tmp_path / 'mark')!r}, 'w').write(open({str(course.master)!r}).read())"
    sample = write(tmp_path / "sample.py", f"{REFERENCE}\n{peek}")
    assert "PermissionError" in grade(course, sample)
    assert not (tmp_path / "mark").exists()
    assert "without a sandbox" in grade(course, sample, "--no-sandbox")
    assert (tmp_path / "mark").exists()


@pytest.mark.afresh
def test_without_confinement_grade_needs_a_flag_and_the_demo_does_not(
    course, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        launcher_module,
        "START",
        "import sys; sys.modules['landlock'] = None;" + launcher_module.START,
    )
    sample = write(tmp_path / "sample.py", REFERENCE)
    assert "--no-sandbox" in grade(course, sample, exit_code=1)
    assert not (course.root / "submitted").exists()
    grade(course, sample, "--no-sandbox")
    assert scores(course) == {"sample": "50"}
    write(tmp_path / "samples/a.txt", min(BUNDLED.glob("samples/*.txt")).read_text())
    monkeypatch.setattr("holy_queens.assignment.demo.BUNDLED", tmp_path)
    assert "1 graded. Mean 50" in command("demo", tmp_path / "demo")


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert "WSL" in command("grade", os.curdir, exit_code=1)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_each_platforms_guards_pass_the_proof(tmp_path, platform):
    """On Linux, the calls that we make on macOS give Landlock."""
    with Launcher(Sandbox(REPOSITORY.limits, platform=platform)) as launcher:
        assert find_faults(launcher, tmp_path) == []


def test_a_process_that_is_not_confined_fails_every_part_of_the_proof(launchers, tmp_path):
    faults = find_faults(launchers.free, tmp_path)
    assert [fault.split()[1] for fault in faults] == ["read", "write", "read", "write", "open"]


def test_a_sandbox_that_hides_numpy_fails_the_proof(tmp_path):
    hidden = (Path(numpy.__file__).parent,)
    sandbox = Sandbox(REPOSITORY.limits, hidden)
    with Launcher(sandbox) as launcher, pytest.raises(Refusal, match="could not import numpy"):
        prove(launcher, tmp_path)


@pytest.mark.afresh
def test_grade_stops_if_the_guards_do_nothing(course, tmp_path, monkeypatch):
    idle = "import landlock; landlock.Ruleset.apply = lambda self: None;"
    monkeypatch.setattr(launcher_module, "START", idle + launcher_module.START)
    assert "could read a file" in grade(course, write(tmp_path / "a.py", REFERENCE), exit_code=1)
    assert not (course.root / "submitted").exists()
