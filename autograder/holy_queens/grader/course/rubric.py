"""The items that markers give, in rubrics/NAME.toml."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import filelock
import msgspec
import tomlkit

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole
from holy_queens.grader.results import signed

from .folder import Course
from .settings import read_toml


class Item(msgspec.Struct, frozen=True):
    id: int  # by which an answer has it
    words: str
    points: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


Rubric = dict[str, list[Item]]  # by part


def read_rubric(course: Course) -> Rubric:
    if not (path := course.rubric_file).exists():
        return {}
    try:
        rubric = msgspec.convert(read_toml(path).unwrap(), Rubric, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f"{path}: {error}. Each item needs an id, words and points.") from error
    for part, items in rubric.items():
        if len({item.id for item in items}) < len(items):
            raise Refusal(f"{path}: two items of {part} have one id. Give the newer another.")
    return rubric


@contextmanager
def items_to_change(course: Course, part: str) -> Iterator[Any]:
    """One marker at a time. The file keeps its comments."""
    with filelock.FileLock(course.state("rubric.lock")):
        read_rubric(course)
        path = course.rubric_file
        document = read_toml(path) if path.exists() else tomlkit.document()
        yield document.setdefault(part, tomlkit.aot())
        write_whole(path, tomlkit.dumps(document))


def save_item(
    course: Course, part: str, number: int | None, words: str, points: float, given: set[int]
) -> int:
    """Gives its number. A new item gets none that was ever `given` to an answer."""
    with items_to_change(course, part) as items:
        values = {"words": words, "points": int(points) if points.is_integer() else points}
        if found := [item for item in items if item["id"] == number]:
            found[0].update(values)
            return int(found[0]["id"])
        number = 1 + max([0, *given, *(int(item["id"]) for item in items)])
        items.append({"id": number, **values})
        return number


def start_with(rubric: list[Item], otherwise: float, most: float) -> float:
    """Of an answer that only a person scores. The first item with points sets the direction."""
    return next((0 if item.points > 0 else most for item in rubric if item.points), otherwise)


def score_with(items: list[Item], start: float, most: float) -> float:
    return round(max(0, min(most, start + sum(item.points for item in items))), 6)


def text_with(items: list[Item], comment: str) -> str:
    """As the student and formgrader show it."""
    lines = [
        f"{item.words} ({signed(item.points)})" if item.points else item.words for item in items
    ]
    return "\n".join([*lines, comment]).strip()
