"""From each site's zip and export to upload.csv. Everyone here is a sample."""

import csv
import io
import zipfile

import nbformat
import pytest

from holy_queens.grader.errors import Refusal
from holy_queens.grader.intake.receipts import Receipt
from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.roll.match import match
from holy_queens.grader.sites.roster import read_roster
from holy_queens.grader.sites.upload import filled
from support import REFERENCE, answer, grade, grades, scores, write

HALF = answer("a01")  # 35 of 50
RECEIPT = "Name: Ana Núñez-Li (anunez)\nAssignment: HW 1\n"
# In each export, <right> and <wrong> stand for the cells to be filled.
SITES = {
    "Canvas": (
        {
            "núñezliana_4021_88310_hw.py": HALF,
            "núñezliana_LATE_4021_88399_hw-1.py": REFERENCE,
            "osamplebo_4022_88311_hw.py": HALF,
        },
        "Student,ID,SIS User ID,SIS Login ID,Section,Holy Queens (991),Quiz (7),Current Score\n"
        ",,,,,Manual Posting,,\n"
        "    Points Possible,,,,,10.00,5.00,(read only)\n"
        '"Núñez-Li, Ana",4021,0042,anunez,A,<right>,4.50,85.00\n'
        '"O\'Sample, Bo",4022,4021,bo,A,<wrong>,EX,\n'
        '"Missing, Cy",4023,0044,cy,A,,,\n'
        '"Student, Test",4999,,3fa9c1,A,,,\n',
        "utf-8",
    ),
    "Moodle": (
        {
            "Ana Núñez-Li_731_assignsubmission_file/holy_queens.py": REFERENCE,
            "Ana Núñez-Li_731_assignsubmission_file/first try.py": "class HolyQueens(:",
            "Bo O'Sample_732_assignsubmission_file/hw.py": HALF,
        },
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 731,Ana Núñez-Li,a@example.edu,Submitted,<right>,10.00,-\n"
        "Participant 732,Bo O'Sample,b@example.edu,Submitted,<wrong>,10.00,-\n"
        "Participant 733,Cy Missing,c@example.edu,No submission,,10.00,-\n",
        "utf-8-sig",
    ),
    "Blackboard": (
        {
            "HW 1_anunez_attempt_2026-03-01-21-02-38_hw.py": REFERENCE,
            "HW 1_anunez_attempt_2026-03-01-21-02-38.txt": RECEIPT,
            "HW 1_anunez_attempt_2026-02-28-23-00-00_hw.py": HALF,
            "HW 1_o'bo_attempt_2026-03-01-10-00-00_hw.py": HALF,
        },
        '"Last Name"\t"First Name"\t"Username"\t'
        '"HW 1 [Total Pts: 10 Score] |664001"\t"HW 10 |66"\r\n'
        '"Núñez-Li"\t"Ana"\t"anunez"\t"<right>"\t"1"\r\n'
        '"O\'Sample"\t"Bo"\t"o\'bo"\t"<wrong>"\t""\r\n'
        '"Missing"\t"Cy"\t"cy"\t""\t""\r\n',
        "utf-16",
    ),
    "Brightspace": (
        {
            "5120-77031 - Ana Núñez-Li - Mar 1, 2026 1022 PM/hw.py": REFERENCE,
            "5120-77031 - Ana Núñez-Li - Mar 1, 2026 902 PM/hw.py": HALF,
            "5121-77031 - Bo O'Sample - Feb 28, 2026 902 AM/hw.py": HALF,
            "index.html": "",
        },
        "OrgDefinedId,Username,Last Name,First Name,"
        "Holy Queens Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\r\n"
        "#0042,#anunez,Núñez-Li,Ana,<right>,#\r\n"
        "#0043,#bo,O'Sample,Bo,<wrong>,#\r\n"
        "#0044,#cy,Missing,Cy,,#\r\n",
        "utf-8-sig",
    ),
}
# By each site's rule for returned files: of the right answer, and of the wrong one.
RETURNED = {
    "Canvas": ["núñezliana_LATE_4021_88399_feedback.ipynb", "osamplebo_4022_88311_feedback.ipynb"],
    "Moodle": [
        "Ana Núñez-Li_731_assignsubmission_file/feedback.html",
        "Bo O'Sample_732_assignsubmission_file/feedback.html",
    ],
    "Blackboard": ["anunez Ana Núñez-Li.html", "o'bo Bo O'Sample.html"],
    "Brightspace": [
        "5120-77031 - Ana Núñez-Li - Mar 1, 2026 1022 PM/feedback.html",
        "5121-77031 - Bo O'Sample - Feb 28, 2026 902 AM/feedback.html",
    ],
}
OWN_CODE = ["queen_row", "newBoard"]
CANVAS = SITES["Canvas"][1]


