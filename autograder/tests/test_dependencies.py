import ast
import importlib.metadata
import re
import sys

from holy_queens.grader.sandbox.readable import PACKAGE
from support import REPOSITORY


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
