"""The folder that holds all that a student's process may write."""

import math
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

# Each file by its path: its content, a file to copy, or a folder to link to.
Contents = dict[str, bytes | Path]
SMALLEST_FILE = 4096  # bytes, that any takes on a disk


class Scratch:
    def __init__(self, root: str, name: str) -> None:
        """`name` is the assignment's, which its working folder has under nbgrader too."""
        self.root = Path(root)
        self.writable = self.root / "own"
        self.work = self.writable / "work" / name
        self.home = self.writable / "home"
        self.temporary = self.writable / "tmp"
        self.shared_memory = self.root / "shm"  # which only the supervisor opens
        self.writable.mkdir(exist_ok=True)
        self.given = 0.0  # bytes that we put there, and that count against no limit

    @classmethod
    def make(cls, name: str, user: str) -> "Scratch":
        """Makes a new, empty one. `user` is whom students' code runs as, if that is not us."""
        # On macOS, the path leads through a link.
        scratch = cls(os.path.realpath(tempfile.mkdtemp(prefix="holy-queens-")), name)
        if user:
            scratch.root.chmod(0o711)  # it stays ours, or they could put a link in place of theirs
            shutil.chown(scratch.writable, user)
        scratch.fill({})
        return scratch

    def empty(self) -> None:
        self.writable.chmod(0o700)  # it stays, since the rules name it
        for folder in (*self.writable.iterdir(), *self.root.glob("shm")):
            try:
                (shutil.rmtree if folder.is_dir() and not folder.is_symlink() else os.unlink)(
                    folder
                )
            except (OSError, RecursionError):  # a tree that is locked, or very deep
                subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
                subprocess.run(["rm", "-rf", folder], check=True)

    def remove(self) -> None:
        self.empty()
        shutil.rmtree(self.root)

    def fill(self, contents: Contents) -> None:
        """Fills it anew, so that no link of an earlier run is followed. Earlier names win."""
        self.empty()
        for folder in (self.work, self.home, self.temporary, self.shared_memory):
            folder.mkdir(parents=True)
        for name, content in contents.items():
            path = self.work / name
            if os.path.lexists(path) or any(p.is_symlink() or p.is_file() for p in path.parents):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            elif content.is_dir():
                path.symlink_to(content.resolve())
            else:
                shutil.copyfile(content, path)
                path.chmod(content.stat().st_mode & 0o777 | 0o600)
        self.given = size_of(self.root)
        if (owner := self.writable.stat().st_uid) != os.geteuid():
            for path in self.root.rglob("*"):
                os.lchown(path, owner, -1)


def size_of(root: Path, most: float = math.inf) -> float:
    """Adds up the files' sizes until they pass `most`. A folder that cannot be read has no end."""
    size, folders = 0, [str(root)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    size += max(SMALLEST_FILE, entry.stat(follow_symlinks=False).st_size)
                    if size > most:
                        return size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:
            return math.inf
    return size
