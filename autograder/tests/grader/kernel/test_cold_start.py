"""Where a fork of the warm kernel would differ from a new one, a new one starts in the sandbox."""

import json

import pytest

from holy_queens.grader.package import PACKAGE
from kernels import IPYKERNEL, environment, graded, install_kernel, lab_in_kernel
from plain import filled_in
from support import FULL, REPOSITORY, answer, assessor_for, handed_in, scores, total, write

pytestmark = [pytest.mark.slow, pytest.mark.afresh]
READS_A_VARIABLE = "import os\nBITS = os.environ.get('SAMPLE_BITS', '32')"
HAS_A_THREAD = """
from concurrent.futures import ThreadPoolExecutor
POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()
"""


def with_library(tmp_path, monkeypatch, library, questions):
    folder = write(tmp_path / "libraries", {"sample_package.py": library})
    install_kernel(tmp_path, monkeypatch, ["python", *IPYKERNEL], env={"PYTHONPATH": str(folder)})
    return lab_in_kernel(tmp_path, questions)


@pytest.mark.parametrize("setting", ["os.environ['SAMPLE_BITS'] = '64'", "%env SAMPLE_BITS=64"])
def test_a_variable_that_a_cell_sets_reaches_the_import_after_it(tmp_path, monkeypatch, setting):
    hidden = f"import pytest\nwith pytest.raises(PermissionError): open('{PACKAGE}/solver/api.py')"
    questions = {
        "bits": (f"import os\n{setting}\nimport sample_package as s", "assert s.BITS == '64'"),
        "mended": ("def f(x): return x + 64", "assert f(1) == 65"),
        "confined": ("pass", hidden),
    }
    course = with_library(tmp_path, monkeypatch, READS_A_VARIABLE, questions)
    graded(course, mended="def f(x): return x - 64")
    assert scores(course)["a"] == "4"
    assert "return x - 64" in course.output("mistakes.csv").read_text()


def test_a_library_keeps_the_thread_that_its_import_starts(tmp_path, monkeypatch):
    questions = {"q": ("from sample_package import POOL", "assert POOL.submit(abs, -1).result(9)")}
    graded(course := with_library(tmp_path, monkeypatch, HAS_A_THREAD, questions))
    assert scores(course) == {"a": "2"}


def test_only_the_student_who_needs_it_starts_cold(tmp_path, monkeypatch):
    questions = {"q": ("import sample_package", "assert sample_package.BITS == '32'")}
    graded(course := with_library(tmp_path, monkeypatch, READS_A_VARIABLE, questions))
    early = "import os; os.environ['SAMPLE_BITS'] = '8'; import sample_package"
    answers = [
        early,
        "import sample_package",
        f"import multiprocessing as m\nkept = m.Manager()\n{early.replace('8', '32')}",
    ]
    with assessor_for(course) as assessor:
        found = [
            (
                total(assessor.assess(json.dumps(filled_in(course, q=q)).encode())),
                assessor.launcher.is_cold,
            )
            for q in answers
        ]
    assert found == [(0, True), (2, False), (2, True)]


def test_on_macos_each_process_starts_cold_and_gives_the_same_marks(assess):
    """On Linux, the calls that we make on macOS give Landlock."""
    with assessor_for(REPOSITORY, platform="darwin") as assessor:
        assert total(assessor.assess(handed_in())) == FULL
        assert assessor.launcher.is_cold
        wrong = handed_in(answer("a07"))
        assert assessor.assess(wrong).mistakes == assess(wrong).mistakes


@pytest.mark.parametrize("folder", ["env/etc/ipython", "ipython/profile_default"])
def test_a_cold_kernel_has_ipythons_settings(tmp_path, monkeypatch, folder):
    environment(tmp_path / "env")
    settings = {
        "ipython_config.py": "c.IPKernelApp.exec_lines = ['A = 1']",
        "startup/b.py": "B = 2",
    }
    write(tmp_path / folder, settings)
    variables = {"IPYTHONDIR": str(tmp_path / "ipython")}
    install_kernel(tmp_path, monkeypatch, [tmp_path / "env/bin/python", *IPYKERNEL], env=variables)
    course = lab_in_kernel(tmp_path, {"q": ("import click", "assert A + B == 3")})
    graded(course, q="import os; os.environ['SAMPLE'] = '1'")
    assert scores(course) == {"a": "2"}


def test_warm_imports_keep_the_masters_order(tmp_path, monkeypatch):
    questions = {"q": ("import sets_up\nimport sample_package as s", "assert s.BITS == '64'")}
    course = with_library(tmp_path, monkeypatch, READS_A_VARIABLE, questions)
    write(tmp_path / "libraries/sets_up.py", "import os; os.environ['SAMPLE_BITS'] = '64'")
    graded(course)
    assert scores(course) == {"a": "2"}
