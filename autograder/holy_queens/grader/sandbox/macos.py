"""Confinement on macOS: Seatbelt, through nono. On Linux the same calls give Landlock."""

from collections.abc import Callable
from pathlib import Path

from .readable import readable_paths

SYSTEM = [
    "/usr/lib",
    "/usr/share/zoneinfo",
    "/System/Library",
    "/private/var/db/dyld",
    "/dev/urandom",
]
# Where Homebrew, MacPorts and python.org keep the libraries that Python links to.
SYSTEM += [
    f"{home}/{folder}"
    for home in ("/opt/homebrew", "/usr/local")
    for folder in ("Cellar", "opt", "lib")
]
SYSTEM += ["/opt/local/lib", "/Library/Frameworks/Python.framework"]


def guards(scratch: Path, secrets: list[Path]) -> dict[str, Callable[[], Callable[[], None]]]:
    """By name, what builds each function that a forked process calls to confine itself."""
    return {"nono": lambda: guard(scratch, secrets)}


def guard(scratch: Path, secrets: list[Path]) -> Callable[[], None]:
    import nono_py as nono

    if not nono.is_supported():
        raise OSError("this system has no sandbox")
    rules = nono.CapabilitySet()
    for path in readable_paths(SYSTEM, secrets):
        allow = rules.allow_path if path.is_dir() else rules.allow_file
        allow(str(path), nono.AccessMode.READ)
    rules.allow_file("/dev/null", nono.AccessMode.READ_WRITE)
    rules.allow_path(str(scratch.resolve()), nono.AccessMode.READ_WRITE)
    rules.block_network()
    return lambda: nono.apply(rules)
