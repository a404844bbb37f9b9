"""`review`: serving the marking desk."""

from pathlib import Path
from urllib.parse import urlencode

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course.folder import Course
from holy_queens.grader.desk.handlers import Desk
from holy_queens.grader.desk.server import serve


def desk_for(root: Path, exercise: Assignment) -> Desk:
    names = Course.of_exercise(root, exercise).assignments
    return Desk(lambda name: Course.at(root, exercise, name), names)


def review(
    root: Path, exercise: Assignment, name: str, port: int | None, opens_browser: bool
) -> None:
    """Without a `name`, it opens at the page of the whole course."""
    desk = desk_for(root, exercise)
    if name or not desk.names:
        Course.at(root, exercise, name)  # which refuses an unknown name, or a folder without any
    page = f"assignment?{urlencode({'assignment': name})}" if name else ""
    serve(desk, root, page, port, opens_browser)
