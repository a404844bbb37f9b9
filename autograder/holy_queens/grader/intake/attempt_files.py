"""Opening the files of one attempt, and the zips among them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import Files
from holy_queens.grader.notebook.document import Document, as_notebook
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import Modules, as_modules
from holy_queens.grader.sites.site import Entry

from .entries import SUBMISSION, Bounds, is_litter, within, without_given, zip_entries
from .no_site import SECRET, STAMP

DEEPEST_ZIP = 3


class Candidate(NamedTuple):
    file: str
    notebook: bytes
    document: Document
    serial: int
    zipped: bool


class Reader:
    """Opens an attempt's files, and the zips among them, within one set of bounds."""

    def __init__(self, handed_out: HandedOut) -> None:
        self.handed_out = handed_out
        self.files = self.size = 0
        self.causes: dict[str, str] = {}
        self.modules: Modules = {}
        self.contents: Files = {}

    def candidates(
        self, entry: Entry, file: str, serial: int, depth: int = 0
    ) -> Iterator[Candidate]:
        try:
            raw = entry.read()
            is_zip = file.lower().endswith(".zip") or (raw[:2] == b"PK" and ".ipynb" in file)
            self.contents[file] = raw
            if not is_zip:
                self.modules |= as_modules([(PurePosixPath(file).name, raw)])
                document = self.handed_out.read(raw)
                is_json = document.is_notebook or raw[:1] == b"{"
                notebook = raw if is_json else as_notebook(document).encode()
                yield Candidate(file, notebook, document, serial, depth > 0)
                return
            members = self.members(raw, depth)
        except Unreadable as cause:
            self.causes[file] = str(cause)
            return
        for member in members:
            yield from self.candidates(member, f"{file}/{member.path}", serial, depth + 1)

    def members(self, raw: bytes, depth: int) -> list[Entry]:
        if depth >= DEEPEST_ZIP:
            raise Unreadable(f"zips are nested past the limit of {DEEPEST_ZIP} deep")
        members = within(SUBMISSION, without_given(zip_entries(raw), self.handed_out.files))
        used = Bounds(self.files + len(members), self.size + sum(member.size for member in members))
        if used.files > SUBMISSION.files or used.size > SUBMISSION.size:
            raise Unreadable("the student's zips together unpack to more than the limit")
        self.files, self.size = used
        if not (members := [member for member in members if not is_litter(member)]):
            raise Unreadable("the zip is empty")
        return members


def own_files(reader: Reader, notebook: str, found: list[Candidate]) -> Files:
    """Gives the student's other files, by paths that cannot lead out of the notebook's folder."""
    folder, files = PurePosixPath(notebook).parent, {}
    notebooks = {notebook, *(c.file for c in found if c.document.is_notebook)}
    for file, content in reader.contents.items():
        path = PurePosixPath(file)
        parts = path.relative_to(folder).parts if path.is_relative_to(folder) else path.parts[-1:]
        is_safe = all(re.fullmatch(r"[^\0]{1,60}", part) and part != ".." for part in parts)
        is_unpacked = any(other.startswith(f"{file}/") for other in notebooks)
        is_notebook = file in notebooks or path.suffix == ".ipynb"
        if is_safe and 0 < len(parts) < 10 and not (is_unpacked or is_notebook):
            files["/".join(parts)] = content
    return {
        name: content
        for name, content in files.items()
        if name.casefold().split("/")[0] not in (STAMP, SECRET)
        and not any(str(up) in files or up.suffix == ".ipynb" for up in PurePosixPath(name).parents)
    }


def why_none(reader: Reader) -> str:
    causes = [f"{file}: {why}" for file, why in reader.causes.items()]
    damaged = [cause for cause in causes if ".ipynb: " in cause]
    return "; ".join((damaged or causes)[:3]) or "no file was handed in"
