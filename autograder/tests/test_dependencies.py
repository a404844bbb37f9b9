import ast
import importlib.metadata
import re
import subprocess
import sys

import pytest

from holy_queens.grader.package import PACKAGE
from support import ACTIVATED, REPOSITORY


def plain(name):
    return re.sub("[-_.]", "", name.lower())


def test_every_package_that_is_imported_is_declared():
    requirements = (REPOSITORY.root / "requirements.txt").read_text()
    declared = {plain(name) for name in re.findall(r"(?m)^[\w.-]+", requirements)} | {"ortools"}
    imported = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    sources = importlib.metadata.packages_distributions()
    others = imported - {*sys.stdlib_module_names, PACKAGE.name}
    assert "numpy" in others
    assert [n for n in others if not declared & set(map(plain, sources.get(n, [n])))] == []


# The libraries come first, since they would choose other modules on Windows.
AS_ON_WINDOWS = """
import sys, click, filelock, psutil, jupyter_server.serverapp, nbgrader.apps
sys.modules.update(dict.fromkeys(["pwd", "grp", "fcntl", "resource", "termios"]))
import holy_queens.desk, holy_queens.explore.command, holy_queens.grader.desk.server
import holy_queens.grader.commands.init, holy_queens.grader.releasing.handout
"""


@pytest.mark.slow
def test_the_commands_that_run_no_students_code_need_no_module_of_unix():
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS], env=ACTIVATED, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
