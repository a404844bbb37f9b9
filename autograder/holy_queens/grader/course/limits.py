"""Reading a course's limits.toml."""

import math
import sys
from pathlib import Path
from typing import Any

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode
from holy_queens.grader.sandbox.limits import Limits

from .folder import Course

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_limits(course: Course) -> Limits:
    path = course.root / "limits.toml"
    values = read_toml(path) if path.exists() else {}
    for name, value in values.items():
        if name not in Limits._fields:
            raise Refusal(
                f"{path}: {name} is no limit. The limits are {', '.join(Limits._fields)}."
            )
        if type(value) not in (int, float) or not 0 < value < math.inf:
            raise Refusal(f"{path}: {name} must be a number above 0, not {value!r}.")
    return Limits(**values)


def read_toml(path: Path) -> dict[str, Any]:
    text = "\n".join(decode(path.read_bytes()).text.splitlines())
    try:
        return {name.lower(): value for name, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path}: {error}. Write each limit as `name = number`.") from error
