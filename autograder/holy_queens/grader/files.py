"""Reading and writing files, the same way everywhere."""

import contextlib
import hashlib
import json
import os
import threading
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from .errors import Refusal

FORMAT = 4  # of a course. Each state file repeats it, so that an earlier release leaves it alone.
LARGEST_FILE = 100 * 2**20  # that a student may hand in


Files = dict[str, bytes]  # by their paths within a folder


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(raw: bytes) -> Decoded:
    if raw[:1] == b"{":  # a notebook is large and UTF-8, and guessing takes 10 ms for each
        with contextlib.suppress(UnicodeDecodeError):
            return Decoded(raw.decode(), "utf-8")
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(raw)
    except UnicodeDecodeError:  # it says that it is UTF-16, and is cut short or damaged
        return Decoded(raw.decode("utf-16", "replace"), "utf-16")
    if text.startswith("\ufeff") and encoding.startswith("utf-8"):
        return Decoded(text[1:], "utf-8-sig")  # so that writing it back keeps the mark
    return Decoded(text, encoding)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a kill leaves either the old one or the new."""
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    with contextlib.suppress(OSError):
        if path.stat().st_size == len(raw) and path.read_bytes() == raw:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.{threading.get_ident()}.draft")
    try:
        draft.write_bytes(raw)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink(missing_ok=True)


def is_linked(folder: Path) -> bool:
    """True if the folder, or the one above it, is a link. A hand-in is two folders deep."""
    return folder.is_symlink() or folder.parent.is_symlink()


def is_real_file(path: Path) -> bool:
    """False for a link, or a file in a linked folder: a student may have aimed it at the master."""
    return path.is_file() and not (path.is_symlink() or is_linked(path.parent))


def files_in(folder: Path) -> Files:
    """Reads all that is below the folder, and follows no link."""
    paths = [] if is_linked(folder) else filter(is_real_file, sorted(folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def digest_of_notebooks(folder: Path) -> str:
    """Gives one digest of the folder's notebooks, but not of their names, which can change."""
    digests = {digest(path.read_bytes()) for path in folder.glob("*.ipynb") if is_real_file(path)}
    return digest(repr(sorted(digests)).encode()) if digests else ""


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)


def save_state(path: Path, content: object) -> None:
    write_whole(path, json.dumps({"format": FORMAT, "content": msgspec.to_builtins(content)}))


class Damaged(Refusal):
    """A state file is empty or misshapen."""


def load_state(path: Path, shape: Any, default: Any) -> Any:
    if not path.exists():
        return default
    try:
        return msgspec.convert(json.loads(path.read_bytes())["content"], shape)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise Damaged(
            f"{path} is damaged ({error}), and cannot be rebuilt. Restore it from a backup, or "
            "delete it to go on without what it held."
        ) from error


def as_sheet_text(cell: str) -> str:
    """Puts a ' before a cell that starts like a formula, which a spreadsheet would run."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
