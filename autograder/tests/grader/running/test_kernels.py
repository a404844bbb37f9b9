"""The kernel that grades is the one that nbgrader would start."""

import pytest

from kernels import DEBIAN, IPYKERNEL, graded, install_kernel, lab_in_kernel
from support import scores

pytestmark = [pytest.mark.slow, pytest.mark.afresh]


def test_debian_12s_versions_grade(tmp_path, monkeypatch):
    install_kernel(tmp_path, monkeypatch, [DEBIAN / "bin/python", *IPYKERNEL])
    questions = {
        "old": ("import jupyter_client as j", "assert j.__version__ == '7.4.9'"),
        "shell": ("found = !echo 1\nprint(found)", "assert found == ['1']"),
        "wrong": ("def f(x): return x + 1", "assert f(1) == 2"),
    }
    graded(course := lab_in_kernel(tmp_path, questions), wrong="def f(x): return x - 1")
    assert scores(course) == {"a": "4"}
    assert "return x - 1" in course.output("mistakes.csv").read_text()
