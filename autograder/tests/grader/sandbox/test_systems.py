"""The sandbox on systems that lack a part of it: it works or says so, and flags who loses by it."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.kernel.proof import find_faults
from holy_queens.grader.sandbox import linux
from holy_queens.grader.sandbox.limits import ROOMY
from holy_queens.grader.sandbox.settings import Sandbox
from plain import filled_in, lab
from support import ACTIVATED, REFERENCE, REPOSITORY, command, grades, scores, write

pytestmark = [pytest.mark.slow, pytest.mark.afresh]
OLD_SECCOMP = REPOSITORY.root / ".venv/seccomp-env/lib"  # which `make test` installs if it can


def test_a_libseccomp_that_lacks_the_newest_names_still_gives_a_filter(monkeypatch, tmp_path):
    import pyseccomp

    resolve = pyseccomp.resolve_syscall
    monkeypatch.setattr(
        pyseccomp,
        "resolve_syscall",
        lambda arch, name: -1 if name == "fchmodat2" else resolve(arch, name),
    )
    with Launcher(Sandbox(ROOMY)) as launcher:
        assert find_faults(launcher, tmp_path) == launcher.notes == []


@pytest.mark.skipif(not OLD_SECCOMP.exists(), reason="libseccomp 2.4 comes by micromamba")
def test_libseccomp_2_4_grades_and_is_named_as_the_cause_of_what_is_missing(course, tmp_path):
    line = [sys.executable, "-m", "holy_queens", "grade", write(tmp_path / "a.py", REFERENCE)]
    variables = ACTIVATED | {"LD_LIBRARY_PATH": str(OLD_SECCOMP)}
    said = subprocess.check_output(line, cwd=course.root, env=variables, text=True)
    assert scores(course) == {"a": "50"}
    assert "libseccomp 2.5 or later" in " ".join(said.split())


# As WSL 2 does with mirrored networking, it holds the one listener that a process can have.
UNDER_A_SUPERVISOR = """
import subprocess, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.NOTIFY, "acct")
rules.load()
sys.exit(subprocess.call(sys.argv[1:]))
"""


def test_under_another_supervisor_whoever_loses_by_it_is_flagged(tmp_path):
    course = lab(tmp_path, {"q": ("open('f', 'w').close()", "open('f')")})
    command("release", "--course", course.root, "--assignment", "lab")
    answers = {
        "right": "open('f', 'w').close()",
        "wrong": "pass",
        "silent": "import os; os.system('touch f')",
        "caught": "import subprocess\ntry: subprocess.run(['touch', 'f'])\nexcept OSError: pass",
    }
    for student, code in answers.items():
        write(course.submitted(student), json.dumps(filled_in(course, q=code)))
    line = [sys.executable, "-c", UNDER_A_SUPERVISOR, "holy-queens", "grade", "--assignment", "lab"]
    said = subprocess.check_output(line, cwd=course.root, env=ACTIVATED, text=True)
    assert "networkingMode=mirrored" in said
    assert scores(course) == {"right": "2", "wrong": "0", "silent": "0", "caught": "0"}
    assert "called os.system" in grades(course)["silent"]["note"]
    assert "called subprocess.Popen" in grades(course)["caught"]["note"]


def test_a_filter_that_the_system_refuses_is_said_or_stops_the_run(monkeypatch, tmp_path):
    rules = linux.syscall_rules(False) | {"supervised": "", "unsupervised": ""}
    monkeypatch.setattr(linux, "syscall_rules", lambda _: rules)
    with Launcher(Sandbox(ROOMY, required=False)) as launcher:
        find_faults(launcher, tmp_path)
        assert "could use the network" in launcher.notes[0]
    with Launcher(Sandbox(ROOMY)) as launcher, pytest.raises(Refusal, match="refuses our filter"):
        find_faults(launcher, tmp_path)


WITHOUT_A_SUBREAPER = """
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 36))
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_without_a_subreaper_all_are_graded_and_no_daemon_is_left(tmp_path):
    seconds = f"30.{os.getpid()}"
    daemon = f"import os; x = os.system('(setsid sleep {seconds} & sleep 0.3)')"
    course = lab(tmp_path, {"q": (daemon, "assert x == 0")})
    command("release", "--course", course.root, "--assignment", "lab")
    write(course.submitted("a"), json.dumps(filled_in(course)))
    line = [
        sys.executable,
        "-c",
        WITHOUT_A_SUBREAPER,
        "holy-queens",
        "grade",
        "--assignment",
        "lab",
    ]
    assert "SUBREAPER" in subprocess.check_output(line, cwd=course.root, env=ACTIVATED, text=True)
    assert scores(course) == {"a": "2"}
    assert not [p for p in psutil.process_iter(["cmdline"]) if seconds in (p.info["cmdline"] or ())]


def test_on_gradescope_a_test_that_the_host_breaks_is_explained_to_the_instructor(tmp_path):
    course = lab(tmp_path / "course", {"q": ("x = 1", "open('absent.txt')")})
    for name in ("release", "gradescope"):
        command(name, "--course", course.root, "--assignment", "lab")
    shutil.unpack_archive(course.output("gradescope.zip"), tmp_path / "host/source")
    write(tmp_path / "host/submission/lab.ipynb", json.dumps(filled_in(course)))
    assert "The model answer fails the test q_test" in command(
        "run-on-gradescope", tmp_path / "host"
    )
    assert "Ask your instructor" in (tmp_path / "host/results/results.json").read_text()
