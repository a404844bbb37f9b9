"""What a marker can do to a rubric: add, change, move or remove an item, and choose the start."""

from typing import Literal

import msgspec

from holy_queens.grader.course.parts import Part
from holy_queens.grader.course.rubric import Item, move_item, save_item, save_start
from holy_queens.grader.errors import Refusal
from holy_queens.grader.numbers import read_number
from holy_queens.grader.results import counted, signed
from holy_queens.grader.store.course_db import open_store

from .queue import Queue

STEPS = {"up": -1, "down": 1, "remove": None}


class RubricChange(msgspec.Struct):
    action: Literal["save", "up", "down", "remove", "start"] = "save"
    item: Item | None = None  # as the page showed it, unless it is new
    words: str = ""
    points: str = ""  # as typed
    start: Literal["full", "zero", "always"] = "full"
    is_confirmed: bool = False


class NeedsConfirming(Refusal):
    """The change moves scores and cannot be undone, so the marker is asked first."""


def change_rubric(queue: Queue, change: RubricChange) -> int | None:
    """Gives the id of an item that it has saved."""
    course, part, shown = queue.current.course, queue.part, change.item
    if not part:
        raise Refusal("The whole submission has no rubric.")
    if shown and shown not in queue.rubric.items:
        now = [
            f"“{item.words}” ({signed(item.points)})" for item in queue.rubric.given((shown.id,))
        ]
        news = f"changed this item to {now[0]}" if now else "removed this item"
        raise Refusal(f"Meanwhile, someone has {news}. Look again, and then try again.")
    if change.action == "start":
        save_start(course, part, change.start)
    elif change.action == "save":
        return save(queue, part, change)
    elif shown:
        if change.action == "remove" and not change.is_confirmed:
            ask_before_removing(queue, shown)
        move_item(course, part, shown.id, STEPS[change.action])
    return None


def save(queue: Queue, part: Part, change: RubricChange) -> int:
    points = read_number(change.points or "0", "." if "." in change.points else ",")
    if abs(points) > part.points:
        raise Refusal("An item cannot give or take more than the question's points.")
    if not (words := " ".join(change.words.split())):
        raise Refusal("An item needs words, which the student sees.")
    given = {item for items in items_ever_given(queue).values() for item in items}
    number = change.item.id if change.item else None
    return save_item(queue.current.course, part, number, words, points, given)


def items_ever_given(queue: Queue) -> dict[str, set[int]]:
    """Gives the ids by student."""
    given: dict[str, set[int]] = {}
    with open_store(queue.current.course) as store:
        for decision in filter(queue.is_about, store.decisions()):
            given.setdefault(decision.student, set()).update(decision.items)
    return given


def ask_before_removing(queue: Queue, item: Item) -> None:
    current, count = queue.current, 0
    students = {student for student, ids in items_ever_given(queue).items() if item.id in ids}
    for student, decisions in current.decisions_on(students & current.results.keys()).items():
        layers = current.scorer.marks_of(student, decisions).layers_on(queue.cells)
        count += any(item.id in decision.items for decision, _ in layers)
    if count:
        answers = counted(count, "answer")
        raise NeedsConfirming(
            f"Remove “{item.words}”? That takes it off {answers}, with its {signed(item.points)}."
        )
