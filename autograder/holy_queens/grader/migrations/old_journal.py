"""Reading the files in which releases up to 1.3 kept people's marks."""

from collections import defaultdict
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.files import load_state
from holy_queens.grader.notebook.document import read_cells
from holy_queens.grader.results import counted

GRADEBOOK = "formgrader"
Retired = dict[str, dict[str, Any]]  # marks whose cell had left the master, by cell and column


class OldRun(msgspec.Struct):
    score: str = ""
    answer: str = ""  # its digest
    marks: dict[str, tuple[Any, str]] = {}  # by a phrase, each with the answer that it was given to
    fell_from: str = ""


class Line(msgspec.Struct):
    """One line of the journal, decisions.jsonl."""

    time: float
    student: str
    part: str
    source: str  # the gradebook, or a file in adjustments/
    score: float | None = None
    text: str = ""
    cells: str = ""  # the score and the extra credit of each test, as entered in formgrader
    is_withdrawn: bool = False
    rival: float = 0  # the time of a decision that may have come before or after this one
    marker: str = ""  # only the desk's lines have one, and what follows
    answer: str = ""
    sameness: str = ""
    flags: tuple[str, ...] = ()
    items: tuple[int, ...] = ()
    comment: str = ""
    start: float = 0
    is_typed: bool = False
    is_pending: bool = False  # the gradebook may not have it yet


class Journal(NamedTuple):
    lines: defaultdict[str, list[Line]]  # by student, the earliest first
    has_gaps: bool


def read_journal(course: Course, scheme: Scheme) -> Journal:
    """Reads decisions.jsonl. A line that was written again for a changed item counts once."""
    path, done = course.state("decisions.jsonl"), course.recall("carried_out.json", int, 0)
    texts = list(filter(None, path.read_bytes().split(b"\n"))) if path.exists() else []
    lines, left_out, has_gaps = dict[object, Line](), 0, False
    for i, text in enumerate(texts):
        try:
            line = replace(msgspec.json.decode(text, type=Line), is_pending=i >= done)
        except (msgspec.MsgspecError, UnicodeError):
            left_out, has_gaps = left_out + 1, True
            continue
        if line.part in scheme.named:
            lines[(line.student, line.part, line.time) if line.marker else i] = line
        else:
            left_out += 1
    if left_out:
        course.warnings.append(
            f"The upgrade leaves out {counted(left_out, 'line')} of {path.name}, damaged or about "
            f"a question that is gone. The file is kept in {course.state('upgraded')}."
        )
    by_student = defaultdict[str, list[Line]](list)
    for line in sorted(lines.values(), key=lambda line: line.time):
        by_student[line.student].append(line)
    return Journal(by_student, has_gaps)


def read_retired(course: Course) -> dict[str, Retired]:
    """Reads retired.json. Before 1.2 it named no notebooks, so those are found in the handout."""
    copies = course.students_copy.parent.glob("*.ipynb")
    # A notebook that left the source stayed in the release folder. It is the likeliest.
    ordered = sorted(copies, key=lambda copy: copy.stem not in course.notebooks)
    homes = {cell.grade_id: copy.stem for copy in ordered for cell in read_cells(copy)}
    retired: dict[str, Retired] = {}
    for student, cells in load_state(course.state("retired.json"), dict[str, Retired], {}).items():
        retired[student] = {}
        for cell, values in cells.items():
            key = cell if "/" in cell else f"{homes.get(cell, course.notebooks[0])}/{cell}"
            retired[student][key] = values
    return retired
