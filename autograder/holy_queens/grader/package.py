"""Where this package lies. The sandbox hides all of it, since it holds the answers."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = PACKAGE / "bundled"
# setup.py copies a course's first files into a wheel. A checkout is such a course itself.
FIRST_COURSE = BUNDLED / "course" if (BUNDLED / "course").is_dir() else PACKAGE.parents[1]
