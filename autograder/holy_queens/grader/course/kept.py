"""The assessments that a course keeps, each under a digest of all that it depends on."""

from dataclasses import replace

import msgspec

from holy_queens.grader.files import save_state
from holy_queens.grader.results import Assessment, Executed

from .folder import Course


class Kept(msgspec.Struct):
    key: str
    assessment: Assessment


def keep(course: Course, name: str, key: str, assessment: Assessment) -> Assessment:
    """Gives it without its executed notebooks, which `executed_of` reads when they are needed."""
    course.state(f"assessed/{name}.json").unlink(missing_ok=True)
    save_state(course.state(f"executed/{name}.json"), assessment.executed)
    light = replace(assessment, executed={}, kept_as=name)
    save_state(course.state(f"assessed/{name}.json"), Kept(key, light))
    return light


def kept(course: Course, name: str, key: str | None = None) -> Assessment | None:
    """Without a key, it is that of the last run, whatever has changed since."""
    found: Kept | None = course.recall(f"assessed/{name}.json", Kept, None)
    is_whole = found and found.assessment.kept_as and course.state(f"executed/{name}.json").exists()
    return found.assessment if found and is_whole and key in (None, found.key) else None


def executed_of(course: Course, assessment: Assessment) -> dict[str, Executed]:
    loss = "Grade again for that student's notebook to show."
    file = f"executed/{assessment.kept_as}.json"
    return dict(course.recall(file, dict[str, Executed], {}, loss))
