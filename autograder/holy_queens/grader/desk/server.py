"""The web server of `holy-queens review`. It has the desk's pages and nothing else.

Of Jupyter's settings it takes only `base_url`, so no setting can open it or add to it.
"""

import asyncio
import contextlib
import errno
import html
import logging
import os
import re
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path

from jupyter_core.application import JupyterApp
from jupyter_core.paths import jupyter_runtime_dir, secure_write
from jupyter_server.auth.authorizer import AllowAllAuthorizer
from jupyter_server.auth.identity import IdentityProvider
from jupyter_server.utils import url_path_join
from tornado import httpserver, netutil, web

from holy_queens.grader.errors import Refusal

from .handlers import HOME, routes
from .state import Desk

LOOPBACK, USUAL_PORTS = "127.0.0.1", range(8888, 8988)
KEY_FILE = "holy_queens_desk.key"
NO_TOKEN = "Open the whole address that `holy-queens review` printed, with its token."


class Login(web.RequestHandler):
    """Where a browser is sent that has neither the token nor a cookie."""

    def get(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(NO_TOKEN)


def serve(desk: Desk, root: Path, page: str, port: int | None, opens_browser: bool) -> None:
    """Serves the course in `root` until Ctrl-C. `page` is the first to show, with its query."""
    sockets, base_url, token = listen(port), jupyters_base_url(), secrets.token_hex(24)
    port = sockets[0].getsockname()[1]
    # The names of the cookies are ours, since behind a proxy Jupyter's come from the same host.
    identities = IdentityProvider(token=token, cookie_name=f"holy-queens-{port}")
    application = web.Application(
        [
            *routes(desk, re.escape(base_url)),
            (f"{re.escape(base_url)}{HOME}/login", Login),
            (re.escape(base_url), web.RedirectHandler, {"url": f"{HOME}/", "permanent": False}),
        ],
        base_url=base_url,
        login_url="login",
        identity_provider=identities,
        authorizer=AllowAllAuthorizer(identity_provider=identities),
        cookie_secret=signing_key() + os.fsencode(root),
        xsrf_cookies=True,
        xsrf_cookie_name="holy-queens-xsrf",
        allow_remote_access=True,  # a proxy passes on its own host's name
    )
    logging.getLogger("tornado.access").disabled = True  # its lines would hold the token
    address = f"http://{LOOPBACK}:{port}{base_url}{HOME}/{page}{'&' if page else '?'}token={token}"
    with tempfile.TemporaryDirectory() as folder:
        if opens_browser:
            open_in_browser(address, Path(folder))
        asyncio.run(run_until_stopped(application, sockets, address))
    desk.stop()


async def run_until_stopped(
    application: web.Application, sockets: list[socket.socket], address: str
) -> None:
    is_stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(is_stopped.set))
    httpserver.HTTPServer(application).add_sockets(sockets)
    print(
        f"The marking desk is at {address}\nCtrl-C closes it. Each mark is saved at once.",
        flush=True,
    )
    await is_stopped.wait()


def listen(port: int | None) -> list[socket.socket]:
    """Takes the first free port of the usual ones, so that a restarted desk keeps its address."""
    for candidate in [port] if port else [*USUAL_PORTS, 0]:
        try:
            return netutil.bind_sockets(candidate, LOOPBACK)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
    raise Refusal(f"Port {port} {cause}. Give another with --port, or leave that option out.")


def jupyters_base_url() -> str:
    jupyter = JupyterApp(config_file_name="jupyter_server_config")
    jupyter.load_config_file()
    return url_path_join("/", jupyter.config.ServerApp.get("base_url", ""), "/")


def signing_key() -> bytes:
    """The key that signs cookies. It is kept, so that an open tab outlasts a restart."""
    path = Path(jupyter_runtime_dir(), KEY_FILE)
    with contextlib.suppress(FileNotFoundError):
        if key := path.read_bytes():
            return key
    path.parent.mkdir(parents=True, exist_ok=True)
    with secure_write(str(path), binary=True) as file:
        file.write(key := secrets.token_bytes(32))
    return key


def open_in_browser(address: str, private_folder: Path) -> None:
    """Opens the address through a file, since other users can read a browser's command line."""
    file = private_folder / "desk.html"
    file.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">')
    threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
