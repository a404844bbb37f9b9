"""Canvas: `name[_LATE]_userid_fileid_file`, and the gradebook export."""

import re
from collections import Counter
from collections.abc import Iterator

from holy_queens.grader.directory import fold

from .site import Addressee, Claim, Column, Entry, Export, Row, Sheet, named_like, suffix

NAME = "Canvas"
FEEDBACK = (
    "In Canvas, open the assignment and choose Re-Upload Submissions. A second upload adds a "
    "second comment."
)
ANONYMOUS = (
    "Canvas takes no CSV for an assignment that is graded anonymously, so no upload.csv is "
    "written: enter the scores from grades.csv in SpeedGrader."
)
LATE_POLICY = (
    "Late penalties are already taken off these scores. If the course has one of Canvas's Late "
    "Policies, it deducts again. Then grade with --late-penalty 0, or set each late student's "
    "status to None in Canvas's Grade Detail Tray. Switching the policy off would change every "
    "assignment of the course."
)
PATTERN = (
    r"(?:(?P<early>LATE_)?anon_(?P<code>[A-Za-z0-9]+)"
    r"|(?P<name>.*?%s)(?P<late>_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<serial>[1-9]\d{0,17})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
# A group's name may end in a short number, as in `team_3`, unless the site's ids are as short.
FILE = re.compile(PATTERN % r"(?:_\d\d?(?=(?:_LATE)?_\d{3,}_\d{3,}_))?")
FILE_WITH_SHORT_ID = re.compile(PATTERN % "")
REPEAT = re.compile(r"-(?:\d|[0-9a-f-]{36})(?=\.\w+$)")


def claim(entries: list[Entry]) -> Iterator[Claim]:
    found = list(named_like(FILE, entries))
    if any(len(match["id"] or "anon") < 3 for _, match, _ in found):
        found = list(named_like(FILE_WITH_SHORT_ID, entries))
    students = {(match["id"] or match["code"], match["name"]) for _, match, _ in found}
    if len(dict(students)) < len(students):
        return  # one number with two names is no user id: perhaps a year
    # A name that was handed in before gains -1, -2 and so on. But the zip holds one attempt, so
    # where two files would have the same name without that, the numbers are the student's own.
    names = Counter((m["id"] or m["code"], REPEAT.sub("", file)) for _, m, file in found)
    for entry, match, file in found:
        student, plain = match["id"] or match["code"], REPEAT.sub("", file)
        is_repeat = plain != file and names[student, plain] == 1
        yield Claim(
            entry,
            student,
            plain if is_repeat else file,
            match["name"] or "",
            serial=int(match["serial"] or 0),
            late=bool(match["late"] or match["early"]),
            other_name=file if is_repeat and suffix(entry) not in (".ipynb", ".zip") else "",
        )


def feedback_name(student: Addressee) -> str:
    """Names the feedback as a notebook, since Canvas shows it under the hand-in's name."""
    if not student.serial:
        return ""
    # Canvas takes the first two pieces that are all digits for the student and the file.
    name = re.sub(r"_(?=\d+(?:_|$))", "", student.name)
    if not student.site_id.isdigit():
        pieces = ["LATE", "anon"] if student.late else ["anon"]
    else:
        pieces = [f"x{name}" if name.split("_")[0].isdigit() else name]
        pieces += ["LATE"] if student.late else []
    return "_".join([*pieces, student.site_id, str(student.serial), "feedback.ipynb"])


def read_export(sheet: Sheet) -> Export | None:
    has_names = sheet.has("Student") or sheet.has("LastName", "FirstName", "Section")
    if not (has_names and sheet.has("ID")):
        return None
    rows, maxima, lines = [], -1, sheet.lines()
    for line in lines:
        names = sheet.cells(line, "FirstName", "LastName") or sheet.cells(line, "Student")
        if student := sheet.cell(line, "ID"):
            is_test = line == lines[-1] and fold("".join(names)) in ("studenttest", "teststudent")
            aliases = sheet.cells(line, "SIS User ID", "SIS Login ID", "Integration ID")
            if not is_test:
                rows.append(Row(line, student, aliases, names))
        elif names and not rows:  # Points Possible, in any language
            maxima = line
    columns = [
        Column(i, heading[1], sheet.at(maxima, i) if maxima >= 0 else "")
        for i, heading in sheet.matching(r"(.*?) ?\(\d+\)")
    ]
    return Export(rows, columns)
