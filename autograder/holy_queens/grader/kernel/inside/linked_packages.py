"""Finding the packages that the kernel imports from outside its search path.

`pip install -e` installs such ones. This runs in the kernel's interpreter.
"""

import contextlib
import json
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from .protocol import PACKAGE_NAME


def linked_packages(wanted: list[str], search_path: list[str]) -> list[str]:
    """Gives where they really are: the wanted modules, the loaded ones, and all editable ones.

    Call it in an empty folder, since Python would take any folder there for a package.
    """
    names = {
        module.split(".")[0] for module in (*wanted, *sys.modules, *editable_names(search_path))
    } - {PACKAGE_NAME}
    places = {place for name in names - sys.stdlib_module_names for place in places_of(name)}
    searched = [Path(entry).resolve() for entry in search_path if entry]
    return sorted(str(place) for place in places if not any(map(place.is_relative_to, searched)))


def editable_names(search_path: list[str]) -> Iterator[str]:
    records = (path for entry in search_path for path in Path(entry).glob("*-info/direct_url.json"))
    for record in records:
        with contextlib.suppress(OSError, ValueError, KeyError):
            if json.loads(record.read_bytes())["dir_info"]["editable"]:
                yield record.parent.name.partition("-")[0]
                yield from record.with_name("top_level.txt").read_text().split()


def places_of(name: str) -> list[Path]:
    """Gives a package's folder or a module's file, with any link followed."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError, AttributeError):  # a library can put anything in sys.modules
        return []
    if spec is None:
        return []
    folders = spec.submodule_search_locations
    if not (spec.origin and spec.has_location):
        return [path.resolve() for path in map(Path, folders or []) if path.is_absolute()]
    file = Path(spec.origin).resolve()
    return [file if folders is None else file.parent]
