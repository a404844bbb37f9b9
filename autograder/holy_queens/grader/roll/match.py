"""Which row of the roster is which student. Where two could be, neither is."""

import re
from collections import Counter
from typing import NamedTuple

from holy_queens.grader.directory import Directory, fold
from holy_queens.grader.intake.receipts import Receipt
from holy_queens.grader.sites.roster import Roster
from holy_queens.grader.sites.site import Row


class Matching(NamedTuple):
    rows: dict[str, Row]  # by student id
    problems: dict[str, str]  # likewise
    missing: list[Row]


def name_parts(row: Row) -> list[str]:
    if len(row.names) == 1:
        return [part.strip() for part in reversed(row.names[0].split(",", 1))]
    return list(row.names)


def full_name(row: Row) -> str:
    return " ".join(name_parts(row))


def row_id(row: Row) -> str:
    return row.site_id or (*row.aliases, full_name(row))[0]


def name_keys(row: Row) -> set[str]:
    """Gives the forms of a row's name. Some sites put a username before it, or a number after."""
    parts = name_parts(row)
    names = {fold("".join(parts)), fold("".join(reversed(parts)))} - {""}
    ids = [fold(alias) for alias in row.aliases]
    return names | {key for name in names for i in ids for key in (i + name, name + i)}


def is_named_alike(receipt: Receipt, row: Row) -> bool:
    """True if the two names share a word, or if one is left out, as in blind marking."""
    if not row.names or not receipt.name or fold(receipt.name) == "participant":
        return True
    theirs, ours = (re.split(r"[\s_,]+", name) for name in (" ".join(row.names), receipt.name))
    return bool({*map(fold, theirs)} & {*map(fold, ours)} - {""})


def match(roster: Roster, receipts: dict[str, Receipt]) -> Matching:
    directory = Directory[Row]()
    for row in roster.rows:
        ids = (row.site_id, *row.aliases)
        directory.add(row, site_id=[row.site_id], id=ids, name=name_keys(row))
        directory.add(row, id_without_name=() if row.names else ids)

    def candidates(student: str, receipt: Receipt) -> list[Row]:
        if receipt.site == roster.site and roster.rows[0].site_id:
            rows = directory.find(site_id=[receipt.site_id or student])
            return [row for row in rows if roster.site != "Moodle" or is_named_alike(receipt, row)]
        return directory.find(
            id=receipt.aliases if receipt.site else [student],
            name=[receipt.name or student],
            id_without_name=receipt.name.split() if receipt.site == "Brightspace" else [],
        )

    options = {student: candidates(student, receipt) for student, receipt in receipts.items()}
    wanted = Counter(row for rows in options.values() for row in rows)
    matching = Matching({}, {}, [row for row in roster.rows if row not in wanted])
    for student, rows in options.items():
        if len(rows) == 1 and wanted[rows[0]] == 1:
            matching.rows[student] = rows[0]
        else:
            why, receipt = describe(rows, roster), receipts[student]
            if not rows and receipt.site == "Moodle" and directory.find(site_id=[student]):
                why = (
                    f"the roster has another name than {receipt.name} for this number, "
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
