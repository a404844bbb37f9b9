"""The marking desk as an extension of a Jupyter Server that is running anyway."""

from pathlib import Path
from typing import Any

from jupyter_server.extension.application import ExtensionApp
from traitlets import Unicode

from holy_queens.exercise.definition import HOLY_QUEENS
from holy_queens.grader.desk.handlers import routes
from holy_queens.grader.desk.state import Desk


class MarkingDesk(ExtensionApp):
    name = "holy_queens_desk"
    course = Unicode(".", help="The course's folder.").tag(config=True)

    @classmethod
    def get_extension_package(cls) -> str:
        return __name__

    def initialize_handlers(self) -> None:
        self.desk = Desk(Path(self.course).expanduser().resolve(), HOLY_QUEENS)
        handlers: Any = self.handlers
        handlers.extend(routes(self.desk, "/"))

    async def stop_extension(self) -> None:
        self.desk.stop()


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": MarkingDesk}]
