"""Telling what a person entered in formgrader from what we wrote into the gradebook."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from holy_queens.grader.grades.decisions import Decision, Mark, Seen

from .course_db import Store

POINTS = re.compile(r" \([+−][\d.]+\)$")  # at the end of an item's line
CELLS = """
SELECT student_id, notebook.name || '/' || cell.name AS key,
    coalesce(max(grade.id), max(comment.id)), max(manual_score), max(extra_credit),
    max(manual_comment)
FROM assignment JOIN submitted_assignment s ON s.assignment_id = assignment.id
JOIN submitted_notebook n ON n.assignment_id = s.id JOIN notebook ON notebook.id = n.notebook_id
JOIN base_cell cell ON cell.notebook_id = notebook.id
LEFT JOIN grade ON grade.notebook_id = n.id AND grade.cell_id = cell.id
LEFT JOIN comment ON comment.notebook_id = n.id AND comment.cell_id = cell.id
WHERE assignment.name = :name {} GROUP BY student_id, key
"""


class Fields(NamedTuple):
    """What formgrader lets a person fill in for one cell."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""


class Cell(msgspec.Struct, omit_defaults=True):
    """One student's cell in the gradebook, as we last left it."""

    row: str = ""  # its id there, which is new if the gradebook or the cell was made anew
    fields: Fields = Fields()
    past: list[Fields] = []
    items: dict[int, str] = {}  # the words of those that stand in its comment
    decision: int = 0  # that gave its score


class Written(msgspec.Struct):
    """What the last run left in the gradebook for one student, and what a marker saw then."""

    cells: dict[str, Cell] = {}  # only those that were ever filled in
    seen: dict[str, Seen] = {}


def read_cells(store: Store, student: str = "") -> dict[str, dict[str, Cell]]:
    """Gives the cells as they stand in the gradebook now, of that student or of all."""
    found: dict[str, dict[str, Cell]] = {}
    query = CELLS.format("AND student_id = :student" if student else "")
    rows = store.db.execute(query, {"name": store.course.name, "student": student})
    for who, key, row, score, extra, comment in rows:
        text = (comment or "").replace("\r", "").strip()
        found.setdefault(who, {})[key] = Cell(row or "", Fields(score, extra or None, text))
    return found


def edits_in(
    student: str, cells: dict[str, Cell], written: Written, is_older_copy: bool = False
) -> Iterator[Decision]:
    """Makes a decision of each value that we did not write, and brings `written` up to date."""
    for key, now in cells.items():
        last = written.cells.get(key, Cell())
        last = last if last.row == now.row else Cell(now.row)
        if now.fields == last.fields:
            continue
        written.cells[key] = holding(last, now.fields)
        # In an older copy, a value that the cell has held before is no news.
        known = [last.fields, *last.past] if is_older_copy else [last.fields]
        score, extra, comment = now.fields
        unedited = decision = Decision(student, (key,), "formgrader", "formgrader", Seen())
        items, own_words = split_comment(comment, last.items)
        is_new_score = all(score != fields.score for fields in known)
        was_held = last.decision and any(score == fields.score for fields in last.past)
        if is_new_score and was_held and extra != last.fields.extra:
            # With extra credit, formgrader also sends the score that it showed when it was opened.
            decision = replace(decision, has_old_score=True)
        elif is_new_score:
            written.cells[key].decision = 0
            is_spent = all(cell.decision != last.decision for cell in written.cells.values())
            mark = None if score is None else Mark(items, score, included=items)
            ends = last.decision if is_spent else 0
            decision = replace(decision, mark=mark, clears=score is None, ends=ends)
        if all(extra != fields.extra for fields in known):
            decision = replace(decision, extra=extra or 0)
        if all(comment != fields.comment for fields in known):
            unlisted = tuple(item for item in last.items if item not in items)
            decision = replace(decision, comment=own_words, unlisted=unlisted)
        if decision != unedited:
            yield decision


def holding(cell: Cell, fields: Fields) -> Cell:
    past = [earlier for earlier in dict.fromkeys([*cell.past, cell.fields]) if earlier != fields]
    return replace(cell, fields=fields, past=past)


def split_comment(text: str, items: dict[int, str]) -> tuple[tuple[int, ...], str]:
    """Gives the items whose lines are still in the comment, and the rest of it."""
    lines = [(line, POINTS.sub("", line.strip())) for line in text.split("\n")]
    kept = tuple(n for n, words in items.items() if any(words in pair for pair in lines))
    # Where an item's line was reworded, its points would go out of date.
    rest = [
        bare if len(kept) < len(items) and bare != line.strip() else line
        for line, bare in lines
        if line not in items.values() and bare not in items.values()
    ]
    return kept, "\n".join(rest).strip()
