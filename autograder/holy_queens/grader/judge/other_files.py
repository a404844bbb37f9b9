"""The files that a student hands in beside the notebooks, which a marker may have to judge."""

from holy_queens.grader.course.master import Master
from holy_queens.grader.files import Files, decode, digest
from holy_queens.grader.markup.listing import MOST_CODE
from holy_queens.grader.results import Assessment

TEXTS, MOST_TEXTS = (".py", ".md", ".txt", ".sql", ".tex"), 10


def note_other_files(assessment: Assessment, files: Files, master: Master) -> None:
    """Leaves out those that are as they were handed out."""
    given = {name: path for name, path in master.public.items() if path.is_file()}
    own = {
        name: content
        for name, content in sorted(files.items())
        if name not in given or given[name].read_bytes() != content
    }
    assessment.other_digest = digest(repr([(n, digest(c)) for n, c in own.items()]).encode())
    assessment.other_files = dict.fromkeys(own, "")
    for name in [name for name in own if name.lower().endswith(TEXTS)][:MOST_TEXTS]:
        assessment.other_files[name] = decode(own[name]).text[: MOST_CODE + 1]
