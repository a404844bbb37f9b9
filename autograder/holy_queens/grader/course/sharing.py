"""Letting the other instructors of a Unix group change what a command writes."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def writable_by_group(databases: list[Path], folders: list[Path]) -> Iterator[None]:
    """Covers every file that is made meanwhile, and these, which may be there already."""
    mask = os.umask(0o007)
    try:
        os.umask(mask & ~0o070)
        for folder in folders:
            folder.mkdir(exist_ok=True)
        yield
    finally:
        os.umask(mask)
        for path in [*databases, *folders]:  # SQLite never lets the group write, whatever the mask
            with contextlib.suppress(OSError):  # as when it is another instructor's
                path.chmod(path.stat().st_mode | (0o2070 if path.is_dir() else 0o060))
