"""From the rows on questions in adjustments/ to decisions. A row is known by what it says."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.grades.adjustment import Adjustment, Entry
from holy_queens.grader.grades.decisions import Decision, Mark, Seen, in_order
from holy_queens.grader.sites.directory import Directory
from holy_queens.grader.store.database import Store


class CopiedRows(msgspec.Struct):
    """Rows that only repeat decisions on a student which are stored in full, and so say nothing."""

    rows: list[str]


def rows_on_questions(store: Store, adjustments: dict[str, Adjustment]) -> dict[str, list[Entry]]:
    copied = {(s, row) for s, own in store.get_all(CopiedRows).items() for row in own.rows}
    return {
        student: [entry for entry in own.on_questions if (student, text_of(entry)) not in copied]
        for student, own in adjustments.items()
    }


def text_of(entry: Entry) -> str:
    return row_text(entry.question, entry.value, entry.reason)


def row_text(question: str, score: float | None, reason: str) -> str:
    return repr((question, None if score is None else float(score), " ".join(reason.split())))


def changes_in(
    student: str, entries: list[Entry], known: list[Decision], scheme: Scheme, warnings: list[str]
) -> Iterator[Decision]:
    """Decisions for the rows that are new, and revisions for those that are gone or reworded."""
    rows = {text_of(entry): entry for entry in entries}
    own = [d for d in in_order(known) if d.row and d.student == student]
    places = {d.row: d for d in sorted(own, key=lambda d: not d.is_withdrawn)}
    gone = [d for text, d in places.items() if text not in rows and not d.is_withdrawn]
    for text, entry in rows.items():
        old = places.get(text)
        is_edited_back = old and old.is_withdrawn and any({*d.cells} & {*old.cells} for d in gone)
        if old and not is_edited_back:
            if old.is_withdrawn or old.marker != entry.file:
                yield revised(old, marker=entry.file, is_withdrawn=False, is_back=old.is_withdrawn)
        elif cells := cells_named(entry, scheme, warnings):
            said = {"row": text, "marker": entry.file, "reason": entry.reason}
            if same := [d for d in gone if d.typed == entry.value and {*d.cells} & {*cells}]:
                gone.remove(old := same[0])
                # To give a new reason, a person has looked again.
                seen = old.seen if old.reason == entry.reason else Seen()
                yield revised(old, **said, cells=cells, seen=seen)
            else:
                mark = None if entry.value is None else Mark(typed=entry.value)
                yield replace(Decision(student, cells, "row", "", Seen(), mark=mark), **said)
    for old in gone:
        yield revised(old, is_withdrawn=True)


def revised(old: Decision, **changes: object) -> Decision:
    return replace(old, id=0, revises=old.place, **changes)


def cells_named(entry: Entry, scheme: Scheme, warnings: list[str]) -> tuple[str, ...]:
    """Empty, with a warning, unless the row's question fits just one."""
    directory, typed = Directory[str](), [entry.question]
    for name in scheme.named:
        directory.add(name, exact=[name], id=[name], name=[name])
    if len(found := directory.find(exact=typed, id=typed, name=typed)) == 1:
        return scheme.named[found[0]]
    fits = (
        f"could be any of {', '.join(found)}" if found else f"is none of {', '.join(scheme.named)}"
    )
    warnings.append(f"{entry.place} is left out: {entry.question!r} {fits}.")
    return ()
