"""From the rows on questions in adjustments/ to decisions. A row is known by what it says."""

from collections.abc import Iterator

from msgspec.structs import replace

from holy_queens.grader.course.parts import Scheme
from holy_queens.grader.directory import Directory

from .adjustment import Entry
from .decisions import Decision, Mark, Row, Seen, in_order


def row_of(question: str, score: float | None, reason: str) -> Row:
    return Row(question, score, " ".join(reason.split()))


def by_row(entries: list[Entry]) -> dict[Row, Entry]:
    return {row_of(entry.question, entry.value, entry.reason): entry for entry in entries}


def changes_in(
    student: str, entries: list[Entry], known: list[Decision], scheme: Scheme
) -> Iterator[Decision]:
    """Gives decisions for the rows that are new, and revisions for those that are gone or moved."""
    rows = by_row(entries)
    own = [d for d in in_order(known) if d.row and d.student == student]
    places = {d.row: d for d in sorted(own, key=lambda d: not d.is_withdrawn)}
    gone = [d for d in own if d.row not in rows and not d.is_withdrawn]
    for row, entry in rows.items():
        old = places.get(row)
        is_edited_back = old and old.is_withdrawn and any({*d.cells} & {*old.cells} for d in gone)
        if old and not is_edited_back:
            if old.is_withdrawn or old.marker != entry.file:
                yield revised(old, marker=entry.file, is_withdrawn=False, is_back=old.is_withdrawn)
            continue
        # A row that is edited keeps its cells, even if its question's name has passed to another.
        edited = [d for d in gone if d.row and d.row.question == row.question]
        kept = [d.cells for d in edited if d.cells[0] in scheme.homes]
        if not (cells := kept[0] if kept else cells_named(row.question, scheme)):
            continue
        said = {"row": row, "marker": entry.file, "reason": entry.reason}
        if same := [d for d in gone if d.typed == row.score and {*d.cells} & {*cells}]:
            gone.remove(old := same[0])
            # To give a new reason, a person has looked again.
            seen = old.seen if old.row and old.row.reason == row.reason else Seen()
            yield revised(old, **said, cells=cells, seen=seen)
        else:
            mark = None if row.score is None else Mark(typed=row.score)
            yield replace(Decision(student, cells, "row", "", Seen(), mark=mark), **said)
    for old in gone:
        yield revised(old, is_withdrawn=True)


def revised(old: Decision, **changes: object) -> Decision:
    return replace(old, id=0, revises=old.place, **changes)


def questions_named(typed: str, scheme: Scheme) -> list[str]:
    directory = Directory[str]()
    for name in scheme.named:
        directory.add(name, exact=[name], id=[name], name=[name])
    return directory.find(exact=[typed], id=[typed], name=[typed])


def cells_named(typed: str, scheme: Scheme) -> tuple[str, ...]:
    """Gives the cells of the question with that name, or none unless just one fits."""
    found = questions_named(typed, scheme)
    return scheme.named[found[0]] if len(found) == 1 else ()


def row_warnings(
    student: str, entries: list[Entry], counting: list[Decision], scheme: Scheme
) -> Iterator[str]:
    """Names each row that is left out, or that counts for another question than it names."""
    decisions = {d.row: d for d in counting if d.row and d.student == student}
    for row, entry in by_row(entries).items():
        if decision := decisions.get(row):
            named = cells_named(row.question, scheme)
            if named and set(named).isdisjoint(decision.cells):
                now = scheme.name_of(decision.cells)
                yield (
                    f"{entry.place} keeps to the question that it first named, which is now "
                    f"{now}. Correct {row.question!r} there, or delete the row."
                )
        elif (found := questions_named(row.question, scheme))[1:]:
            yield f"{entry.place} is left out: {row.question!r} could be any of {', '.join(found)}."
        else:
            names = ", ".join(scheme.named)
            yield f"{entry.place} is left out: {row.question!r} is none of {names}."
