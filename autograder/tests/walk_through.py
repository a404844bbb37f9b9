"""Following docs/instructor.md as its reader would, in a shell with a home folder of its own."""

import contextlib
import json
import re
import socket
import subprocess

from marking_desk import add_item, eventually, press
from support import ACTIVATED, REPOSITORY, cell_named

PAGE = (REPOSITORY.root / "docs/instructor.md").read_text(encoding="utf-8")
STEPS = re.split(r"(?m)^## \d\. ", PAGE)[1:]
CLASS_SIZE = 12
# For each question, its items: words, points, and whether an answer's text deserves the item.
RUBRICS = {
    "plot": [
        ("An axis has no label", "-1", lambda text: "xlabel" not in text),
        ("Not a bar chart", "-0.5", lambda text: "plt.plot" in text),
    ],
    "typical": [
        ("One storm distorts the mean", "-2", lambda text: "The mean, because" in text),
        ("No reason is given", "-1", lambda text: text.count("The median.") > text.count("Only")),
    ],
}


def assert_shows(printed, shown):
    """The shown lines are among the printed ones, in order. `…` stands for any text."""
    lines = (line.rstrip() for line in printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        if line != "…":
            assert any(re.fullmatch(pattern, real) for real in lines), f"{line}\n\n{printed}"


class Reader(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.folder, self.desk = home, ""
        self.variables = {**ACTIVATED, "HOME": str(home), "BROWSER": "true", "COLUMNS": "100"}

    def follow(self, number):
        """Types each command of that step, and adds each line of Python to the master."""
        for kind, block in re.findall(r"(?s)```(\w+)\n(.*?)```", STEPS[number - 1]):
            if kind == "python":
                self.add_hidden_test(block)
                continue
            for entry in re.split(r"(?m)^\$ ", block)[1:]:
                command, _, shown = entry.partition("\n")
                assert_shows(self.type(command), shown)

    def type(self, command):
        shell = {"cwd": self.folder, "env": self.variables, "text": True}
        if command.startswith("holy-queens review"):
            return self.open_the_desk(command, shell)
        done = subprocess.run(["bash", "-c", f"{command} && pwd"], capture_output=True, **shell)
        assert done.returncode == 0, done.stdout + done.stderr
        self.folder = self.folder / done.stdout.splitlines()[-1]
        return done.stdout

    def open_the_desk(self, command, shell):
        line = ["bash", "-c", f"exec {command}"]
        process = self.enter_context(subprocess.Popen(line, stdout=subprocess.PIPE, **shell))
        self.callback(process.kill)
        printed = process.stdout.readline() + process.stdout.readline()
        self.desk = re.search(r"http\S+", printed)[0]
        return printed

    def add_hidden_test(self, line):
        master = self.folder / "source/lab1/lab1.ipynb"
        notebook, function = json.loads(master.read_bytes()), re.match(r"assert (\w+)", line)[1]
        cell_named(notebook, f"{function}_test")["source"].insert(-1, line)
        master.write_text(json.dumps(notebook))

    def open_question(self, page, question):
        port = int(re.search(r":(\d+)/", self.desk)[1])
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        page.goto(self.desk)
        page.get_by_role("link", name="lab1").first.click()
        page.locator("#queues").get_by_role("link", name=question).click()

    def mark(self, page, question, look=lambda: None):
        """Marks every answer that waits. `look` is called each time that an item is given."""
        self.open_question(page, question)
        added = []
        for _ in range(CLASS_SIZE):
            if page.get_by_text("No more answers wait here").count():
                return
            answer = page.locator("#answer").inner_text()
            for words, points, deserves in RUBRICS[question]:
                if deserves(answer):
                    if words in added:
                        page.keyboard.press(str(added.index(words) + 1))
                    else:
                        add_item(page, words, points)
                        added.append(words)
                    look()
            press(page, "Enter")
        raise AssertionError("Answers still wait.")
