"""The marking desk as a process of its own, and a small course to mark on it."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from html import unescape
from pathlib import Path
from urllib.parse import urlencode

from browsing import expect
from plain import answer_cell, filled_in, notebook_of, plain_course
from support import ACTIVATED, command, exported, graded_cell, scores, write

ESSAY = ("--assignment", "essay")
WHY = """### BEGIN SOLUTION
Each step halves the interval, so it takes $\\log_2 n$ steps.
### END SOLUTION"""


def text_cell(name, source, **nbgrader):
    cell = graded_cell(name, nbgrader.pop("points", 0), source, **nbgrader)
    del cell["outputs"], cell["execution_count"]
    return cell | {"cell_type": "markdown"}


def essay_course(folder, config=""):
    """`double` has tests for 2 points, and `why` is marked by hand out of 4."""
    hidden = "### BEGIN HIDDEN TESTS\nassert double(-7) == -14\n### END HIDDEN TESTS"
    cells = [
        answer_cell(
            "double",
            "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION",
        ),
        graded_cell("double_test", 2, f"assert double(2) == 4\n{hidden}"),
        text_cell("asks", "## Bisection\nWhy is it fast?", grade=False),
        text_cell("why", WHY, points=4, solution=True, locked=False),
    ]
    write(folder, {"nbgrader_config.py": config, "source/essay/essay.ipynb": notebook_of(cells)})
    command("release", "--course", folder, *ESSAY)
    return plain_course(folder, "essay")


def hand_in(course, student, **answers):
    write(course.submitted(student), json.dumps(filled_in(course, **answers)))


class Desk:
    def __init__(self, course, base_url="/", settings=(), variables=()):
        """`settings` are lines for the config of Jupyter, and `variables` its environment."""
        self.course, self.base_url = course, base_url
        self.settings, self.variables = settings, dict(variables)
        # Below the system's own range, where any connection could take it before the desk starts.
        self.port = 10000 + os.getpid() % 9999

    def start(self):
        home = self.home
        settings = [f"c.ServerApp.base_url = {self.base_url!r}", *self.settings]
        write(home / "jupyter_server_config.py", "\n".join(settings))
        folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"]
        options = ["--course", self.course.root, "--port", str(self.port), "--no-browser"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "holy_queens", "review", *options],
            env={**ACTIVATED, **dict.fromkeys(folders, str(home)), **self.variables},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.said = self.process.stdout.readline()
        self.token = self.said.split("token=")[1].strip()
        eventually(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def address(self, page="", token=None, **query):
        token = self.token if token is None else token
        query = urlencode({"assignment": self.course.name, "token": token} | query)
        return f"http://127.0.0.1:{self.port}{self.base_url}holy-queens/{page}?{query}"


@contextlib.contextmanager
def desk_of(course, *options):
    with tempfile.TemporaryDirectory() as home:
        desk = Desk(course, *options)
        desk.home = Path(home)
        desk.start()
        try:
            yield desk
        finally:
            desk.kill()


def eventually(holds):
    for _ in range(600):
        with contextlib.suppress(OSError):
            if holds():
                return
        time.sleep(0.1)
    raise AssertionError("It never came about.")


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def add_item(page, words, points):
    page.keyboard.type(f"a{words}\n{points}\n")
    expect(page.locator("#items")).to_contain_text(words)


def reaches_everything(course, student, score, words=""):
    def is_there():
        page = unescape(course.feedback(student).read_text())
        return scores(course)[student] == score and words in page

    eventually(is_there)
    assert exported(course)[student] == score
