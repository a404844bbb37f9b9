"""The marking desk as an extension app of Jupyter Server."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jupyter_server.extension.application import ExtensionApp
from traitlets import Unicode

from holy_queens.assignment.exercise import HOLY_QUEENS
from holy_queens.grader.course.folder import Course
from holy_queens.grader.desk.handlers import HOME, PAGES, Desk


class MarkingDesk(ExtensionApp):
    name = "holy_queens_desk"
    load_other_extensions = False
    course = Unicode(".", help="The course's folder.").tag(config=True)

    @classmethod
    def get_extension_package(cls) -> str:
        return __name__

    def initialize_handlers(self) -> None:
        root = Path(self.course).expanduser().resolve()
        course = Course(root, HOLY_QUEENS)
        self.desk = Desk(lambda name: Course.at(root, HOLY_QUEENS, name), course.assignments)
        handlers: Any = self.handlers
        for page, handler in PAGES.items():
            handlers.append((f"/{HOME}/{page or '?'}", handler, {"desk": self.desk}))

    async def stop_extension(self) -> None:
        for follower in self.desk.followers.values():
            follower.stop()


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": MarkingDesk}]


def serve(course: Course, name: str, port: int | None, opens_browser: bool) -> None:
    """On loopback, and with a token, whatever Jupyter's own settings say."""
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    page = f"assignment?{urlencode({'assignment': course.name})}" if name else ""
    MarkingDesk.serverapp_config = {"jpserver_extensions": {}}
    options = [f"--MarkingDesk.course={course.root}", f"--IdentityProvider.token={token}"]
    options += ["--ip=127.0.0.1", "--allow-root", "--log-level=WARN", "-y"]
    options += [
        f"--ServerApp.open_browser={opens_browser}",
        f"--ServerApp.default_url=/{HOME}/{page}",
    ]
    options += [f"--port={port}", "--ServerApp.port_retries=0"] if port else []
    server = MarkingDesk.initialize_server(options)  # type: ignore[no-untyped-call]
    address = f"{server.connection_url}{HOME}/{page}{'&' if page else '?'}token={token}"
    print(f"The marking desk is at {address}\nCtrl-C closes it. No decision is lost.", flush=True)
    server.start()
