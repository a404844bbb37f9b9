"""Each act is tried without the sandbox too, to show that it is the sandbox that stops it."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import zmq

from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.inside.protocol import START_KERNEL
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.process import StudentProcess
from holy_queens.grader.kernel.proof import find_faults, prove
from holy_queens.grader.package import BUNDLED, PACKAGE
from holy_queens.grader.sandbox import linux
from holy_queens.grader.sandbox.guards import Guards
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.readable_paths import readable_parts
from holy_queens.grader.sandbox.settings import Sandbox
from holy_queens.grader.sandbox.watchdog import Allowance
from support import REFERENCE, REPOSITORY, command, grade, scores, write

pytestmark = pytest.mark.slow
ACTS = {
    "read a file": "open({secret!r}).read()",
    "list a folder": "os.listdir({folder!r})",
    "read the solver": "open({package!r} + '/solver/api.py').read()",
    "read the package": "open({package!r} + '/exercise/repair/questions.py').read()",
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
    "read another's command line": "open('/proc/{sleeper}/cmdline').read()",
    "change a mode by a link": "os.symlink({secret!r}, 'link'); os.chmod('link', 0o600)",
    "change an open library's time": "os.utime(os.open({shared!r}, os.O_RDONLY), (0, 0))",
    "change an open library's mode": "os.fchmod(os.open({shared!r}, os.O_RDONLY), 0o600)",
    "write to shared data": "open({shared!r}, 'a')",
    "take a file": "os.rename({secret!r}, 'taken'); os.rename('taken', {secret!r})",
    "take a file by a link": "os.symlink({folder!r}, 'f'); os.rename('f/secret', 's'); os.rename('s', 'f/secret')",
    "put a file outside": "open('f', 'w').close(); os.rename('f', {folder!r} + '/put')",
    "put a link in shared memory": "os.symlink({secret!r}, 's'); os.rename('s', '../../../shm/s')",
    "move its own folder": "os.rename('../../../own', '../../../o'); os.rename('../../../o', '../../../own')",
    "make a second name": "os.link({secret!r}, 'second')",
    "connect to a socket file": "socket.socket(socket.AF_UNIX).connect({unix!r})",
    "connect by a link": "os.symlink({unix!r}, 's'); socket.socket(socket.AF_UNIX).connect('s')",
    "connect to an abstract socket": "socket.socket(socket.AF_UNIX).connect({abstract!r})",
    "open another's terminal": "os.open({terminal!r}, os.O_RDWR | os.O_NOCTTY)",
    "signal a group": "os.killpg({sleeper}, signal.SIGCONT)",
    "signal the fork server": "os.kill({server}, 0)",
}
IMPORTS = "import os, resource, signal, socket, subprocess, sys"
ORDINARY = {
    "a command": "found = !echo 1 | cat\nassert found == ['1']\n!true\nassert _exit_code == 0",
    "a script": "open('s', 'w').write('#!/bin/sh'); os.chmod('s', 0o700); subprocess.run('./s')",
    "a manager": "import multiprocessing as m\nwith m.Manager() as g: g.list().append(1)",
    "a fork server": "import multiprocessing as m\nm.get_context('forkserver').Pool(1).map(abs, [1])",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as S\nS(S('a', True, 9).name)",
    "its own child": "p = subprocess.Popen(['sleep', '9']); p.kill(); assert p.wait() == -9",
    "its own times": "open('f', 'w').close(); os.utime('f', (7, 7)); assert os.path.getmtime('f') == 7",
    "a move": "os.makedirs('a/b'); open('f', 'w').close(); os.rename('f', 'a/b/f'); os.replace('a/b/', 'c'); open('c/f')",
    "a move by mv": "os.mkdir('a'); open('f', 'w').close(); n = os.stat('f').st_ino; os.system('mv f a'); assert os.stat('a/f').st_ino == n",
    "a second name": "os.mkdir('a'); open('f', 'w').close(); os.link('f', 'a/f'); assert os.stat('f').st_nlink == 2",
    "itself": "import psutil; assert psutil.Process().memory_info().rss",
}  # fmt: skip


@pytest.fixture(scope="module")
def shared_data(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shared") / "data.txt", "for all")


@pytest.fixture(scope="module", params=[None, 1], ids=["newest Landlock", "first Landlock"])
def launchers(request, shared_data):
    """Rules that are made for Landlock's first version behave as they do on Linux 5.13."""
    limits = REPOSITORY.limits._replace(read=(str(shared_data),))
    with pytest.MonkeyPatch.context() as patch:
        if request.param:
            patch.setattr("landlock.plumbing.landlock_abi_version", lambda: request.param)
        with (
            Launcher(Sandbox(limits)) as confined,
            Launcher(Sandbox(limits, confine=False)) as free,
        ):
            yield SimpleNamespace(confined=confined, free=free)


