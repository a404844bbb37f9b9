"""The items that markers give, in rubrics/NAME.toml."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
import tomlkit

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import write_whole

from .folder import Course
from .locks import lock_on
from .parts import Part
from .settings import read_toml


class Item(msgspec.Struct, frozen=True):
    id: int  # by which an answer has it
    words: str
    points: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class Rubric(msgspec.Struct, forbid_unknown_fields=True, rename={"items": "item"}):
    """The rubric of one part. It belongs to the cells, and the name is only for the reader."""

    cells: list[str] = []
    name: str = ""
    start: str = ""  # of a mark by hand; "always" is full marks, for an empty task too
    items: list[Item] = []

    def __post_init__(self) -> None:
        self.start = self.start.strip().lower()
        if self.start not in ("", "full", "zero", "always"):
            raise ValueError(f'`start` is "full", "zero" or "always", not "{self.start}"')
        if len({item.id for item in self.items}) < len(self.items):
            raise ValueError(f"two items of {self.name} have one id. Give the newer another")

    @property
    def newest_item(self) -> int:
        return max((item.id for item in self.items), default=0)

    def given(self, ids: tuple[int, ...]) -> list[Item]:
        return [item for item in self.items if item.id in ids]


class RubricFile(msgspec.Struct, forbid_unknown_fields=True):
    question: list[Rubric] = []


def rubric_for(rubrics: list[Rubric], cells: Iterable[str]) -> Rubric:
    own = set(cells)
    return next((rubric for rubric in rubrics if own.intersection(rubric.cells)), Rubric())


def read_rubrics(course: Course) -> list[Rubric]:
    if not (path := course.rubric_file).exists():
        return []
    try:
        return msgspec.convert(read_toml(path).unwrap(), RubricFile, strict=False).question
    except msgspec.ValidationError as error:
        raise Refusal(
            f"{path}: {error}. Each [[question]] has its cells, and each [[question.item]] below "
            "it has an id, words and points."
        ) from error


@contextmanager
def tables_to_change(course: Course) -> Iterator[Any]:
    """Lets one marker at a time change the file's tables. The file keeps its comments."""
    with lock_on(course, "rubric.lock"):
        read_rubrics(course)
        path = course.rubric_file
        document = read_toml(path) if path.exists() else tomlkit.document()
        yield document.setdefault("question", tomlkit.aot())
        write_whole(path, tomlkit.dumps(document))


def table_for(tables: Any, part: Part) -> Any:
    for table in tables:
        if set(part.keys).intersection(table.get("cells", ())):
            return table
    start = {"start": "full"} if part.by_hand else {}
    tables.append({"name": part.name, "cells": list(part.keys), **start})
    return tables[-1]


def save_start(course: Course, part: Part, start: str) -> None:
    with tables_to_change(course) as tables:
        table_for(tables, part)["start"] = start


def save_item(
    course: Course, part: Part, number: int | None, words: str, points: float, given: set[int]
) -> int:
    """Saves an item, and gives its number. A new one gets none that was `given` to an answer."""
    with tables_to_change(course) as tables:
        items = table_for(tables, part).setdefault("item", tomlkit.aot())
        values = {"words": words, "points": int(points) if points.is_integer() else points}
        if found := [item for item in items if item["id"] == number]:
            found[0].update(values)
            return int(found[0]["id"])
        number = 1 + max([0, *given, *(int(item["id"]) for item in items)])
        items.append({"id": number, **values})
        return number


def move_item(course: Course, part: Part, number: int, step: int | None) -> None:
    """Moves an item up or down by that many places. Without a step, it removes the item."""
    with tables_to_change(course) as tables:
        items = table_for(tables, part).get("item", [])
        for place in [i for i, item in enumerate(items) if int(item["id"]) == number]:
            item = items.pop(place)
            if step is not None:
                items.insert(max(0, place + step), item)


def in_renamed_notebook(key: str, old: str, new: str) -> str:
    return new + key.removeprefix(old) if key.startswith(f"{old}/") else key


def rename_cells(course: Course, old: str, new: str) -> None:
    """Makes the rubrics follow a notebook to its new name."""
    if course.rubric_file.exists():
        with tables_to_change(course) as tables:
            for table in tables:
                table["cells"] = [in_renamed_notebook(k, old, new) for k in table.get("cells", ())]


def add_new_cells(course: Course, parts: Iterable[Part]) -> None:
    """A test that joins a question joins its rubric, which then outlives the first tests."""
    rubrics = read_rubrics(course)
    for part in parts:
        new = [key for key in part.keys if not rubric_for(rubrics, [key]).cells]
        if new and rubric_for(rubrics, part.keys).cells:
            with tables_to_change(course) as tables:
                table_for(tables, part)["cells"].extend(new)
