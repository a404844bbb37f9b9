"""Letting one command at a time write to a course."""

import contextlib
from collections.abc import Iterator

import filelock

from holy_queens.grader.errors import Refusal

from .folder import Course
from .sharing import writable_by_group


@contextlib.contextmanager
def locked(course: Course) -> Iterator[None]:
    """Refuses a second command meanwhile. The system frees the lock however the process ends."""
    try:
        lock = lock_on(course, "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise Refusal(
            "Another holy-queens command is at work in this course. Let it finish."
        ) from None
    with lock, writing(course):
        course.state("").mkdir(parents=True, exist_ok=True)
        yield


@contextlib.contextmanager
def writing(course: Course) -> Iterator[None]:
    """The marking desk takes this for a moment, and a command waits for it."""
    with lock_on(course, "writing.lock"), shared_with_group(course):
        yield


def lock_on(course: Course, name: str) -> filelock.BaseFileLock:
    (folder := course.database.parent).mkdir(parents=True, exist_ok=True)
    mode = 0o664 if course.rules.folders.groupshared else 0o644
    return filelock.FileLock(folder / name, mode=mode)


def shared_with_group(course: Course) -> contextlib.AbstractContextManager[None]:
    """With nbgrader's `groupshared`, the other instructors can change what is written."""
    if not course.rules.folders.groupshared:
        return contextlib.nullcontext()
    databases = [course.gradebook, course.database]
    return writable_by_group(databases, [course.database.parent, course.rubric_file.parent])