def export(text, right="", wrong=""):
    return text.replace("<right>", right).replace("<wrong>", wrong)


@pytest.mark.parametrize("site", SITES)
def test_from_zip_and_export_to_upload(course, tmp_path, site):
    files, text, encoding = SITES[site]
    roster = write(tmp_path / "export.csv", export(text).encode(encoding))
    output = grade(course, write(tmp_path / "download.zip", files), "--roster", roster)
    assert f"{site} download" in output
    assert "nclaimed" not in output
    assert (course.root / "upload.csv").read_bytes() == export(text, "10", "7").encode(encoding)
    by_name = {row["name"]: row["score"] or row["status"] for row in grades(course).values()}
    assert by_name == {"Ana Núñez-Li": "50", "Bo O'Sample": "35", "Cy Missing": "missing"}

    with zipfile.ZipFile(course.root / "feedback.zip") as archive:
        returned = {name: archive.read(name).decode() for name in archive.namelist()}
    assert sorted(returned) == sorted(RETURNED[site])
    for name, own, other in zip(RETURNED[site], OWN_CODE, reversed(OWN_CODE)):
        assert own in returned[name]
        assert other not in returned[name]
    if site == "Canvas":
        for name, content in returned.items():
            user, attachment = [piece for piece in name.split("_") if piece.isdigit()][:2]
            assert any(f"_{user}_{attachment}_" in file for file in files)
            nbformat.validate(nbformat.reads(content, 4))
        assert "data:image/png" in returned[RETURNED[site][1]]


def upload(raw, receipts, column="", score=31):
    roster = read_roster(raw, column, ["Holy Queens"])
    results = [
        Result(student, assessment=Assessment(), scores={"all": score}) for student in receipts
    ]
    matching = match(roster, receipts)
    return filled(roster, matching.rows, results, 50), matching.problems


def resaved(text, separator):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


RESAVES = {
    "semicolons": lambda text: resaved(text, ";").encode(),
    "decimal commas": lambda text: resaved(text, ";").replace(".", ",").encode(),
    "tabs in UTF-16": lambda text: resaved(text, "\t").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "capitals": lambda text: text.upper().encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "spaces": lambda text: text.replace("ID,", "ID , ").replace(",4022,", ", 4022 ,").encode(),
    "ids as decimals": lambda text: text.replace(",4022,", ",4022.0,").encode(),
    "exponents": lambda text: text.replace("10.00", "1.00E+01").encode(),
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n").encode(),
    "title rows": lambda text: f"sep=,\nGrades, spring\n\n{text}".encode(),
}


@pytest.mark.parametrize("how", RESAVES)
def test_an_export_saved_again_gives_the_same_grades(how):
    save = RESAVES[how]
    assert upload(save(export(CANVAS)), {"4022": Receipt("Canvas")}) == (
        save(export(CANVAS, "", "6.2")),
        {},
    )


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"PK\x03\x04", "Save it as CSV"),
        (b"Kennung,Bewertung\nTeilnehmer 1,", "English"),
        (b"", "headings"),
        (b"Name,SID,Total Score\n", "Gradescope"),
        (export(CANVAS).replace('"', "").encode(), "more cells"),
        (export(CANVAS).replace("10.00", "ten").encode(), "no number"),
        (export(CANVAS).replace("Quiz", "Holy queens").encode(), "Several columns"),
    ],
)
def test_an_export_that_cannot_be_used_names_the_cause(raw, cause):
    with pytest.raises(Refusal, match=cause):
        read_roster(raw, "", ["Holy Queens"])


def test_an_unknown_column_lists_the_candidates_before_grading(course, tmp_path):
    roster = write(tmp_path / "export.csv", export(CANVAS).replace("Holy Queens", "HW 1"))
    download = write(tmp_path / "d.zip", SITES["Canvas"][0])
    assert "HW 1 (991)\n  Quiz (7)" in grade(course, download, "--roster", roster, exit_code=1)
    assert not (course.root / "submitted").exists()
    grade(course, download, "--roster", roster, "--column", "hw 1")
    grade(course, write(tmp_path / "more.zip", {"missingcy_4023_90000_hw.py": HALF}))
    assert "4023,0044,cy,A,7," in (course.root / "upload.csv").read_text()


