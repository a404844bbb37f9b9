"""A course's settings, which stand in its course.toml and limits.toml."""

import datetime
import math
import os
import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode, write_whole
from holy_queens.grader.sandbox.limits import Limits

TEMPLATE = Path(__file__).with_name("templates") / "course.toml"  # the exercise's settings
EXAMPLE = TEMPLATE.with_name("tables.toml")  # comments on those of any other assignment
EXERCISES_OWN = ("name", "title", "reveal", "lateness")  # of the settings at the top of the file
NAME = r"\w[\w .-]{0,80}"  # of an assignment, which becomes that of its folders
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Cost = Annotated[float, msgspec.Meta(gt=0, le=100)]  # a wrong answer never gets full marks


class Marking(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    credit_back: bool = False
    corner: Cost = 12
    slip: Cost = 20
    misconception: Cost = 40
    missed_idea: Cost = 60

    def share_of(self, weight: str) -> float:
        return float(getattr(self, weight)) / 100


class Lateness(msgspec.Struct, forbid_unknown_fields=True):
    due: str = ""
    percent_a_day: Percent = 0
    grace_minutes: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 0
    most_percent: Percent = 100
    attempt: str = "latest"
    extensions: dict[str, str] = {}

    def __post_init__(self) -> None:
        if self.attempt.lower() not in ("latest", "best"):
            raise ValueError(f'`attempt` is "latest" or "best", not "{self.attempt}"')


class Upload(msgspec.Struct, forbid_unknown_fields=True):
    above_maximum: bool = False


class AssignmentTable(msgspec.Struct, forbid_unknown_fields=True):
    title: str = ""
    reveal: bool = False
    credit_back: bool = False
    lateness: Lateness = msgspec.field(default_factory=Lateness)


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    title: str = ""
    reveal: bool = False
    marking: Marking = msgspec.field(default_factory=Marking)
    lateness: Lateness = msgspec.field(default_factory=Lateness)
    upload: Upload = msgspec.field(default_factory=Upload)
    assignments: dict[str, AssignmentTable] = {}

    def of_table(self, name: str) -> "Settings":
        """Gives the settings under [assignments.NAME], with those that hold for all."""
        own = self.assignments.get(name, AssignmentTable())
        return Settings(
            title=own.title,
            reveal=own.reveal,
            marking=msgspec.structs.replace(self.marking, credit_back=own.credit_back),
            lateness=own.lateness,
            upload=self.upload,
        )


def read_toml(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse("\n".join(decode(path.read_bytes()).text.splitlines()) + "\n")
    except TOMLKitError as error:
        raise Refusal(
            f"{path}: {error}. Write each setting as `name = value`, with text in straight "
            "quotes, and numbers with a decimal point and no unit."
        ) from error


def plain(value: Any) -> Any:
    """Gives the value with its keys in small letters, and TOML's own dates as text."""
    if isinstance(value, dict):
        return {
            key.lower(): {k: plain(v) for k, v in inner.items()}
            if key.lower() in ("extensions", "assignments") and isinstance(inner, dict)
            else plain(inner)
            for key, inner in value.items()
        }
    return str(value) if isinstance(value, datetime.date) else value


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return msgspec.convert(plain(read_toml(path).unwrap()), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(
            f"{path}: {str(error).replace('$.', '')}. Correct that setting. Each one belongs to "
            "the nearest [heading] above it."
        ) from error


def read_name(path: Path) -> str:
    """Reads the exercise's name alone, since the other settings may not be up to date yet."""
    settings = plain(read_toml(path).unwrap()) if path.exists() else {}
    name = settings.get("name", "")
    if not isinstance(name, str) or (name and not re.fullmatch(NAME, name)):
        raise Refusal(f"{path}: `name` names folders, so it takes only letters, digits and _ . -")
    return name


def read_limits(path: Path) -> dict[str, Any]:
    values = plain(read_toml(path).unwrap()) if path.exists() else {}
    for name, value in values.items():
        if name not in Limits._fields:
            raise Refusal(
                f"{path}: {name} is no limit. The limits are {', '.join(Limits._fields)}."
            )
        if name == "read":
            values[name] = readable_places(path, value if isinstance(value, list) else [value])
        elif type(value) not in (int, float) or not 0 < value < math.inf:
            raise Refusal(f"{path}: {name} must be a number above 0, not {value!r}.")
    return dict(values)


def readable_places(path: Path, typed: list[object]) -> tuple[str, ...]:
    places = {entry: path.parent / os.path.expanduser(entry) for entry in map(str, typed)}
    for entry, place in places.items():
        if not (entry and place.exists()):
            raise Refusal(f"{path}: `read` names {entry!r}, which is no file or folder.")
    return tuple(map(str, places.values()))


def above(least: dict[str, float], limits: dict[str, Any]) -> dict[str, Any]:
    """Leaves out each limit that is no higher than the least of its kind."""
    return {n: value for n, value in limits.items() if n == "read" or value > least.get(n, 0)}


def write_settings(path: Path, changes: dict[str, Any]) -> None:
    """Changes values in place, and keeps all comments."""
    document = read_toml(path) if path.exists() else tomlkit.document()
    change_table(document, changes)
    write_whole(path, tomlkit.dumps(document))


def is_untouched(path: Path) -> bool:
    """True if the file holds nothing that a person or a command has set."""
    return not path.exists() or path.read_bytes() == EXAMPLE.read_bytes()


def add_template(path: Path) -> None:
    """Adds the settings of a new exercise, with their comments, where the file lacks them."""
    template = tomlkit.parse(TEMPLATE.read_text())
    if is_untouched(path):
        write_whole(path, tomlkit.dumps(template))
        return
    document = read_toml(path)
    present = {key.lower() for key in document}
    document.update({key: template.item(key) for key in template if key not in present})
    change_table(document, {"marking": {"credit_back": True}})
    write_whole(path, tomlkit.dumps(document))


def change_table(table: Any, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        key = name if name in table else next((k for k in table if k.lower() == name.lower()), name)
        if isinstance(value, dict):
            change_table(table.setdefault(key, tomlkit.table()), value)
        elif value is None:
            table.pop(key, None)
        else:
            table[key] = int(value) if isinstance(value, float) and value.is_integer() else value
