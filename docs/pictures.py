"""Remakes the pictures of the walk-through, by following it in a spare folder."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "autograder/tests"))
from browsing import chromium, expect, jupyter_lab, profile
from marking_desk import eventually
from walk_through import Reader

IMAGES = Path(__file__).parent / "images"
WIDTH = 1000


def save(page, name, first, last=None, height=0):
    """Saves the page from the top of one element to the foot of another, or for that height."""
    top = first.bounding_box()["y"] - 4
    if last:
        height = last.bounding_box()["y"] + last.bounding_box()["height"] + 8 - top
    clip = {"x": 0, "y": max(0, top), "width": WIDTH, "height": height}
    page.screenshot(path=IMAGES / f"{name}.png", clip=clip)


def save_notebooks(page, course):
    with jupyter_lab(course) as address:
        for name, folder in (("master", "source"), ("handout", "release")):
            page.goto(address(f"doc/tree/{folder}/lab1/lab1.ipynb"))
            cells = page.locator(".jp-Notebook:visible .jp-Cell")
            expect(cells.nth(4)).to_contain_text("assert median")
            page.evaluate("jupyterapp.shell.collapseLeft()")
            page.wait_for_timeout(1000)
            save(page, name, cells.nth(2), cells.nth(4))


def save_all(reader, page):
    for step in (1, 2, 3, 4):
        reader.follow(step)
    save_notebooks(page, reader.folder)
    demo = reader.folder.with_name("demo") / "feedback/sample_05_seven_directions"
    page.goto((demo / "holy_queens/holy_queens.html").as_uri())
    page.locator(".mistake").first.screenshot(path=IMAGES / "counterexample.png")
    report, body = reader.folder / "results/lab1/report.html", page.locator("body")
    page.goto(report.as_uri())
    save(page, "report", body, height=740)

    def save_the_desk():
        if "plt.plot" in page.locator("#answer").inner_text():
            save(page, "desk", body, height=570)

    reader.follow(5)
    reader.mark(page, "plot", save_the_desk)
    reader.mark(page, "typical")
    feedback = reader.folder / "feedback/4005/lab1/lab1.html"
    eventually(lambda: "No reason is given" in feedback.read_text())
    page.goto(feedback.as_uri())
    save(page, "feedback", body, height=1100)

    reader.follow(7)
    page.goto(report.as_uri())
    moved = page.locator("details", has_text="Scores that moved")
    moved.locator("summary").click()
    save(page, "regrade", moved, moved)
    page.goto(reader.desk)
    save(page, "term", body, height=505)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Reader(Path(home)) as reader, chromium() as browser:
        page = profile(browser, "Sample Marker")
        page.set_viewport_size({"width": WIDTH, "height": 1400})
        save_all(reader, page)
