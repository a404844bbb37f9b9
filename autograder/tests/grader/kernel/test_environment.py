"""Notebooks run in the environment of the master's kernel, and can read the course's data."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from holy_queens.grader.kernel.environment import imports_in
from holy_queens.grader.publishing.publish import publish_again
from kernels import IPYKERNEL, environment, graded, install_kernel, lab_in_kernel, program
from plain import filled_in, lab
from support import command, grades, regrade, scores, write

pytestmark = pytest.mark.slow


def install(site, version, value):
    for old in site.glob("sample_package-*"):
        old.rename(old.with_name(f"sample_package-{version}.dist-info"))
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: sample-package\nVersion: {version}\n",
        "RECORD": "sample_package.py,,\n",
    }
    write(site, {"sample_package.py": f"X = {value}", f"sample_package-{version}.dist-info": info})


@pytest.mark.afresh
def test_a_kernel_with_only_ipykernel_and_a_package_that_we_lack(tmp_path, monkeypatch):
    python = tmp_path / "env/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "ipykernel"], check=True, capture_output=True)
    install(site := next(tmp_path.glob("env/lib/*/site-packages")), "1.0", 1)
    install_kernel(tmp_path, monkeypatch, [python, *IPYKERNEL], env={"TERM_NAME": "spring"})
    questions = {
        "theirs": ("import os, helper", "assert helper.X == 1 and os.environ['TERM_NAME']"),
        "ours": ("from importlib.util import find_spec", "assert not find_spec('numpy')"),
    }
    course = lab_in_kernel(tmp_path, questions, files={"helper.py": "from sample_package import X"})
    assert "Take note" not in graded(course)
    assert scores(course) == {"a": "4"}
    install(site, "2.0", 2)
    assert "a: 4 → 2" in regrade(course, "--assignment", "lab")
    command("gradescope", "--course", course.root, "--assignment", "lab")
    with zipfile.ZipFile(course.output("gradescope.zip")) as archive:
        assert archive.read("versions.txt") == b"sample-package==2.0\n"


@pytest.mark.afresh
def test_linked_and_shared_data_can_be_read_and_not_changed(tmp_path):
    write(tmp_path, {"linked/a.txt": "1", "shared/b.txt": "2"})
    questions = {
        "linked": ("import pytest", "assert open('data/a.txt').read() == '1'"),
        "shared": ("pass", f"assert open({str(tmp_path / 'shared/b.txt')!r}).read() == '2'"),
        "kept": ("pass", "with pytest.raises(PermissionError): open('data/a.txt', 'w')"),
    }
    course = lab(tmp_path / "course", questions)
    course.master.with_name("data").symlink_to(tmp_path / "linked")
    write(course.root / "limits.toml", 'read = ["../shared"]')
    graded(course)
    assert scores(course) == {"a": "6"}
    write(tmp_path / "shared/b.txt", "22")
    assert "a: 6 → 4" in regrade(course, "--assignment", "lab")


def test_every_form_of_import_is_found():
    source = "import os, tqdm.auto as t\n%matplotlib inline\ndef f():\n    from scipy import stats"
    assert {*imports_in(source)} == {"os", "tqdm.auto", "matplotlib.pyplot", "scipy", "scipy.stats"}


LIBRARY = {
    "pyproject.toml": """
