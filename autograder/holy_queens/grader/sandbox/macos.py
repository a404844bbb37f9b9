"""The rules on macOS: Seatbelt, through nono. On Linux the same calls give Landlock."""

from collections.abc import Iterable
from pathlib import Path

SYSTEM = ["/bin", "/System/Library", "/private/var/db/dyld", "/dev/urandom"]
# Where Homebrew, MacPorts and python.org keep the libraries that Python links to.
SYSTEM += [
    f"{home}/{folder}"
    for home in ("/opt/homebrew", "/usr/local")
    for folder in ("Cellar", "opt", "lib")
]
SYSTEM += ["/opt/local/lib", "/Library/Frameworks/Python.framework"]


def nono_rules(readable: Iterable[Path], writable: Iterable[Path]) -> dict[str, object]:
    import nono_py

    if not nono_py.is_supported():
        raise OSError("this system has no sandbox")
    return {
        "library": str(Path(nono_py.__file__).parents[1]),
        "readable": list(map(str, readable)),
        "writable": ["/dev/null", *map(str, writable)],
    }
