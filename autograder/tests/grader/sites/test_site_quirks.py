"""The sites as they are. Everyone here is a sample."""

import csv
import zipfile

from holy_queens.grader.sites import canvas
from holy_queens.grader.sites.roster import read_roster
from holy_queens.grader.sites.site import Addressee
from support import REFERENCE, STUB, grade, grades, regrade, scores, write

DUE = ["--due", "2026-03-01 23:59 UTC", "--late-penalty", "10"]
CANVAS = 'Student,ID,Section,HW5 Holy Queens (777)\n"One, Sample",4021,A,\n"Two, Sample",4022,A,\n'


def run(course, tmp_path, files, roster, *options):
    download, roster = write(tmp_path / "d.zip", files), write(tmp_path / "r.csv", roster)
    return grade(course, download, "--roster", roster, *options)


def worksheet(*rows, more="Group"):
    heading = f"Identifier,Full name,Status,Last modified (submission),{more},Grade,Maximum grade"
    return "\n".join([heading, *(f"Participant {row},,50" for row in rows)]) + "\n"


TEAMS = {
    "Red_12_assignsubmission_file/x.py": STUB,
    "Blue_13_assignsubmission_file/x.py": REFERENCE,
    "Default group_assignsubmission_file/x.py": REFERENCE,
}
MEMBERS = ["12,A One,,,Blue", "13,B Two,,,Red", "14,C Three,,,Blue", "15,D Four,,,Default group"]


def test_each_member_of_a_moodle_team_gets_its_score(course, tmp_path):
    run(course, tmp_path, TEAMS, worksheet(*MEMBERS))
    assert scores(course) == {"12": "50", "13": "0", "14": "50", "15": "50"}
    assert len(zipfile.ZipFile(course.root / "feedback.zip").namelist()) == 2


def test_a_team_that_was_filed_without_a_roster_is_not_taken_for_a_student(course, tmp_path):
    grade(course, write(tmp_path / "d.zip", TEAMS))
    roster = write(tmp_path / "r.csv", worksheet(*MEMBERS))
    assert "when it is a team's" in regrade(course, "--roster", roster)
    assert (course.root / "upload.csv").read_text() == roster.read_text()


def test_moodles_extensions_overrides_and_drafts(course, tmp_path):
    late, until = '"Wednesday, 4 March 2026, 9:02 PM"', "Thursday, 5 March 2026, 11:59 PM"
    rows = [
        f'1,A One,"Submitted - Extension granted until: {until}",{late},',
        f'2,B Two,Submitted,{late},"{until}"',
        f"3,C Three,Draft (not submitted),{late},",
    ]
    names = ["A One_1", "B Two_2", "C Three_3"]
    files = {f"{name}_assignsubmission_file/x.py": REFERENCE for name in names}
    assert "3: on Moodle this is a draft" in run(
        course, tmp_path, files, worksheet(*rows, more="Due date"), *DUE
    )
    assert scores(course) == {"1": "50", "2": "50", "3": "35"}
    assert "Moodle skips a row" in regrade(course)


def test_a_moodle_scale_is_refused(course, tmp_path):
    roster = write(tmp_path / "r.csv", "Identifier,Grade,Scale\nParticipant 1,,Pass\n")
    assert "on a scale" in grade(
        course, write(tmp_path / "a.py", STUB), "--roster", roster, exit_code=1
    )


def test_a_canvas_group_points_to_adjustments(course, tmp_path):
    assert "adjustments/" in run(course, tmp_path, {"red_4021_88310_x.py": REFERENCE}, CANVAS)
    assert read_roster(CANVAS.encode(), "", ["Holy Queens"]).heading == "HW5 Holy Queens (777)"


def test_a_number_in_a_canvas_groups_name_is_not_read_as_a_student():
    name = canvas.feedback_name(Addressee("4021", "team_3", 88310))
    assert [piece for piece in name.split("_") if piece.isdigit()] == ["4021", "88310"]


def test_anonymous_grading_on_canvas_gets_one_sentence(course, tmp_path):
    output = run(
        course, tmp_path, {"anon_aB3x9_88310_x.py": REFERENCE}, CANVAS.replace("A,\n", "A,N/A\n")
    )
    assert output.count("Canvas takes no CSV") == 1
    assert scores(course) == {"aB3x9": "50"}
    assert not (course.root / "upload.csv").exists()


def test_blackboard_in_dutch_with_tabs_percentages_and_a_feedback_column(course, tmp_path):
    roster = "Username\tHW [Total Pts: 10 Percentage] |1\tFeedback to Learner\tFeedback Format\n"
    roster += "a\t\t\t\n"
    code = REFERENCE.replace("0 <= row", "0 < row")
    output = run(course, tmp_path, {"HW_a_poging_2026-03-01-21-02-38_x.py": code}, roster)
    assert "shown as a percentage" in output
    _, row = csv.reader((course.root / "upload.xls").read_text().splitlines(), delimiter="\t")
    assert (row[1], row[3]) == ("9", "SMART_TEXT")
    assert "Look at line 23: while 0 &lt; row" in row[2]


def test_a_time_that_cannot_be_read_is_flagged(course, tmp_path):
    grade(
        course,
        write(tmp_path / "d.zip", {"1-2 - Sample - 9 xyzzy 2026 2102/x.py": REFERENCE}),
        *DUE,
    )
    assert "cannot be read" in grades(course)["1"]["note"]


def test_canvas_feedback_has_the_notebooks_number_and_a_penalty_is_warned_of(course, tmp_path):
    source = write(tmp_path / "d.zip", {"qa_71_501_x.py": REFERENCE, "qa_71_502_x.pdf": "%PDF"})
    assert "Late Policies" not in grade(course, source)
    assert b"qa_71_501_feedback" in (course.root / "feedback.zip").read_bytes()
    write(course.root / "adjustments/a.csv", "student,handed_in\n71,2026-03-02")
    assert "Late Policies" in grade(course, source, "--due", "2026-03-01", "--late-penalty", "10")


def test_a_moodle_team_gets_one_page_under_its_own_name(course, tmp_path):
    rows = [f"Participant {i},Sample {i},Team 1," for i in (71, 72)]
    roster = write(tmp_path / "r.csv", "\n".join(["Identifier,Full name,Group,Grade", *rows]))
    write(course.root / "adjustments/a.csv", "student,add,reason\n71,-1,A private matter")
    source = write(tmp_path / "d.zip", {"Team 1_9_assignsubmission_file/x.py": REFERENCE})
    grade(course, source, "--roster", roster)
    with zipfile.ZipFile(course.root / "feedback.zip") as archive:
        assert archive.namelist() == ["Team 1_9_assignsubmission_file/feedback.html"]
        assert b"private" not in archive.read(archive.namelist()[0])


def test_a_number_that_canvas_may_have_added_loses_no_data_file(course, tmp_path):
    sent = {"x-1.py": REFERENCE, "day-1.csv": "first", "day-2.csv": "second", "towns-1.txt": "only"}
    files = {f"qa_71_50{i}_{name}": text for i, (name, text) in enumerate(sent.items())}
    grade(course, write(tmp_path / "d.zip", files))
    filed = {path.name: path.read_text() for path in course.submitted("71").parent.glob("[dt]*")}
    del sent["x-1.py"]
    assert filed == sent | {"towns.txt": "only"}
    assert scores(course) == {"71": "50"} and "attempts" not in grades(course)["71"]["note"]
