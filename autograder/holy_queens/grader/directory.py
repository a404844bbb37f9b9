"""Finding a student by any id or name, however it is spelled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Who = TypeVar("Who", bound=Hashable)


def id_key(text: str) -> str:
    """Gives the same key for 0042 and what a spreadsheet makes of it: 42.0, 42,00, '0042, #0042."""
    plain = re.sub(r"^(\d+)[.,]00?$", r"\1", text.strip().lstrip("#'"))
    return plain.casefold().lstrip("0") or text


def fold(text: str) -> str:
    """Keeps only the text's letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def group_key(name: str) -> str:
    """Gives a key by which `Team 1` is `team1`, but `1-12` is not `11-2`."""
    return " ".join(filter(None, map(fold, re.split(r"(\d+)", name)))) or name


KEYS: dict[str, Callable[[str], str]] = {"exact": str, "name": fold}  # any other kind is an id


class Directory(Generic[Who]):
    def __init__(self) -> None:
        self.entries = defaultdict[tuple[str, str], list[Who]](list)

    def add(self, who: Who, **texts: Iterable[str | None]) -> None:
        """Files someone under all that they go by. Each keyword is a kind, such as id or name."""
        for kind, own in texts.items():
            for key in keys_of(kind, own):
                self.entries[kind, key].append(who)

    def find(self, **texts: Iterable[str | None]) -> list[Who]:
        """Tries the kinds in order, and gives all who fit the first that fits anyone."""
        for kind, own in texts.items():
            if found := [who for key in keys_of(kind, own) for who in self.entries[kind, key]]:
                return list(dict.fromkeys(found))
        return []


def keys_of(kind: str, texts: Iterable[str | None]) -> list[str]:
    return [key for text in texts if text and (key := KEYS.get(kind, id_key)(text))]
