"""How soon the editor answers a click in real JupyterLab, beside a bare ipywidgets button."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import chromium, expect, jupyter_lab, run_notebook
from support import cell_named, notebook_with, write

SIDE, ROUNDS = 12, 3  # each round puts all the queens down, or takes them up
SOLUTION = [1, 3, 5, 7, 9, 11, 0, 2, 4, 6, 8, 10]  # a column for each row, so no clicks clash
BARE = """import ipywidgets as w
bare, count = w.Button(tooltip="bare"), w.HTML("0")
bare.on_click(lambda _: setattr(count, "value", str(int(count.value) + 1)))
w.VBox([bare, count])"""
# From the click to the first frame after the kernel's answer has changed the page.
TIME_A_CLICK = """button => new Promise(resolve => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(button.closest(".jp-OutputArea"), {childList: true, subtree: true});
    button.click();
})"""


def report(page, title: str, buttons: list) -> None:
    times = []
    for button in buttons:
        button.scroll_into_view_if_needed()
        page.wait_for_timeout(300)
        times.append(button.evaluate(TIME_A_CLICK))
    print(
        f"{title}, {len(times)} clicks: median {np.median(times):.0f} ms, "
        f"slowest {max(times):.0f} ms"
    )


def main() -> None:
    notebook = notebook_with(after=[BARE])
    cell_named(notebook, "editor")["source"] = f"edit_board(HolyQueens, {['.' * SIDE] * SIDE})"
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        write(Path(folder, "work.ipynb"), json.dumps(notebook))
        with jupyter_lab(folder) as address:
            page = browser.new_page(viewport={"width": 1280, "height": 1000})
            run_notebook(page, address("lab/tree/work.ipynb"))
            expect(bare := page.locator('button[title="bare"]')).to_be_visible()
            editor = page.locator(".jp-OutputArea", has=page.locator(".holy-queens-square"))
            squares = [
                editor.locator(f'button[title="row {row}, column {column}"]')
                for row, column in enumerate(SOLUTION)
            ]
            report(page, f"Editor, {SIDE}x{SIDE}", squares * ROUNDS)
            expect(editor.locator("path.queen")).to_have_count(SIDE)
            report(page, "A bare button", [bare] * SIDE * ROUNDS)


if __name__ == "__main__":
    main()
