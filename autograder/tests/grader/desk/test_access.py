"""Who gets into the desk, what else its token opens, and the desk behind other servers."""

import contextlib
import json
import socket
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from browsing import expect
from marking_desk import ESSAY, Desk, desk_of, essay_course, eventually, hand_in
from support import ACTIVATED, command, regrade, scores, write

pytestmark = pytest.mark.slow
OPEN_HOUSE = [
    "c.PasswordIdentityProvider.token = c.IdentityProvider.token = c.ServerApp.token = ''",
    "c.ServerApp.allow_unauthenticated_access = c.ServerApp.disable_check_xsrf = True",
    "c.ServerApp.ip, c.ServerApp.allow_origin = '127.0.0.2', '*'",
    "c.ServerApp.jpserver_extensions = {'jupyterlab': True}",
    "from jupyter_server.auth import IdentityProvider, User",
    "class Anyone(IdentityProvider): get_user = lambda self, handler: User('anyone')",
    "c.ServerApp.identity_provider_class = Anyone",
]


@pytest.fixture
def essay(tmp_path):
    course = essay_course(tmp_path / "course")
    hand_in(course, "a", why="It halves.")
    regrade(course, *ESSAY)
    return course


def status_of(address, body=None):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(address, body and json.dumps(body).encode(), timeout=60) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.mark.parametrize("settings", [[], OPEN_HOUSE])
def test_the_token_is_needed_and_opens_only_the_desk(essay, settings):
    with desk_of(essay, "/", settings, {"JUPYTER_TOKEN": "of-another-server"}) as desk:
        assert status_of(desk.address("scores.csv")) == 200
        for token in ("", "of-another-server"):
            assert status_of(desk.address("scores.csv", token)) == 403
            assert status_of(desk.address("rubric", token, question="why"), {"words": "x"}) == 403
        for other in ("api", "api/contents", "api/kernels", "api/terminals", "files/x", "lab"):
            address = f"http://127.0.0.1:{desk.port}/{other}?token={desk.token}"
            assert status_of(address) == status_of(address, {"name": "python3"}) == 404
        assert status_of(f"http://127.0.0.1:{desk.port}/?token={desk.token}") == 200


def test_a_port_that_is_in_use_is_named(essay):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = command("review", "--course", essay.root, "--port", port, exit_code=1)
    assert f"Port {port} is in use" in said


@contextlib.contextmanager
def jupyter_server(home, port, *settings):
    lines = ["c.IdentityProvider.token = 'outer'", "c.ServerApp.base_url = '/user/m/'", *settings]
    write(home / "jupyter_server_config.py", "\n".join(lines))
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(home))
    line = [sys.executable, "-m", "jupyter_server", f"--port={port}", "--allow-root"]
    with subprocess.Popen(line, env=ACTIVATED | folders, cwd=home) as server:
        try:
            eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
            yield f"http://127.0.0.1:{port}/user/m/"
        finally:
            server.kill()


def mark_from_the_courses_page(page, essay, score):
    page.get_by_role("link", name="essay", exact=True).first.click()
    page.get_by_role("link", name="why", exact=True).first.click()
    page.get_by_label("Score").fill(str(score))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name="The course").click()
    expect(page.get_by_role("link", name="All of them as one CSV file")).to_be_visible()
    eventually(lambda: scores(essay) == {"a": str(2 + score)})


def test_the_desk_works_behind_a_proxy_and_as_an_extension(essay, page, tmp_path):
    extension = "c.ServerApp.jpserver_extensions = {'holy_queens.desk': True}"
    course = f"c.MarkingDesk.course = {str(essay.root)!r}"
    with (
        desk_of(essay) as desk,
        jupyter_server(tmp_path / "home", desk.port + 10000, extension, course) as outer,
    ):
        page.goto(f"{outer}api/me?token=outer")
        page.goto(f"{outer}proxy/{desk.port}/holy-queens?token={desk.token}")
        mark_from_the_courses_page(page, essay, 3)
        page.goto(f"{outer}holy-queens")  # it is still logged in there
        mark_from_the_courses_page(page, essay, 1)


def test_a_marker_whom_jupyter_knows_is_not_asked_for_a_name(essay, page, tmp_path):
    settings = [
        "c.ServerApp.jpserver_extensions = {'holy_queens.desk': True}",
        f"c.MarkingDesk.course = {str(essay.root)!r}",
        "from jupyter_server.auth import IdentityProvider, User",
        "class Hub(IdentityProvider): get_user = lambda self, handler: User('sample_on_hub')",
        "c.ServerApp.identity_provider_class = Hub",
    ]
    with jupyter_server(tmp_path / "home", Desk(essay).port + 10000, *settings) as outer:
        page.goto(f"{outer}holy-queens")
        mark_from_the_courses_page(page, essay, 3)
        page.goto(f"{outer}holy-queens/question?assignment=essay&question=why&student=a")
        expect(page.locator("#decisions")).to_contain_text("sample_on_hub")
