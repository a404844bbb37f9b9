"""Writing the scores into the roster."""

import html
import itertools
import re
from collections.abc import Callable

from holy_queens.grader.directory import fold
from holy_queens.grader.files import as_sheet_text
from holy_queens.grader.results import Result, points

from .roster import Roster
from .site import Row

EXCUSED = {"ex", "excused", "exempt", "exempted", "na"}

# The site reads these back, so a changed cell would change what it holds.
READ_BACK = {"feedbackcomments", "feedbacktolearner", "gradingnotes"}
NUMBER = re.compile(r"[-+]?[\d., ]*%?")  # or a dash alone, which stands for nothing


def left_alone(roster: Roster, row: Row) -> str:
    """Says why the row must not be filled, if it must not."""
    cell = roster.sheet.at(row.line, roster.column.place)
    if fold(cell) in EXCUSED:
        return f"excused on the roster ({cell}), and left so in upload.csv"
    return "locked on the roster, and left so in upload.csv" if row.locked else ""


def formulas_as_text(roster: Roster) -> dict[int, dict[int, str]]:
    """Gives new cells, by row and column, for those that a spreadsheet would run. Ids stay."""
    sheet, changes = roster.sheet, dict[int, dict[int, str]]()
    columns = [i for i, heading in enumerate(sheet.headings) if fold(heading) not in READ_BACK]
    ids = {row.line: (row.site_id, *row.aliases) for row in roster.rows}
    for line, column in itertools.product(sheet.lines(), columns):
        cell = sheet.at(line, column)
        is_formula = as_sheet_text(cell) != cell and not NUMBER.fullmatch(cell)
        if is_formula and cell not in ids.get(line, ()):
            changes.setdefault(line, {})[column] = as_sheet_text(cell)
    return changes


def filled(
    roster: Roster,
    rows: dict[str, Row],
    results: list[Result],
    max_score: float,
    above_maximum: bool = False,
    feedback: Callable[[Result], str] | None = None,
) -> bytes:
    """Gives the roster with the scores in it. A score above the column's maximum is flagged."""
    values, index = formulas_as_text(roster), roster.sheet.index
    for result in results:
        row = rows.get(result.student_id)
        if not row or result.score is None or left_alone(roster, row):
            continue
        maximum = roster.maximum(row) or max_score
        score = result.score * maximum / max_score if max_score else result.score
        if round(score, 2) > maximum and not above_maximum:
            result.flags.append(
                f"upload.csv has {points(maximum)}, the column's maximum, and not {points(score)}; "
                "to allow more, set above_maximum = true in course.toml"
            )
            score = maximum
        cells = {roster.column.place: points(score).replace(".", roster.decimal_mark or ".")}
        if feedback and roster.sheet.has("Feedback to Learner"):
            text = html.escape(feedback(result)).replace("\n", "<br>")
            cells[index["feedbacktolearner"]] = f"<pre>{text}</pre>"
            if roster.sheet.has("Feedback Format"):
                cells[index["feedbackformat"]] = "SMART_TEXT"
        values.setdefault(row.line, {}).update(cells)
    return roster.table.with_cells(values)


def import_warnings(roster: Roster) -> list[str]:
    """Names what the site may dislike in the roster as it was given, and so in upload.csv."""
    table, warnings = roster.table, []
    if roster.sheet.header:
        warnings.append(
            "upload.csv keeps the rows above the roster's headings. Delete them before you "
            "import it."
        )
    is_usual = table.separator == "," and table.decoded.encoding.startswith("utf-8")
    if roster.site == "Moodle" and not is_usual:
        warnings.append(
            "upload.csv is saved like the roster, but Moodle may need UTF-8 with commas."
        )
    if roster.site == "Blackboard" and "percentage]" in roster.heading.lower():
        warnings.append(
            "The Blackboard column is shown as a percentage, and upload.csv holds points, which "
            "Blackboard may misread. Set the column's primary display to Score, and download it "
            "again."
        )
    if roster.maximum(roster.rows[0]) is None:
        warnings.append(
            f"The roster states no maximum for {roster.heading}, so scores are not scaled."
        )
    return warnings
