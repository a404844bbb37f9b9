"""People's decisions count. Everyone here is a sample."""

import pytest

from support import (
    REFERENCE,
    answer,
    exported,
    grade,
    grades,
    nbgrader,
    regrade,
    scores,
    set_in_settings,
    write,
)

ROSTER = """Last Name,First Name,Username,Student ID,HW [Total Pts: 100] |1
One,Sample,a,0041,
Two,Sample,b,0042,
Three,Sample,c,0043,
Four,Sample,d,0044,
Five,Sample,e,0045,
Five,Sample,f,0046,
"""
FILES = {
    "HW_a_attempt_2026-03-01-10-00-00_x.py": REFERENCE,
    "HW_c_attempt_2026-03-03-10-00-00_x.py": answer("a05"),
    "HW_d_attempt_2026-03-01-10-00-00_x.pdf": "%PDF",
    "HW_e_attempt_2026-03-01-10-00-00_x.py": answer("a12"),
    "HW_f_attempt_2026-03-01-09-00-00_x.py": answer("a12"),
}


@pytest.fixture
def graded(course, tmp_path):
    options = ["--roster", write(tmp_path / "r.csv", ROSTER), "--due", "2026-03-01 23:59 UTC"]
    grade(course, write(tmp_path / "d.zip", FILES), *options, "--late-penalty", "10")
    return course


def adjusted(course, **files):
    write(course.root / "adjustments", {f"{name}.csv": text for name, text in files.items()})
    return regrade(course)


def test_two_assistants_files(graded):
    assert "e,f,1.000" in (graded.root / "similarity.csv").read_text()
    first = (
        "student,group,due,score,reason\n"
        "a,Red,,,\n"
        "Sample Two,red,,,\n"
        "43,,2026-03-04,,Was ill <b>\n"
        "d,,,30,Marked from the PDF\n"
        "e,Blue,,20,\n"
    )
    second = (
        "Week 3;;;\r\n\r\nStudent;Group;Add;Score\r\n"
        "e;Blue;;25\r\nf;Blue;-2,5;\r\nSample Five;;1;\r\nnobody;;1;\r\nc;;lots;\r\n"
    )
    output = adjusted(graded, first=first, second=second.encode("utf-16"))
    assert scores(graded) == {"a": "50", "b": "50", "c": "50", "d": "30", "e": "50", "f": "47.5"}
    assert exported(graded) == scores(graded)
    assert grades(graded)["f"]["adjustment"] == "-2.5"
    for problem in (
        "adjustments/first.csv, line 6 and adjustments/second.csv, line 4 conflict on the score "
        "of e",
        "second.csv, line 6 is left out: 'Sample Five' fits several students (e, f)",
        "second.csv, line 7 is left out: 'nobody' fits no student",
        "second.csv, line 8 is left out: 'lots' is no number",
    ):
        assert output.count(problem) == 1
    assert "queen_row" in graded.feedback("b").read_text()
    assert "Marked from the PDF" in graded.feedback("d").read_text()
    for page in (graded.feedback("c"), graded.root / "report.html"):
        assert "Was ill &lt;b&gt;" in page.read_text()
    assert "e,f" not in (graded.root / "similarity.csv").read_text()
    assert "d,0044,60" in (graded.root / "upload.csv").read_text()

    for file in (graded.root / "adjustments").iterdir():
        file.unlink()
    regrade(graded)
    assert [scores(graded)[student] for student in "bcd"] == ["missing", "40", "unreadable"]
    assert not graded.feedback("b").exists()


def test_a_hand_in_time_by_hand_and_the_columns_maximum(graded):
    output = adjusted(graded, one="student,handed_in,add\nc,2026-03-02 08:00,\na,,44\n")
    assert [scores(graded)[student] for student in "ac"] == ["94", "45"]
    assert "a,0041,100\n" in (graded.root / "upload.csv").read_text()
    assert "above_maximum" in output
    set_in_settings(graded, above_maximum="true")
    regrade(graded)
    assert "a,0041,188\n" in (graded.root / "upload.csv").read_text()


def test_nbgrader_releases_our_feedback_and_leaves_our_sheet_alone(graded, tmp_path):
    before, exchange = (graded.root / "grades.csv").read_bytes(), tmp_path / "exchange"
    exchange.mkdir()
    nbgrader(graded, "export")
    nbgrader(graded, "release_feedback", graded.name, "--course=c", f"--Exchange.root={exchange}")
    assert (graded.root / "grades.csv").read_bytes() == before
    assert len(list(exchange.glob("c/feedback/*.html"))) == len(FILES)


@pytest.fixture
def without_a_site(course, tmp_path):
    """Only dan has handed in. His name, without its space, is the id of another student."""
    for student, name in (
        ("dan", "Sample One"),
        ("eve", "Sample Two"),
        ("sampleone", "Sample Two"),
    ):
        first, last = name.split()
        nbgrader(
            course, "db", "student", "add", student, "--first-name", first, "--last-name", last
        )
    grade(course, write(tmp_path / "class", {"dan.py": REFERENCE}))
    return course


def test_without_a_roster_the_gradebook_knows_names_and_partners(without_a_site):
    course = without_a_site
    rows = ["student,group,add,score", "One Sample,Red,-2,", "eve,Red,,", "sampleone,,,7"]
    said = adjusted(course, rows="\n".join([*rows, "Sample Two,,,9", "nobody,Red,,"]))
    assert scores(course) == {"dan": "48", "eve": "50", "sampleone": "7"}
    assert "'nobody' fits no student" in said and "'Sample Two' fits several" in said

    course.gradebook.unlink()
    adjusted(course, rows="student,group\ndan,Red\neve,Red")
    assert scores(course) == {"dan": "50", "eve": "50", "sampleone": "missing"}


@pytest.mark.parametrize(
    "roster", ["", "Last Name,First Name,Username,Holy Queens |1\nOne,Sample,dan,"]
)
def test_a_partner_who_leaves_the_class_keeps_no_score(without_a_site, tmp_path, roster):
    course = without_a_site
    adjusted(course, rows="student,group\ndan,Red\neve,Red")
    write(course.root / "adjustments/rows.csv", "student,group\n")
    options = ["--roster", write(tmp_path / "r.csv", roster)] if roster else []
    assert "eve: 50 → missing" in regrade(course, *options)
    assert exported(course) == {"dan": "50", "eve": "0", "sampleone": "0"}
    regrade(course)
    assert scores(course) == {"dan": "50"}
