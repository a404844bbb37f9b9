"""What one cell gave in a shell."""

from typing import NamedTuple

from .outcome import Outcome

FORMATS = ("image/png", "image/jpeg", "image/svg+xml", "text/html", "text/plain")
LONGEST_TEXT, LARGEST_PICTURE, MOST_FOR_A_CELL = 20_000, 400_000, 600_000  # characters
MOST_OUTPUTS = 50
CUT = "\n[the rest is cut]"


class CellRun(NamedTuple):
    outputs: list[tuple[str, str]] = []  # each a format, or the name of a stream, and its content
    stderr: str = ""
    result: str | None = None  # the cell's last value, as text
    refused: str = ""  # a shell command that could not start
    error: Outcome | None = None
    lines: list[tuple[int, int]] = []  # of the error
    cause: str = ""  # of a failed assert


class Recording:
    """Keeps the start of a cell's outputs. Nothing that decides its score is ever cut."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.error: BaseException | None = None
        self.refused = ""
        self.clear()

    def clear(self) -> None:
        self.outputs: list[list[str]] = []
        self.result: str | None = None
        self.stderr, self.room_for_text, self.room = "", LONGEST_TEXT, MOST_FOR_A_CELL

    def add(self, kind: str, content: str) -> bool:
        if fits := len(content) <= self.room and len(self.outputs) < MOST_OUTPUTS:
            self.room -= len(content)
            self.outputs.append([kind, content])
        return fits

    def write(self, stream: str, text: str) -> None:
        if stream == "stderr" and len(self.stderr) < LONGEST_TEXT:
            self.stderr += text[:LONGEST_TEXT]
        if self.room_for_text <= 0 or not text:
            return
        kept = text[: self.room_for_text]
        self.room_for_text -= len(text)
        kept += CUT if self.room_for_text <= 0 else ""
        if self.outputs and self.outputs[-1][0] == stream:
            self.outputs[-1][1] += kept
        else:
            self.add(stream, kept)
