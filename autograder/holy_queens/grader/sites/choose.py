"""Choosing, among the files of one attempt, the one that holds the answer."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.notebook.bounds import bounded_reading
from holy_queens.grader.notebook.document import Document, as_notebook, read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import Modules, as_modules, used_by
from holy_queens.grader.notebook.reading import read_answer

from .entries import SUBMISSION, Bounds, is_litter, within, zip_entries
from .site import Claim, Entry

DEEPEST_ZIP = 3


class Candidate(NamedTuple):
    file: str
    notebook: bytes
    document: Document
    serial: int
    zipped: bool


class Choice(NamedTuple):
    file: str
    notebook: bytes
    notes: list[str]
    flags: list[str]
    modules: Modules  # the student's own, which it imports or runs
    serial: int


class Reader:
    """Opens an attempt's files, and the zips among them, within one set of bounds."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.files = self.size = 0
        self.causes: dict[str, str] = {}
        self.modules: Modules = {}

    def candidates(
        self, entry: Entry, file: str, serial: int, depth: int = 0
    ) -> Iterator[Candidate]:
        try:
            raw = entry.read()
            is_zip = file.lower().endswith(".zip") or (raw[:2] == b"PK" and ".ipynb" in file)
            if not is_zip:
                self.modules |= as_modules([(PurePosixPath(file).name, raw)])
                document = read_document(raw, self.assignment)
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
        members = within(SUBMISSION, zip_entries(raw))
        used = Bounds(self.files + len(members), self.size + sum(member.size for member in members))
        if used.files > SUBMISSION.files or used.size > SUBMISSION.size:
            raise Unreadable("the student's zips together unpack to more than the limit")
        self.files, self.size = used
        if not (members := [member for member in members if not is_litter(member)]):
            raise Unreadable("the zip is empty")
        return members


def choose(claims: list[Claim], handed_out: HandedOut, usual_name: str) -> Choice:
    reader, claims = Reader(handed_out.assignment), sorted(claims, key=lambda claim: claim.serial)
    files = within(SUBMISSION, (claim.entry for claim in claims if claim.file))
    reader.files, reader.size = len(files), sum(file.size for file in files)
    with bounded_reading():
        found = [
            candidate
            for claim in claims
            if claim.file
            for candidate in reader.candidates(claim.entry, claim.file, claim.serial)
        ]
        return best_of(found, reader, handed_out, usual_name)


def modules_of(candidate: Candidate, reader: Reader) -> Modules:
    return used_by("\n".join(cell.source for cell in candidate.document.cells), reader.modules)


def best_of(
    found: list[Candidate], reader: Reader, handed_out: HandedOut, usual_name: str
) -> Choice:
    helpers = {name for c in found if c.document.is_notebook for name in modules_of(c, reader)}
    found = [c for c in found if PurePosixPath(c.file).name not in helpers]
    reader.causes = {
        f: why for f, why in reader.causes.items() if PurePosixPath(f).name not in helpers
    }
    graded = [
        (rate(c, handed_out, reader.modules) if len(found) > 1 else (1, ""), c) for c in found
    ]
    damaged = [f"{file}: {why}" for file, why in reader.causes.items() if file.endswith(".ipynb")]
    if not found:
        causes = damaged or [f"{file}: {why}" for file, why in reader.causes.items()]
        raise Unreadable("; ".join(causes[:3]) or "no file was handed in")

    def rank(rated: tuple[tuple[int, str], Candidate]) -> tuple[int, int, bool, bool]:
        (quality, _), c = rated
        return quality, c.serial, c.file.split("/")[-1] == usual_name, c.document.is_notebook

    (quality, _), best = max(graded, key=rank)
    if damaged and (rate(best, handed_out, reader.modules)[0] if len(found) == 1 else quality) < 2:
        raise Unreadable(damaged[0])  # the answer is more likely there than in an untouched copy
    choice = Choice(best.file, best.notebook, [], [], modules_of(best, reader), best.serial)
    if best.zipped:
        choice.notes.append("zipped again")
    if (files := len(found) + len(reader.causes)) > 1:
        choice.notes.append(f"graded {best.file}, of {files} files")
    if len({code for (quality, code), _ in graded if quality > 1}) > 1:
        choice.flags.append(f"several different answers were handed in, and {best.file} is graded")
    if damaged:
        choice.flags.append(f"not graded, {damaged[0]}")
    return choice


def rate(candidate: Candidate, handed_out: HandedOut, modules: Modules) -> tuple[int, str]:
    """From 0 for no class, over the untouched stub and a syntax error, to 3. And the answer."""
    try:
        answer = read_answer(candidate.document, handed_out, modules).whole
    except Unreadable:
        return 0, ""
    if not any(answer.name in s.binds | s.alters for s in answer.statements):
        return 1, ""
    code = "".join(s.key for s in answer.statements if answer.is_essential(s))
    return (2 if answer.syntax_error else 3), code
