"""What a confined process may read: Python and its libraries, without the secrets among them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from holy_queens.grader.package import PACKAGE

IN_A_PREFIX = ("bin", "include", "lib", "lib64", "libexec", "share", "ssl", "pyvenv.cfg")
# They may hold Jupyter's tokens, and nbgrader's exchange with all the work that is handed in.
NOT_IN_A_PREFIX = ("share/jupyter", "share/nbgrader")


class Environment(NamedTuple):
    """The kernel's Python, as it describes itself."""

    version: str
    prefixes: list[str]
    search_path: list[str]
    linked: list[str]  # packages, modules and IPython's settings outside the search path
    programs: list[str]  # the folders on its PATH

    @property
    def libraries(self) -> list[Path]:
        """The folders on the search path, without a checkout of ours, whose tests hold answers."""
        folders = [Path(entry).resolve() for entry in self.search_path if os.path.isabs(entry)]
        return [
            folder
            for folder in dict.fromkeys(folders)
            if folder.is_dir() and (folder != PACKAGE.parent or folder.name.endswith("-packages"))
        ]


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


def readable_paths(
    environment: Environment, others: Iterable[str | Path], secrets: Iterable[Path]
) -> set[Path]:
    prefixes = [Path(prefix) for prefix in (*environment.prefixes, "/usr", "/usr/local")]
    hidden = [*secrets, PACKAGE, Path.home()]
    hidden += [folder / PACKAGE.name for folder in environment.libraries]
    hidden += [prefix / part for prefix in prefixes for part in NOT_IN_A_PREFIX]
    hidden = [secret.resolve() for secret in hidden if os.path.exists(secret)]
    roots = [*others, *environment.libraries, *environment.linked]
    roots += [prefix / part for prefix in prefixes for part in IN_A_PREFIX]
    return {part for root in roots for part in readable_parts(Path(root).resolve(), hidden)}
