"""Reading a course's limits.toml."""

import math

from holy_queens.grader.errors import Refusal
from holy_queens.grader.sandbox.limits import Limits

from .folder import Course
from .settings import plain, read_toml


def read_limits(course: Course) -> Limits:
    path = course.root / "limits.toml"
    values = plain(read_toml(path).unwrap()) if path.exists() else {}
    for name, value in values.items():
        if name not in Limits._fields:
            raise Refusal(
                f"{path}: {name} is no limit. The limits are {', '.join(Limits._fields)}."
            )
        if type(value) not in (int, float) or not 0 < value < math.inf:
            raise Refusal(f"{path}: {name} must be a number above 0, not {value!r}.")
    return Limits(**values)
