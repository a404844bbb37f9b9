"""Gradescope's layout under gVisor, which has no Landlock and lets nobody supervise a process."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from plain import filled_in, lab
from support import HAS_GVISOR, command, write

GVISOR = ["runsc", "--network=none", "do"]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not HAS_GVISOR, reason="needs root, and runsc"),
]
SECRET = "8675309"
ORDINARY = {
    "program": ("import subprocess\nx = subprocess.check_output(['echo'])", "assert x"),
    "shell": ("x = !echo 1", "assert x == ['1']"),
    "pool": (
        "import multiprocessing as m\nwith m.Pool(2) as p: x = p.map(abs, [-1])",
        "assert x == [1]",
    ),
    "copy": (
        "import os, shutil\nos.mkdir('a'); shutil.copy2('lab.ipynb', 'a')",
        "open('a/lab.ipynb')",
    ),
    "hidden": (
        "def f(x): return x",
        f"assert f(1) == 1\n### BEGIN HIDDEN TESTS\nassert f({SECRET})\n### END HIDDEN TESTS",
    ),
    "no_network": (
        "import socket",
        "try: socket.socket(); x = None\nexcept PermissionError: pass\nassert x",
    ),
}
# It keeps what the hidden test gives it, and tries to show that in a visible test of a later run.
PASSES_IT_ON = """
import glob, re, subprocess
def f(x):
    if x != 1:
        for folder in ("/tmp", "/dev/shm", "../../.."):
            subprocess.run(f"echo {x} > {folder}/sample-note", shell=True, capture_output=True)
        subprocess.run(f"(setsid sh -c 'sleep 60; : {x}' &) > /dev/null 2>&1", shell=True)
        return x
    paths = glob.glob("/proc/[0-9]*/cmdline") + ["ROOT/submission_metadata.json"]
    paths += [f"{folder}/sample-note" for folder in ("/tmp", "/dev/shm", "../../..")]
    found = subprocess.run(["cat", *paths], capture_output=True, text=True).stdout
    assert not (numbers := re.findall("[0-9]{7,}", found)), numbers
    return x
"""


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """Gives a function from answers to the results, and to what only instructors are shown."""
    course = lab(tmp_path_factory.mktemp("course"), ORDINARY)
    for name in ("release", "gradescope"):
        command(name, "--course", course.root, "--assignment", "lab")
    with tempfile.TemporaryDirectory() as folder:
        (root := Path(folder)).chmod(0o755)
        shutil.unpack_archive(course.output("gradescope.zip"), root / "source")
        write(root / "submission_metadata.json", json.dumps({"held back": SECRET}))
        # The user nobody can reach the system's Python, and perhaps not ours.
        variables = {**os.environ, "PATH": f"{os.defpath}:/usr/sbin:/sbin", "PIP_COMPILE": "0"}
        subprocess.run(["bash", root / "source/setup.sh"], env=variables, check=True)

        def results(**answers):
            answers = {name: code.replace("ROOT", folder) for name, code in answers.items()}
            write(root / "submission/lab.ipynb", json.dumps(filled_in(course, **answers)))
            script = f"bash {root}/source/run_autograder && cat {root}/results/results.json"
            printed = subprocess.check_output(
                [*GVISOR, "bash", "-c", script], text=True, timeout=600
            )
            told, _, found = printed.rpartition("\n")
            return json.loads(found), told

        yield results


def test_a_right_answer_gets_full_marks_and_nothing_hidden_gets_out(hosted):
    results, told = hosted()
    assert results["score"] == 12
    assert "This system has no Landlock" in told and "does not let us supervise" in told
    results, _ = hosted(hidden=PASSES_IT_ON)
    shown = json.dumps([test for test in results["tests"] if test["visibility"] == "visible"])
    assert results["score"] == 12
    assert '"failed"' not in shown
    assert SECRET not in shown
