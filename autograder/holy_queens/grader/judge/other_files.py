"""The files that a student hands in beside the notebooks, which a marker may have to judge."""

import filecmp
from pathlib import Path

from holy_queens.grader.course.master import Master
from holy_queens.grader.files import LARGEST_FILE, decode, digest, is_real_file
from holy_queens.grader.intake.no_site import SECRET, STAMP
from holy_queens.grader.markup.listing import MOST_CODE
from holy_queens.grader.results import Assessment

TEXTS, MOST_TEXTS = (".py", ".md", ".txt", ".sql", ".tex"), 10


def handed_in(folder: Path, master: Master) -> dict[str, Path]:
    """Lists a hand-in's files, without nbgrader's paperwork."""
    paths = master.rules.files_in(folder)
    return {n: path for n, path in paths.items() if n not in (STAMP, SECRET) and is_real_file(path)}


def is_text(name: str) -> bool:
    return name.lower().endswith(TEXTS)


def note_other_files(assessment: Assessment, folder: Path, master: Master) -> None:
    """Notes all but the assignment's notebooks, and files that are as they were handed out."""
    paths = handed_in(folder, master)
    given = {name: path for name, path in master.public.items() if path.is_file()}
    notebooks = {notebook.file for notebook in master.running_order}
    digests = {name: digest_of(path) for name, path in paths.items() if name not in notebooks}
    own = {
        name: paths[name]
        for name in digests
        if not (name in given and filecmp.cmp(given[name], paths[name], shallow=False))
    }
    assessment.other_digest = digest(repr([(name, digests[name]) for name in own]).encode())
    # This one does not depend on the master, so no edit of that makes a mark wait again.
    rest = [item for item in digests.items() if not item[0].endswith(".ipynb")]
    assessment.all_but_notebooks = digest(repr(rest).encode())
    assessment.other_files = dict.fromkeys(own, "")
    texts = [name for name in own if is_text(name) and own[name].stat().st_size <= LARGEST_FILE]
    for name in texts[:MOST_TEXTS]:
        assessment.other_files[name] = decode(own[name].read_bytes()).text[: MOST_CODE + 1]
        is_replaced = name in master.files and name not in master.rules.students_own
        if is_replaced and name.endswith(".py"):
            assessment.notes.append(f"the course's {name} ran in place of the one handed in")


def digest_of(path: Path) -> str:
    size = path.stat().st_size
    return digest(path.read_bytes()) if size <= LARGEST_FILE else str(size)
