"""A real browser, and a real Jupyter server on the loopback address."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psutil
from playwright.sync_api import expect, sync_playwright

from holy_queens.grader.desk.marker import NAME
from support import ACTIVATED, write

expect.set_options(timeout=60_000)
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextlib.contextmanager
def chromium(*options):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


def profile(browser, marker=""):
    """Gives a page with its own cookies and storage, in which that marker has given their name."""
    page = browser.new_context(viewport={"width": 1280, "height": 1000}).new_page()
    cookie = {"name": NAME, "value": quote(marker), "domain": "127.0.0.1", "path": "/"}
    page.context.add_cookies([cookie] if marker else [])
    return page


@contextlib.contextmanager
def jupyter_lab(folder):
    """Gives a function from a path to its address."""
    with tempfile.TemporaryDirectory() as home:
        for plugin, values in SETTINGS.items():
            write(
                Path(home, f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"),
                json.dumps(values),
            )
        folders = dict.fromkeys(
            ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"], home
        )
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={20000 + os.getpid() % 9999}",
        ]
        options += ["--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
        options += ["--LanguageServerManager.autodetect=False"]  # which would start npm
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=folder,
            env={**ACTIVATED, **folders},
            stderr=subprocess.DEVNULL,
        )
        try:
            for _ in range(600):
                if list(Path(home).glob("jpserver-*-open.html")):
                    break
                time.sleep(0.1)
            running = json.loads(next(Path(home).glob("jpserver-*.json")).read_text())
            yield lambda path: f"{running['url']}{path}?token={running['token']}"
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            server.wait()


def run_notebook(page, address):
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=90_000,
    )
    # `evaluate` has no time limit, so it only starts the run.
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells').then(() => ran = 1)")
    page.wait_for_function("window.ran", timeout=120_000)


def run_cell(page, number, code=None):
    """Runs that cell of the open notebook with Ctrl+Enter, after typing any new code into it."""
    cell = page.locator(".jp-Cell").nth(number)
    prompt = cell.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    if code:
        cell.locator(".cm-content").fill(code)
    cell.locator(".cm-content").press("Control+Enter")
    expect(prompt).not_to_have_text(before)
    expect(prompt).not_to_have_text("[*]:")


def run_as_asked(page):
    """Waits for an editor to ask that its cell be run again, and does so."""
    notice = page.get_by_text("run this cell again first")
    expect(notice).to_be_visible()
    cell = page.locator(".jp-Cell", has=notice)
    before = cell.locator(".jp-InputPrompt").inner_text()
    cell.locator(".cm-content").press("Control+Enter")
    expect(cell.locator(".jp-InputPrompt")).not_to_have_text(before)
    expect(cell.locator(".jp-InputPrompt")).not_to_have_text("[*]:")
    expect(notice).to_be_hidden()
