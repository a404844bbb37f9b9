"""The sandbox on systems that lack a part of it: it works or says so, and flags who loses by it."""

import subprocess
import sys

import pytest

from holy_queens.grader.sandbox.launcher import Launcher
from holy_queens.grader.sandbox.limits import ROOMY
from holy_queens.grader.sandbox.proof import find_faults
from holy_queens.grader.sandbox.settings import Sandbox
from support import ACTIVATED, REFERENCE, REPOSITORY, scores, write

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
    assert "does not let us supervise" in " ".join(said.split())
