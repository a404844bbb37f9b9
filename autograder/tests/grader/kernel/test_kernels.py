"""The kernel that grades is the one that nbgrader would start."""

import os
import sys

import pytest

from holy_queens.grader.errors import Refusal
from holy_queens.grader.kernel.kernelspec import interpreter_of, split
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.sandbox.limits import Limits
from holy_queens.grader.sandbox.settings import Interpreter, Sandbox
from kernels import DEBIAN, IPYKERNEL, environment, graded, install_kernel, lab_in_kernel, program
from plain import cell_scores
from support import command, grades, nbgrader, scores, write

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


HAS_ALL = {
    "package": ("import sample_package", "assert sample_package.X"),
    "variable": ("import os", "assert os.environ['TERM_NAME'] == 'spring'"),
}
SETS_UP = """
import os, sys
os.environ['TERM_NAME'] = 'spring'
sys.modules['sample_package'] = type('Made', (), {'X': 1, '__spec__': None})
from ipykernel.kernelapp import IPKernelApp
IPKernelApp.launch_instance()
"""
START = "export TERM_NAME=$SAMPLE_TERM; echo Loading; cd /; {env}/bin/python -m ipykernel_launcher"
# The command of each kernelspec, and its variables. Each leads to a Python that HAS_ALL.
COMMANDS = {
    "a wrapper": (["{env}/wrapper", "-f", "{connection_file}"], {}),
    "a wrapper named python": (["{env}/python", *IPYKERNEL], {}),
    "bash -c": (["bash", "-c", START + " -f {connection_file}"], {}),
    "its own PATH": (
        ["env", "python", "-m", "ipykernel", "-f", "{connection_file}"],
        {"PATH": "{env}/bin:${PATH}", "TERM_NAME": "${SAMPLE_TERM}"},
    ),
    "a script": (["python", "{resource_dir}/launch.py", "-f", "{connection_file}"], {}),
    "code": (["python", "-c", SETS_UP, "-f", "{connection_file}"], {}),
    "{prefix}": (
        ["{prefix}/bin/python", *IPYKERNEL],
        {"PYTHONPATH": "{env}/lib/course:", "TERM_NAME": "spring"},
    ),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_kernel_is_started_as_its_kernelspec_says(tmp_path, monkeypatch, name):
    def filled(text):
        return text.replace("{env}", str(tmp_path / "env"))

    for folder in (environment(tmp_path / "env"), tmp_path / "env/lib/course"):
        write(folder / "sample_package.py", "X = 1")
    program(tmp_path / "env/wrapper", filled(f'#!/bin/sh\n{START} "$@"'))
    program(tmp_path / "env/python", filled(f'#!/bin/sh\n{START} "$3" "$4"'))
    write(tmp_path / "jupyter/kernels/course/launch.py", SETS_UP)
    argv, variables = COMMANDS[name]
    variables = {key: filled(value) for key, value in variables.items()}
    install_kernel(tmp_path, monkeypatch, map(filled, argv), env=variables)
    monkeypatch.setenv("SAMPLE_TERM", "spring")
    private = {"private": ("pass", "assert 'SAMPLE_TERM' not in os.environ")}
    assert "Take note" not in graded(course := lab_in_kernel(tmp_path, HAS_ALL | private))
    assert scores(course) == {"a": "6"}
    assert "kernel" not in grades(course)["a"]["note"]


def test_a_wrappers_programs_run_and_its_variables_stay_where_the_user_has_them_too(
    tmp_path, monkeypatch
):
    program(tmp_path / "tools/sample-tool", "#!/bin/sh\necho $TERM_NAME")
    start = f'export TERM_NAME=spring PATH={tmp_path}/tools:$PATH; exec {sys.executable} "$@"'
    install_kernel(tmp_path, monkeypatch, ["sh", "-c", start, "sh", *IPYKERNEL])
    monkeypatch.setenv("TERM_NAME", "spring")
    course = lab_in_kernel(tmp_path, {"q": ("said = !sample-tool", "assert said == ['spring']")})
    assert "model answer" not in command("release", "--course", course.root, "--assignment", "lab")
    graded(course)
    assert scores(course) == {"a": "2"}


def test_nbgraders_kernel_name_wins_over_the_masters(tmp_path, monkeypatch):
    install_kernel(tmp_path, monkeypatch, ["python", *IPYKERNEL], env={"TERM_NAME": "spring"})
    questions, config = {"q": HAS_ALL["variable"]}, "c.Execute.kernel_name = 'course'"
    graded(course := lab_in_kernel(tmp_path, questions, "python3", config=config))
    ours = cell_scores(course)
    nbgrader(course, "autograde", "lab", "--force")
    assert ours == cell_scores(course) == {("a", "lab", "q_test"): 2}


@pytest.mark.parametrize("name", ["python3", "conda-env-course-py", "elsewhere"])
def test_the_jupyter_on_the_path_finds_the_kernel(tmp_path, monkeypatch, name):
    """As where holy-queens is installed as a tool, and the course's environment is active."""
    site = environment(tmp_path / "env", "jupyter", "jupyter-kernelspec")
    write(site, {"sample_package.py": "X = 1", "nb_conda_kernels.py": CONDA_KERNELS})
    settings = "c.ServerApp.kernel_spec_manager_class = 'nb_conda_kernels.CondaKernelSpecManager'"
    write(tmp_path / "env/etc/jupyter/jupyter_config.py", settings)
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin:{os.environ['PATH']}")
    said = graded(course := lab_in_kernel(tmp_path, {"q": HAS_ALL["package"]}, name))
    assert scores(course) == {"a": "2"}
    assert ("is not installed here" in said) == (name == "elsewhere")


# The real one needs conda. Like it, this one knows a name that no kernel.json has.
CONDA_KERNELS = """
from jupyter_client.kernelspec import KernelSpecManager
class CondaKernelSpecManager(KernelSpecManager):
    def get_kernel_spec(self, name):
        return super().get_kernel_spec("python3") if name == "conda-env-course-py" else None
"""


@pytest.mark.parametrize(
    ("argv", "language", "cause"),
    [
        (["sh", "-c", "echo no licence >&2"], "python", "it does not start (no licence)"),
        (["/absent/python", *IPYKERNEL], "python", "No such file or directory: '/absent/python'"),
        (["R", "{connection_file}"], "R", "it runs R, and only Python can be graded"),
    ],
)
def test_a_kernel_that_cannot_grade_is_refused_with_its_cause(
    tmp_path, monkeypatch, argv, language, cause
):
    install_kernel(tmp_path, monkeypatch, argv, language=language)
    course = lab_in_kernel(tmp_path, HAS_ALL)
    assert "was not checked" in command("release", "--course", course.root, "--assignment", "lab")
    assert cause in graded(course, exit_code=1)
    assert not course.output("grades.csv").exists()


def test_the_error_that_stops_a_kernel_is_the_one_that_is_shown():
    broken = Interpreter(launcher=("-c", "import atexit; atexit.register(int, 'x'); 1 / 0"))
    with pytest.raises(Refusal, match="ZeroDivisionError"):
        Launcher(Sandbox(Limits(), interpreter=broken))


@pytest.mark.parametrize("options", [(), ("-Xdev", "-u"), ("-X", "dev", "-W", "ignore")])
@pytest.mark.parametrize("launcher", [("-m", "kernel"), ("-c", "code"), ("/a/launch.py",)])
def test_a_command_line_is_taken_apart(options, launcher):
    found = split(["python", *options, *launcher, "-f", "-m"])
    assert found == Interpreter(("python", *options), launcher, ("-f", "-m"))


def test_the_users_own_files_give_a_kernel_paths_and_no_secret(tmp_path, monkeypatch):
    home = {
        ".profile": "export SAMPLE_TOKEN=/8675309 SAMPLE_DATA=/usr IPYTHONDIR=~/.ipython",
        ".token": "8675309",
        ".ipython/profile_default/startup/a.py": "import os; os.environ['SAMPLE_KEY'] = '8675309'",
    }
    monkeypatch.setenv("HOME", str(write(tmp_path / "home", home)))
    program(tmp_path / "home/bin/py", f'#!/bin/sh\nexec {sys.executable} "$@"')
    start = '. ~/.profile; export SAMPLE_READ=$(cat ~/.token) SAMPLE_MODE=exam; exec ~/bin/py "$@"'
    install_kernel(tmp_path, monkeypatch, ["bash", "-c", start, "bash", *IPYKERNEL])
    found = interpreter_of("course", warnings := [])
    assert {("SAMPLE_DATA", "/usr"), ("SAMPLE_MODE", "exam")} <= {*found.variables}
    assert "8675309" not in repr(found)
    assert "no notebook got them: IPYTHONDIR, SAMPLE_READ, SAMPLE_TOKEN." in warnings[0]


def test_a_variable_that_points_into_the_active_environment_is_passed_on(monkeypatch):
    monkeypatch.setenv("SAMPLE_HOME", f"{sys.prefix}/lib/jvm")
    monkeypatch.setenv("SAMPLE_KEYS", "/home/sample/keys")
    variables = dict(interpreter_of("python3", []).variables)
    assert "SAMPLE_HOME" in variables and "SAMPLE_KEYS" not in variables


def test_a_broken_jupyter_on_the_path_is_passed_over(tmp_path, monkeypatch):
    program(tmp_path / "jupyter", "#!/moved/python")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert interpreter_of("python3", []).command[0] == sys.executable


def test_a_setting_for_another_environments_kernels_is_passed_over(tmp_path, monkeypatch):
    write(
        tmp_path / "jupyter_config.py", "c.ServerApp.kernel_spec_manager_class = 'absent.Kernels'"
    )
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    assert interpreter_of("elsewhere", warnings := []).command[0] == sys.executable
    assert "not installed" in warnings[0]
