"""What a confined process may read: Python and its libraries, without the secrets among them."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path


def library_folders() -> list[Path]:
    """Where this Python finds the standard library and installed packages."""
    sites = [*site.getsitepackages(), *site.getsitepackages([sys.base_prefix])]
    sites += [site.getusersitepackages(), sysconfig.get_path("stdlib")]
    sites += [entry for entry in sys.path if Path(entry).name in ("site-packages", "lib-dynload")]
    return list(dict.fromkeys(Path(folder).resolve() for folder in sites))


def readable_parts(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """The largest parts of `path` that hold no secret. A sandbox's rules can only allow."""
    if path in secrets or not os.path.exists(path):
        return
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield path
        return
    for child in path.iterdir():
        # What a link points to is allowed where it stands, or not at all.
        if not child.is_symlink():
            yield from readable_parts(child, inside)


def readable_paths(system: list[str], secrets: list[Path]) -> set[Path]:
    libraries = library_folders()
    hidden = [*secrets, *(folder / "holy_queens" for folder in libraries)]
    hidden = [secret.resolve() for secret in hidden if os.path.exists(secret)]
    roots = [Path(root).resolve() for root in [*system, f"{sys.base_prefix}/lib"]] + libraries
    return {part for root in roots for part in readable_parts(root, hidden)}
