"""Listing the files in a folder or a zip. No name in an archive is ever used as a path."""

import io
import os
import stat
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import LARGEST_FILE, decode
from holy_queens.grader.sites.site import Entry

MB = 2**20
UNLISTED = {".git", ".venv"}  # folders that hold too many files to look through
LITTER_FOLDERS = {*UNLISTED, "__MACOSX", ".ipynb_checkpoints", "__pycache__", ".vscode", ".idea"}
LITTER_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitignore", ".gitkeep"}


class Bounds(NamedTuple):
    files: int
    size: int  # unpacked


DOWNLOAD, SUBMISSION = Bounds(20_000, 4096 * MB), Bounds(2000, 200 * MB)


def is_litter(entry: Entry) -> bool:
    name = entry.parts[-1]
    return bool(LITTER_FOLDERS & {*entry.parts}) or name in LITTER_FILES or name.startswith("._")


def without_given(entries: Iterable[Entry], given: Mapping[str, int]) -> Iterator[Entry]:
    """Leaves out large copies of the course's files, of which `given` has the sizes."""

    def is_copy(entry: Entry, name: str) -> bool:
        path = f"/{entry.path}"
        if entry.size == given[name]:
            return path.endswith((f"/{name}", f"_{name}"))  # a site adds to a name
        return entry.size > LARGEST_FILE and path.endswith(f"/{name}")

    return (e for e in entries if e.size < MB or not any(is_copy(e, name) for name in given))


def within(bounds: Bounds, entries: Iterator[Entry]) -> list[Entry]:
    listed = list(islice(entries, bounds.files + 1))
    if len(listed) > bounds.files:
        raise Unreadable(f"it holds more than the limit of {bounds.files:,} files")
    if sum(entry.size for entry in listed) > bounds.size:
        raise Unreadable(f"it unpacks to more than the limit of {bounds.size // MB:,} MB")
    return listed


def split_path(name: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return tuple(part for part in text.split("/") if part not in ("", "."))


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise Unreadable(f"it is larger than the limit of {LARGEST_FILE // MB} MB")


def file_entry(path: Path, root: Path) -> Entry:
    def read() -> bytes:
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is a link or a special file")
        check_size(status.st_size)
        try:
            return path.read_bytes()
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from error

    status = path.lstat()
    return Entry(split_path(str(path.relative_to(root))), status.st_size, read)


def folder_entries(root: Path) -> Iterator[Entry]:
    for folder, folders, files in os.walk(root):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        folders[:] = sorted(name for name in folders if name not in UNLISTED)
        yield from (file_entry(Path(folder, name), root) for name in sorted(files + links))


def zip_entries(source: Path | bytes) -> Iterator[Entry]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except Exception as error:  # zipfile raises all sorts on damaged input
        raise Unreadable(f"the zip is cut short or damaged ({error})") from error
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800 and not name.isascii():
            # Many programs write UTF-8 names without saying so.
            decoded = decode(name.encode("cp437", "replace"))
            name = decoded.text if decoded.encoding.startswith("utf-8") else name
        if "/" not in name:  # then a backslash is Windows' separator, and else part of a name
            name = name.replace("\\", "/")
        if not name.endswith(("/", "\\")) and (parts := split_path(name)):
            yield Entry(parts, member.file_size, partial(read_member, archive, member))


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    check_size(member.file_size)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Unreadable("it is a link")
    if member.flag_bits & 1:
        raise Unreadable("it is locked with a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by an unusual method, not as a plain zip")
    try:
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)
    except Exception as error:  # zipfile raises all sorts on damaged input
        raise Unreadable(f"it is damaged in the zip ({error})") from error