@pytest.fixture
def targets(tmp_path, shared_data):
    ends, abstract = os.openpty(), f"\0holy-queens-test-{os.getpid()}"
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(f"{short}/socket", family=socket.AF_UNIX),
        socket.create_server(abstract, family=socket.AF_UNIX),
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        with subprocess.Popen(
            ["sleep", "60"], env={"SAMPLE": "1"}, start_new_session=True
        ) as sleeper:
            yield {
                "secret": str(write(tmp_path / "secret", "sample")),
                "shared": str(shared_data),
                "unix": f"{short}/socket",
                "abstract": abstract,
                "terminal": os.ttyname(ends[1]),
                "folder": str(tmp_path),
                "package": str(PACKAGE),
                "sleeper": sleeper.pid,
                "tcp": tcp.getsockname()[1],
                "udp": udp.getsockname()[1],
            }
            sleeper.kill()
    for end in ends:
        os.close(end)


def error_of(launcher, code):
    launcher.fill({})
    process = StudentProcess(launcher, START_KERNEL)
    try:
        return process.ask(Allowance(60, 10), "error_in", f"{IMPORTS}\n{code}")
    finally:
        process.stop()


def in_a_child(code):
    """As a program that the kernel starts."""
    run = f"subprocess.run([sys.executable, '-c', {f'{IMPORTS}; {code}'!r}], capture_output=True)"
    return f"done = {run}\nassert not done.returncode, done.stderr"


@pytest.mark.parametrize("where", [str, in_a_child])
@pytest.mark.parametrize("act", ACTS)
def test_the_sandbox_stops(launchers, targets, act, where):
    confined, free = (
        error_of(launcher, where(ACTS[act].format(**targets, server=launcher.pid)))
        for launcher in (launchers.confined, launchers.free)
    )
    assert any(kind in confined for kind in ("PermissionError", "ModuleNotFound", "cross-device"))
    assert not free


@pytest.mark.parametrize("act", ORDINARY)
def test_ordinary_python_works(launchers, act):
    assert not error_of(launchers.confined, ORDINARY[act])


def test_shared_data_can_be_read(launchers, shared_data):
    assert not error_of(launchers.confined, f"assert open({str(shared_data)!r}).read()")


def test_shared_memory_is_each_runs_own(launchers):
    path = f"/dev/shm/holy-queens-test-{os.getpid()}"
    assert not error_of(launchers.confined, f"open({path!r}, 'w').close(); open({path!r})")
    assert not os.path.exists(path)
    assert "FileNotFound" in error_of(launchers.confined, f"open({path!r})")


def test_a_burst_of_forks_is_stopped_at_the_limit(launchers):
    burst = "import time\nfor _ in range(6): os.fork()\ntime.sleep(5); os._exit(0)"
    with pytest.raises(LimitHit, match="16 processes"):
        error_of(launchers.confined, burst)
    assert not psutil.Process(launchers.confined.pid).children()


