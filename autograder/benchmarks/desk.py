"""How soon the next answer shows after a decision, at the marking desk and in formgrader."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import chromium, jupyter_lab, profile
from marking_desk import ESSAY, desk_of, essay_course, eventually, hand_in
from support import command

ROUNDS = 20
THINKING = 1  # seconds for which a marker reads an answer


def time_to_next(page, action):
    time.sleep(THINKING)
    start = time.perf_counter()
    with page.expect_navigation(wait_until="domcontentloaded"):
        action()
    return time.perf_counter() - start


def report(name, times):
    print(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


def at_the_desk(course, page):
    with desk_of(course) as desk:
        page.goto(desk.address("question", question="why"))
        page.keyboard.type("aNo count of steps\n-1\n")
        page.locator("#items li").wait_for()
        times = []
        for _ in range(ROUNDS):
            page.keyboard.press("1")
            times.append(time_to_next(page, lambda: page.keyboard.press("Enter")))
        report("The desk", times)
        start, sheet = time.perf_counter(), course.output("grades.csv")
        waiting = len(course.students()) - ROUNDS
        eventually(lambda: sheet.read_text().count("waits to be marked") <= waiting)
        print(f"The sheets follow the last decision after {time.perf_counter() - start:.1f} s")


def in_formgrader(course, page):
    with jupyter_lab(course.root) as address:
        page.goto(address("lab"))  # which logs in
        listed = page.request.get(address("formgrader/api/submitted_notebooks/essay/essay"))
        page.goto(address(f"formgrader/submissions/{listed.json()[0]['id']}/"))
        press = page.locator("li.next a").first.click
        report("Formgrader", [time_to_next(page, press) for _ in range(ROUNDS)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder:
        course = essay_course(Path(folder))
        for number in range(size):
            hand_in(course, f"sample{number:04}", why=f"It halves, in sample {number}.")
        command("grade", "--course", course.root, *ESSAY)
        with chromium() as browser:
            at_the_desk(course, profile(browser, "Sample Marker"))
            in_formgrader(course, browser.new_page())