[project]
name = "sample-library"
version = "1"
[tool.setuptools]
packages = ["course_tools"]
""",
    "course_tools/__init__.py": "from importlib.resources import files\nDATA = files(__name__)",
    "course_tools/table.txt": "1",
    "solutions.txt": "not for students",
}


@pytest.mark.afresh
def test_an_editable_library_reads_its_data_and_the_rest_of_its_project_is_closed(
    tmp_path, monkeypatch
):
    environment(tmp_path / "env")
    python, project = tmp_path / "env/bin/python", write(tmp_path / "project", LIBRARY)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--editable", project], check=True)
    install_kernel(tmp_path, monkeypatch, [python, *IPYKERNEL])
    closed = f"with pytest.raises(PermissionError): open('{project}/solutions.txt')"
    questions = {"data": ("x = '1'", "assert x == '1'"), "closed": ("import pytest", closed)}
    course = lab_in_kernel(tmp_path, questions)
    graded(course, data="import course_tools\nx = (course_tools.DATA / 'table.txt').read_text()")
    assert scores(course) == {"a": "4"}
    write(project / "course_tools/table.txt", "22")
    assert "a: 4 → 2" in regrade(course, "--assignment", "lab")


@pytest.mark.afresh
def test_an_environment_that_is_not_activated_is_named(tmp_path, monkeypatch):
    site = environment(tmp_path / "env", "jupyter", "jupyter-kernelspec")
    write(site / "sample_package.py", "X = 1")
    uses_it = "import sample_package\nx = sample_package.X"
    master, student = (
        lab(tmp_path / name, {"q": (model, "assert x == 1"), "r": ("y = 1", "assert y")})
        for name, model in [("master", uses_it), ("student", "x = 1")]
    )
    advice = "has no sample_package. Activate the course's environment"
    assert advice in graded(master, exit_code=1)
    assert not master.output("grades.csv").exists()
    assert advice in graded(student, q=uses_it)
    assert "our set-up" in grades(student)["a"]["note"]
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin:{os.environ['PATH']}")
    for course in (master, student):
        assert "Activate" not in regrade(course, "--assignment", "lab")
        assert scores(course) == {"a": "4"}
    monkeypatch.setenv("PATH", os.environ["PATH"].partition(":")[2])
    assert advice in graded(master, exit_code=1)
    publish_again(master, None)  # as the desk does
    assert scores(master) == {"a": "4"}


@pytest.mark.afresh
def test_no_folder_opens_because_a_script_or_a_modules_name_leads_there(tmp_path, monkeypatch):
    launch = "import sibling, runpy; runpy.run_module('ipykernel_launcher', run_name='__main__')"
    write(tmp_path / "teach", {"launch.py": launch, "sibling.py": "", "old/key.txt": "1"})
    argv = ["python", tmp_path / "teach/launch.py", "-f", "{connection_file}"]
    install_kernel(tmp_path, monkeypatch, argv)
    top = tmp_path.parts[1]  # a module of this name is made as the notebook runs
    closed = f"with pytest.raises(PermissionError): open('{tmp_path}/teach/old/key.txt')"
    model = f"open('{top}.py', 'w').close()\nimport pytest, {top}"
    graded(course := lab_in_kernel(tmp_path, {"q": (model, closed)}))
    assert scores(course) == {"a": "2"}


@pytest.mark.afresh
def test_a_program_that_is_installed_afterwards_counts(tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    variables = {"PATH": f"{tools}:/usr/bin:/bin"}
    install_kernel(tmp_path, monkeypatch, ["python", *IPYKERNEL], env=variables)
    questions = {"q": ("import subprocess", "subprocess.check_call('sample-tool');")}
    assert "The model answer fails" in graded(course := lab_in_kernel(tmp_path, questions))
    program(tools / "sample-tool", "#!/bin/sh")
    assert "a: 0 → 2" in regrade(course, "--assignment", "lab")


@pytest.mark.afresh
def test_a_set_up_that_fails_the_model_answer_is_told_though_a_student_passes(tmp_path):
    questions = {
        "scale": ("import os\nx = int(os.environ.get('SAMPLE_SCALE', 1))", "assert x == 10"),
        "no_model": ("raise NotImplementedError", "assert y"),
        "partly": ("z = 1", "z"),
    }
    command("release", "--course", (course := lab(tmp_path, questions)).root, "--assignment", "lab")
    write(
        course.submitted("b"),
        json.dumps(filled_in(course, scale="x = 10", no_model="y = 1", partly="z = 2")),
    )
    said = graded(course)
    assert scores(course) == {"a": "1", "b": "6"}
    assert "The model answer fails the test scale_test" in said
    assert said.count("The model answer fails") == 1


@pytest.mark.afresh
def test_a_package_that_a_library_lacks_stops_the_run_too(tmp_path):
    model = "try: import sample_package\nexcept ImportError: raise ImportError('Install it')"
    assert "has no sample_package" in graded(lab(tmp_path, {"q": (model, "assert x")}), exit_code=1)


@pytest.mark.afresh
def test_a_limit_that_the_model_answer_met_once_is_tried_again(tmp_path):
    busy = tmp_path / "busy"  # the sandbox lets code see whether a path exists
    model = f"import os, time\ntime.sleep(9 * os.path.exists('{busy}')); x = 1"
    course = lab(tmp_path / "course", {"q": (model, "assert x")}, config="c.Execute.timeout = 1")
    graded(course, q="x = 0")
    course.state("model_checked.json").unlink()
    busy.touch()
    assert "nobody is graded" in regrade(course, "--assignment", "lab", exit_code=1)
    busy.unlink()
    assert "nobody is graded" not in regrade(course, "--assignment", "lab")
