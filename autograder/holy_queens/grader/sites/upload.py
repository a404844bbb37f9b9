"""Writing the scores into the roster."""

from holy_queens.grader.results import Result, points

from .roster import Roster
from .site import Row, fold

EXCUSED = {"ex", "excused", "exempt", "exempted", "na"}


def left_alone(roster: Roster, row: Row) -> str:
    """Why the row must not be filled, if it must not."""
    cell = roster.sheet.at(row.line, roster.column.place)
    if fold(cell) in EXCUSED:
        return f"excused on the roster ({cell}), and left so in upload.csv"
    return "locked on the roster, and left so in upload.csv" if row.locked else ""


def filled(roster: Roster, rows: dict[str, Row], results: list[Result], max_score: float) -> bytes:
    comma = roster.decimal_mark == ","
    values = {}
    for result in results:
        row = rows.get(result.student_id)
        if row and result.score is not None and not left_alone(roster, row):
            maximum = roster.maximum(row)
            score = points(
                result.score * maximum / max_score if maximum and max_score else result.score
            )
            values[row.line] = score.replace(".", ",") if comma else score
    return roster.table.with_cells(roster.column.place, values)


def import_warnings(roster: Roster) -> list[str]:
    """What the site may dislike in the file as it was given."""
    table, warnings = roster.table, []
    if roster.sheet.header:
        warnings.append(
            "upload.csv keeps the rows above the roster's headings. Delete them before you "
            "import it."
        )
    is_plain = table.separator == "," and table.decoded.encoding.startswith("utf-8")
    if roster.site == "Moodle" and not is_plain:
        warnings.append(
            "upload.csv is saved like the roster, but Moodle may need UTF-8 with commas."
        )
    if roster.maximum(roster.rows[0]) is None:
        warnings.append(
            f"The roster states no maximum for {roster.heading}, so scores are not scaled."
        )
    return warnings
