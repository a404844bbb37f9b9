"""`review`: serving the marking desk."""

from pathlib import Path
from urllib.parse import urlencode

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course.folder import Course
from holy_queens.grader.desk.server import serve
from holy_queens.grader.desk.state import Desk


def review(
    root: Path, exercise: Assignment, name: str, port: int | None, opens_browser: bool
) -> None:
    """Without a `name`, it opens at the page of the whole course."""
    desk = Desk(root, exercise)
    if name or not desk.course().assignments:
        Course.at(root, exercise, name)  # which refuses an unknown name, or a folder without any
    page = f"assignment?{urlencode({'assignment': name})}" if name else ""
    serve(desk, root, page, port, opens_browser)
