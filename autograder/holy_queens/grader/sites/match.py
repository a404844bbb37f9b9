"""Which row of the roster is which student. Where two could be, neither is."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from .receipts import Receipt
from .roster import Roster
from .site import Row, fold


class Matching(NamedTuple):
    rows: dict[str, Row]  # by student id
    problems: dict[str, str]  # likewise
    missing: list[Row]


def id_key(text: str) -> str:
    """A spreadsheet drops the zeros from 0042, and may write it as 42.0 or 42,00."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text.strip()).casefold().lstrip("0") or text


def name_parts(row: Row) -> list[str]:
    if len(row.names) == 1:
        return [part.strip() for part in reversed(row.names[0].split(",", 1))]
    return list(row.names)


def full_name(row: Row) -> str:
    return " ".join(name_parts(row))


def row_id(row: Row) -> str:
    return row.site_id or (*row.aliases, full_name(row))[0]


def name_keys(row: Row) -> set[str]:
    """Some sites put a username before the name, or a student number after it."""
    parts = name_parts(row)
    names = {fold("".join(parts)), fold("".join(reversed(parts)))} - {""}
    ids = [fold(alias) for alias in row.aliases]
    return names | {key for name in names for i in ids for key in (i + name, name + i)}


def is_named_alike(receipt: Receipt, row: Row) -> bool:
    """Blind marking leaves the names out of the worksheet."""
    if not row.names or not receipt.name or fold(receipt.name) == "participant":
        return True
    theirs, ours = (re.split(r"[\s_,]+", name) for name in (" ".join(row.names), receipt.name))
    return bool({*map(fold, theirs)} & {*map(fold, ours)} - {""})


def match(roster: Roster, receipts: dict[str, Receipt]) -> Matching:
    by_site_id, by_alias, by_name = (defaultdict[str, list[Row]](list) for _ in range(3))
    for row in roster.rows:
        by_site_id[id_key(row.site_id)].append(row)
        for key in {id_key(alias) for alias in (row.site_id, *row.aliases) if alias}:
            by_alias[key].append(row)
        for key in name_keys(row):
            by_name[key].append(row)

    def candidates(student: str, receipt: Receipt) -> list[Row]:
        if receipt.site == roster.site and roster.rows[0].site_id:
            rows = by_site_id[id_key(receipt.site_id or student)]
            return [row for row in rows if roster.site != "Moodle" or is_named_alike(receipt, row)]
        ids = receipt.aliases if receipt.site else [student]
        found = [row for alias in ids for row in by_alias[id_key(alias)]]
        found = found or by_name[fold(receipt.name or student)]
        if not found and receipt.site == "Brightspace":
            found = [
                row
                for word in receipt.name.split()
                for row in by_alias[id_key(word)]
                if not row.names
            ]
        return list(dict.fromkeys(found))

    options = {student: candidates(student, receipt) for student, receipt in receipts.items()}
    wanted = Counter(row for rows in options.values() for row in rows)
    matching = Matching({}, {}, [row for row in roster.rows if row not in wanted])
    for student, rows in options.items():
        if len(rows) == 1 and wanted[rows[0]] == 1:
            matching.rows[student] = rows[0]
        else:
            why = describe(rows, roster)
            if not rows and receipts[student].site == "Moodle" and by_site_id[id_key(student)]:
                why = (
                    f"the roster has another name than {receipts[student].name} for this number, "
                    "as when it is a team's (give the download again, with a worksheet that has a "
                    "Group column)"
                )
            matching.problems[student] = f"{why}, so it is not in upload.csv"
    return matching


def describe(rows: list[Row], roster: Roster) -> str:
    if not rows:
        if any(row.names for row in roster.rows):
            return "matches no row of the roster"
        return "matches no row of the roster (export it with first and last names)"
    if len(rows) > 1:
        return f"matches several rows of the roster ({', '.join(map(row_id, rows[:5]))})"
    return f"matches the same row of the roster ({row_id(rows[0])}) as another submission"
