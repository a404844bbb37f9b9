"""Opening a course that the first release made, which has no course.toml."""

from holy_queens.grader.files import load_state
from holy_queens.grader.times import spell_stored

from .folder import Course
from .settings import write_settings

UPGRADED = (
    "The course's settings now stand in course.toml. Its scores are as before: to charge each "
    "mistake only once, set credit_back = true there."
)


def upgrade(course: Course) -> list[str]:
    """What to tell the instructor, if anything had to be done."""
    if course.settings_file.exists():
        return []
    old = load_state(course.state("lateness.json"), {})
    region = old.get("region", "")
    lateness = {
        "due": spell_stored(old.get("due", ""), region),
        "percent_a_day": old.get("percent", 0),
    }
    if extensions := old.get("extensions"):
        lateness["extensions"] = {
            who: spell_stored(time, region) for who, time in extensions.items()
        }
    settings = {"name": course.name, "title": course.title, "marking": {"credit_back": False}}
    write_settings(course.settings_file, {**settings, "lateness": lateness})
    course.state("lateness.json").unlink(missing_ok=True)
    return [UPGRADED]
