"""Putting an attempt into submitted/ in such a way that a stop half way loses nothing.

Its files are first written to a folder of their own, and its receipt last of all. From then on
the attempt counts as filed, and this run or the next one moves it into place.
"""

import shutil
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.files import Files, files_in, load_state, save_state, write_files

from .no_site import SECRET
from .receipts import Receipt, save_receipt


def put_in_place(course: Course, student: str, receipt: Receipt, files: Files) -> None:
    write_files(course.state(f"incoming/{student}/files"), files)
    save_state(course.state(f"incoming/{student}/receipt.json"), receipt)
    finish_filing(course)


def finish_filing(course: Course) -> None:
    for incoming in course.state("incoming").glob("*"):
        if receipt := load_state(incoming / "receipt.json", Receipt, None):
            folder, files = course.submitted(incoming.name).parent, files_in(incoming / "files")
            remove_links_on_the_way(course, [folder / n for n in (*files, SECRET)])
            folder.mkdir(parents=True, exist_ok=True)
            for name in files_in(folder).keys() - {*files, SECRET}:
                (folder / name).unlink()
            write_files(folder, files)
            save_receipt(course, incoming.name, receipt)
            (incoming / "receipt.json").unlink()
        shutil.rmtree(incoming)


def remove_links_on_the_way(course: Course, paths: list[Path]) -> None:
    """Removes each link on the way to these paths. What it leads to is not ours to overwrite."""
    for path in paths:
        for step in reversed([path, *path.parents]):
            if course.folder("submitted") in step.parents and step.is_symlink():
                course.warnings.append(
                    f"New work has replaced the link {step}. All that was in {step.resolve()} is "
                    "still there."
                )
                step.unlink()