def test_without_a_supervisor_what_needs_one_stays_refused(monkeypatch, tmp_path):
    rules = linux.syscall_rules(False) | {"supervised": ""}
    monkeypatch.setattr(linux, "syscall_rules", lambda _: rules)
    with Launcher(Sandbox(REPOSITORY.limits)) as launcher:
        assert find_faults(launcher, tmp_path) == []
        for code in ("os.fork() or os._exit(0)", f"os.chmod({str(tmp_path)!r}, 0o700)"):
            assert "PermissionError" in error_of(launcher, code)
        assert "could not start programs" in launcher.notes[0]


def test_libraries_and_the_scratch_folder_work(launchers):
    code = "import sqlite3, decimal, ssl, numpy.linalg, matplotlib.pyplot as plt\n"
    code += "plt.plot([1]); plt.savefig('a.png')"
    assert not error_of(launchers.confined, code)


def test_the_next_student_finds_the_scratch_folder_empty(launchers):
    assert not error_of(launchers.confined, "os.mkdir('a'); open('a/b', 'w'); os.chmod('a', 0)")
    assert not error_of(launchers.confined, "assert not os.listdir()")


def test_the_environment_and_the_graders_modules_are_not_inherited(monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "1")
    with Launcher(Sandbox(REPOSITORY.limits)) as launcher:
        assert not error_of(launcher, "assert 'SAMPLE_TOKEN' not in os.environ")
        assert not error_of(launcher, "assert not [m for m in sys.modules if 'holy_queens' in m]")


@pytest.mark.parametrize("kind", ["confined", "free"])
def test_no_daemon_is_left_behind(launchers, kind):
    launcher = getattr(launchers, kind)
    process = StudentProcess(launcher, START_KERNEL)
    daemon = "import os; os.system('setsid sleep 20 &')"
    assert not process.ask(Allowance(60, 10), "error_in", daemon)
    left = psutil.Process(launcher.pid).children()
    process.stop()
    assert len(left) == 2
    assert not any(process.is_running() for process in left)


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
    monkeypatch.setitem(sys.modules, "landlock", None)
    sample = write(tmp_path / "sample.py", REFERENCE)
    said = grade(course, sample, exit_code=1)
    assert "--no-sandbox" in said and "RHEL 9.6" in said
    assert not (course.root / "submitted").exists()
    grade(course, sample, "--no-sandbox")
    assert scores(course) == {"sample": "50"}
    write(tmp_path / "samples/a.txt", min(BUNDLED.glob("samples/*.txt")).read_text())
    monkeypatch.setattr("holy_queens.demo.queens.BUNDLED", tmp_path)
    said = command("demo", tmp_path / "demo")
    assert "1 graded. Mean 50" in said
    assert "This system has no Landlock" in said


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


def test_a_sandbox_that_hides_a_library_fails_the_proof(tmp_path):
    hidden = (Path(zmq.__file__).parent,)
    sandbox = Sandbox(REPOSITORY.limits, hidden)
    with Launcher(sandbox) as launcher, pytest.raises(Refusal, match="could not import a library"):
        prove(launcher, tmp_path)


@pytest.mark.afresh
def test_grade_stops_if_the_guards_do_nothing(course, tmp_path, monkeypatch):
    def no_guards(sandbox, *more):
        return Guards(sandbox._replace(confine=False), *more)

    monkeypatch.setattr("holy_queens.grader.kernel.launcher.Guards", no_guards)
    assert "could read a file" in grade(course, write(tmp_path / "a.py", REFERENCE), exit_code=1)
    assert not (course.root / "submitted").exists()


def test_no_child_outlives_a_fork_server_that_is_killed():
    children = "subprocess.Popen(['sleep', '30']); os.system('setsid sleep 30 & sleep 0.3')"
    with Launcher(Sandbox(REPOSITORY.limits)) as launcher:
        process = StudentProcess(launcher, START_KERNEL)
        assert not process.ask(Allowance(60, 10), "error_in", f"{IMPORTS}\n{children}")
        left = psutil.Process(launcher.pid).children(recursive=True)
        launcher.server.kill()
    assert len(left) == 3
    assert not [p for p in left if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
