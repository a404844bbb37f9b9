"""Reading and writing files, the same way everywhere."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from .errors import Refusal

FORMAT = 1


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(raw: bytes) -> Decoded:
    from ftfy import guess_bytes

    text, encoding = guess_bytes(raw)
    if text.startswith("\ufeff") and encoding.startswith("utf-8"):
        return Decoded(text[1:], "utf-8-sig")  # so that writing it back keeps the mark
    return Decoded(text, encoding)


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a kill leaves either the old one or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.draft")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    draft.replace(path)


def save_state(path: Path, content: object) -> None:
    write_whole(path, json.dumps({"format": FORMAT, "content": content}))


def load_state(path: Path, default: Any) -> Any:
    if not path.exists():
        return default
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise Refusal(f"{path} comes from a newer holy-queens. Upgrade this one.")
        return stored["content"]
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal(f"{path} is damaged ({error}). Restore it from a backup.") from error