def test_excused_and_unreadable_students_stay_as_they_were(course, tmp_path):
    text = export(CANVAS, "EX", "3.00")
    download = write(tmp_path / "d.zip", {"a_4021_1_hw.py": REFERENCE, "b_4022_2_hw.pdf": "%PDF"})
    grade(course, download, "--roster", write(tmp_path / "export.csv", text))
    assert (course.root / "upload.csv").read_text() == text
    assert scores(course) == {"4021": "50", "4022": "unreadable", "4023": "missing"}


def test_it_never_guesses_between_two_students():
    raw = export(SITES["Brightspace"][1]).replace("Missing,Cy", "O'Sample,Bo").encode()
    names = {"1": "Bo O'Sample", "2": "Ana Núñez-Li", "3": "Ana Nunez Li", "4": "Di Unknown"}
    result, problems = upload(
        raw, {student: Receipt("Brightspace", name) for student, name in names.items()}
    )
    assert result == raw
    assert [text.split(" of ")[0] for text in problems.values()] == [
        "matches several rows",
        "matches the same row",
        "matches the same row",
        "matches no row",
    ]


@pytest.mark.parametrize(
    ("student", "receipt"),
    [("BO", Receipt()), ("bo_osample", Receipt()), ("9", Receipt("Moodle", "Bo O'Sample"))],
)
def test_other_downloads_match_by_any_id_or_by_name(student, receipt):
    assert (
        upload(export(CANVAS).encode(), {student: receipt})[0] == export(CANVAS, "", "6.2").encode()
    )


@pytest.mark.parametrize(
    ("site", "student", "old", "new"),
    [
        ("Brightspace", "5121", "MaxPoints:10", "max points: 10"),
        ("Moodle", "732", "<wrong>,10.00", "<wrong>,"),
        ("Moodle", "732", "Participant 732", "732.0"),
    ],
)
def test_a_retyped_export_is_matched_and_scaled(site, student, old, new):
    text = SITES[site][1].replace(old, new)
    result, _ = upload(export(text).encode(), {student: Receipt(site, "Bo O'Sample")})
    assert result == export(text, "", "6.2").encode()


def test_moodles_course_export_is_matched_by_name_and_not_scaled():
    text = "First name,Last name,ID number,Email address,Assignment: Holy Queens (Real)\n"
    text += "Bo,Sample,1,b@example.edu,{}\n"
    assert (
        upload(text.format("-").encode(), {"7": Receipt("Moodle", "Bo Sample")})[0]
        == text.format(31).encode()
    )


@pytest.mark.parametrize("maximum", ["1,000", "1,000.00", "1 000"])
def test_a_maximum_of_a_thousand(maximum):
    text = CANVAS.replace("10.00", f'"{maximum}"')
    assert (
        upload(export(text).encode(), {"4022": Receipt("Canvas")})[0]
        == export(text, "", "620").encode()
    )


def test_a_roster_of_twenty_thousand_rows():
    rows = "".join(f"Sample {i},{i},A,\n" for i in range(1, 20_001))
    assert len(read_roster(f"Student,ID,Section,HW (1)\n{rows}".encode(), "HW", []).rows) == 20_000


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,Section,HW (9)\n<typed>,1,<typed>,-\n",
        "Identifier,Full name,Group,Online text,Grade,Feedback comments\n"
        "Participant 1,<typed>,<typed>,<typed>,,- see line 2\n",
        "First name,Surname,Department,Email address,HW (Real)\nA,<typed>,<typed>,-a@x.org,-1.5\n",
        "LAST NAME;First Name;Username;HW [Total Pts: 10] |6\n<typed>;-;-a;\n",
        "Username,Last Name,First Name,HW Points Grade,End-of-Line Indicator\n#1,<typed>,A,,#\n",
    ],
)
@pytest.mark.parametrize("typed", ["=HYPERLINK(A1)", "+1+1", "-1+1", "@SUM(A1)"])
def test_what_a_student_typed_stays_text_and_the_rest_is_unchanged(export, typed):
    roster = read_roster(export.replace("<typed>", typed).encode(), "", ["HW"])
    assert filled(roster, {}, [], 10).decode() == export.replace("<typed>", f"'{typed}")
