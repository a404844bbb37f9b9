"""Choosing, among the files of one attempt, those that hold the answer."""

import contextlib
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from holy_queens.grader.errors import Misfit, Unreadable
from holy_queens.grader.files import LARGEST_FILE, Files
from holy_queens.grader.notebook.bounds import bounded_reading
from holy_queens.grader.notebook.document import Document
from holy_queens.grader.notebook.handed_out import ANSWERED, UNTOUCHED, HandedOut, Rating
from holy_queens.grader.notebook.modules import Modules, used_by
from holy_queens.grader.sites.site import Claim

from .attempt_files import Candidate, Reader, own_files, why_none
from .entries import SUBMISSION, within

# Of a handout's lines and ids: the share that makes a notebook a copy of it, and surely one.
LIKELY, SURE = 0.15, 0.4


class Choice(NamedTuple):
    file: str  # as the student named the first notebook
    files: Files  # the notebooks under the course's names, and the student's other files
    notes: list[str]
    flags: list[str]
    serial: int
    is_by_name_only: bool = False  # nothing in it tells that it is this assignment's


def choose(claims: list[Claim], handed_out: HandedOut, usual_name: str) -> Choice:
    """Chooses the files to grade. `usual_name` is the file of the assignment's first notebook."""
    reader, claims = Reader(handed_out), sorted(claims, key=lambda claim: claim.serial)
    # A file that is too large is not read, and does not stand in the way of the others.
    entries = (c.entry for c in claims if c.file and c.entry.size <= LARGEST_FILE)
    files = within(SUBMISSION, entries)
    reader.files, reader.size = len(files), sum(file.size for file in files)
    with bounded_reading():
        found = [
            candidate
            for claim in claims
            if claim.file
            for candidate in reader.candidates(claim.entry, claim.file, claim.serial)
        ]
        copies = {usual_name: handed_out}
        copies |= {f"{name}.ipynb": copy for name, copy in handed_out.further.items()}
        every = copies | {f"{name}.ipynb": copy for name, copy in handed_out.ungraded.items()}
        rivals = [rival_of(candidate, handed_out, every) for candidate in found]
        homes = ["" if rival else copy_in(c, every) for c, rival in zip(found, rivals)]
        sorted_out = {name: [c for c, at in zip(found, homes) if at == name] for name in every}
        misfits = {c.file: rival for c, rival, home in zip(found, rivals, homes) if not home}
        for file, rival in misfits.items():
            whose = f"a notebook of {rival}" if rival else "no notebook of this assignment"
            reader.causes[file] = f"it is {whose}"
        if not (present := [name for name in copies if sorted_out[name]]):
            cause = why_none(reader)
            raise Misfit(cause, max(misfits.values())) if misfits else Unreadable(cause)
        first, *further = (best_of(sorted_out[n], reader, copies[n], n) for n in present)
    for claim in (claim for claim in claims if claim.other_name):
        with contextlib.suppress(Unreadable):
            reader.contents[claim.other_name] = claim.entry.read()
    for name in every.keys() - copies.keys():
        for candidate in sorted_out[name]:
            first.files[name] = candidate.notebook
    large = [claim.file for claim in claims if claim.file and claim.entry.size > LARGEST_FILE]
    first.flags.extend(f"{file} is left out: {reader.causes[file]}" for file in large)
    for choice in further:
        first.files.update(choice.files)
        first.flags.extend(flag for flag in choice.flags if flag not in first.flags)
        first.notes.extend(note for note in choice.notes if note not in first.notes)
    return first._replace(
        files=own_files(reader, first.file, found) | first.files,
        is_by_name_only=not any(by_content(c, every) for name in present for c in sorted_out[name]),
    )


def rival_of(candidate: Candidate, handed_out: HandedOut, ours: Collection[str]) -> str:
    name = PurePosixPath(candidate.file).name
    return handed_out.better_home(candidate.document.cells, "" if name in ours else name)


def copy_in(candidate: Candidate, copies: dict[str, HandedOut]) -> str:
    """The notebook of which it is a copy, by its content first: sites and students rename files."""
    own_name = PurePosixPath(candidate.file).name
    return by_content(candidate, copies) or (own_name if own_name in copies else "")


def by_content(candidate: Candidate, copies: dict[str, HandedOut]) -> str:
    (first, handed_out), cells = next(iter(copies.items())), candidate.document.cells
    if any(handed_out.assignment.is_opened_in(cell.source) for cell in cells):
        return first
    own_name = PurePosixPath(candidate.file).name
    likeness, _, name = max((c.likeness(cells), n == own_name, n) for n, c in copies.items())
    if likeness >= LIKELY:
        return name
    return first if names_the_answer(candidate.document, handed_out) else ""


def names_the_answer(document: Document, handed_out: HandedOut) -> bool:
    """True if a cell has the name that the answer defines, if only to import it."""
    name = handed_out.assignment.defines
    return bool(name) and any(name in cell.source for cell in document.cells)


def modules_of(candidate: Candidate, reader: Reader) -> Modules:
    return used_by("\n".join(cell.source for cell in candidate.document.cells), reader.modules)


def best_of(
    found: list[Candidate], reader: Reader, handed_out: HandedOut, usual_name: str
) -> Choice:
    helpers = {name for c in found if c.document.is_notebook for name in modules_of(c, reader)}
    found = [c for c in found if PurePosixPath(c.file).name not in helpers]
    causes = reader.causes.items()
    reader.causes = {file: why for file, why in causes if PurePosixPath(file).name not in helpers}
    damaged = [f"{file}: {why}" for file, why in reader.causes.items() if file.endswith(".ipynb")]
    if not found:
        raise Unreadable(why_none(reader))
    has_rivals = len(found) > 1 or damaged  # to rate a file takes time
    graded = [
        (handed_out.rate(c.document, reader.modules) if has_rivals else Rating(ANSWERED), c)
        for c in found
    ]

    def rank(rated: tuple[Rating, Candidate]) -> tuple[int, int, bool, bool]:
        (quality, _), c = rated
        return quality, c.serial, c.file.split("/")[-1] == usual_name, c.document.is_notebook

    (quality, _), best = max(graded, key=rank)
    if damaged and quality <= UNTOUCHED and not reader.handed_out.further:
        raise Unreadable(damaged[0])  # the answer is more likely there than in an untouched copy
    modules = {name: reader.modules[name].encode() for name in modules_of(best, reader)}
    choice = Choice(best.file, modules | {usual_name: best.notebook}, [], [], best.serial)
    if may_be_another(best.document, handed_out):
        choice.flags.append(f"{best.file} is graded as {usual_name}, but has little of it")
    if best.zipped:
        choice.notes.append("zipped again")
    if (files := len(found) + len(damaged)) > 1:
        choice.notes.append(f"graded {best.file}, of {files} files")
    if len({code for (quality, code), _ in graded if quality > UNTOUCHED}) > 1:
        choice.flags.append(f"several different answers were handed in, and {best.file} is graded")
    if damaged:
        choice.flags.append(f"not graded, {damaged[0]}")
    return choice


def may_be_another(document: Document, handed_out: HandedOut) -> bool:
    """True if it may be another week's notebook, with much of the same text but other ids."""
    if names_the_answer(document, handed_out):
        return False
    given = {name for ids in handed_out.ids for name in ids}
    own = {cell.grade_id for cell in document.cells if cell.grade_id}
    return handed_out.likeness(document.cells) < SURE or len(own - given) > len(own & given)
