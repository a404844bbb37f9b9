"""The files that a student hands in beside the notebooks, which a marker may have to judge."""

from pathlib import Path

from holy_queens.grader.course.master import Master
from holy_queens.grader.files import LARGEST_FILE, Files, decode, digest, is_real_file
from holy_queens.grader.intake.no_site import SECRET, STAMP
from holy_queens.grader.markup.listing import MOST_CODE
from holy_queens.grader.results import Assessment

TEXTS, MOST_TEXTS = (".py", ".md", ".txt", ".sql", ".tex"), 10


def note_other_files(assessment: Assessment, files: Files, master: Master) -> None:
    """Leaves out the assignment's notebooks, and files that are as they were handed out."""
    notebooks = {notebook.file for notebook in master.running_order}
    given = {name: path for name, path in master.public.items() if path.is_file()}
    own = {
        name: content
        for name, content in sorted(files.items())
        if name not in notebooks and (name not in given or given[name].read_bytes() != content)
    }
    assessment.other_digest = digest(repr([(n, digest(c)) for n, c in own.items()]).encode())
    assessment.other_files = dict.fromkeys(own, "")
    for name in [name for name in own if name.lower().endswith(TEXTS)][:MOST_TEXTS]:
        assessment.other_files[name] = decode(own[name]).text[: MOST_CODE + 1]


def digest_of_the_rest(folder: Path, master: Master) -> str:
    """Takes all but the notebooks, whatever the master has, so that no edit of that changes it."""
    found = []
    for name, path in master.rules.files_in(folder).items():
        if name not in (STAMP, SECRET) and path.suffix != ".ipynb" and is_real_file(path):
            size = path.stat().st_size
            found.append((name, digest(path.read_bytes()) if size <= LARGEST_FILE else size))
    return digest(repr(found).encode())
