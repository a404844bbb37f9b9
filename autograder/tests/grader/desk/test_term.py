"""The course's page and its CSV file, as assignments are added, edited and removed."""

import csv
import shutil

from browsing import expect
from holy_queens.grader.report.term import Column, Entry, TermScores, rows_of, term_csv
from marking_desk import ESSAY, desk_of, essay_course, eventually, hand_in, press
from plain import lab
from support import cell_named, command, edit_master, regrade, write


def test_missing_not_enrolled_and_waiting_are_told_apart():
    entries = {"a": Entry(3, "waiting"), "b": Entry(None, "missing")}
    columns = [
        Column("hw1", TermScores(10, True, entries, {"a": "=Sample"})),
        Column("total", TermScores(5, False, {"c": Entry(4.5, "graded")}, {})),
        Column("hw3", None, "Nothing is graded yet.", was_graded=False),
    ]
    assert term_csv(columns, rows_of(columns, {})).split("\n")[1:] == [
        "a,'=Sample,3,,,3,15,waiting,10,waiting,5,missing,,not graded",
        "b,,,,,0,15,graded,10,missing,5,missing,,not graded",
        "c,,,4.5,,4.5,5,graded,10,not enrolled,5,graded,,not graded",
        "",
    ]
    assert term_csv(columns, []).startswith("student_id,name,hw1,total assignment,hw3,total,")
    unknown = Column("hw0", None, "Its master has changed.")
    assert {(row.total, row.status) for row in rows_of([*columns, unknown], {})} == {
        (None, "outdated")
    }


def test_a_student_has_one_row_and_the_rosters_name():
    def column(student, name, has_roster):
        entries, emails = {student: Entry(None, "missing")}, {student: "sample@example.org"}
        return Column(name, TermScores(5, has_roster, entries, {student: name}, emails))

    columns = [column("707", "Sample One", True), column("807", "Sample One", True)]
    [row] = rows_of([*columns, column("707", "onesample", False)], {})
    assert (row.name, row.ids, row.most) == ("Sample One", ["707", "807", "707"], 15)
    assert {entry.status for entry in row.entries} == {"missing"}


def test_two_students_of_one_assignment_are_never_joined():
    entries = {"7": Entry(1, "graded"), "a@example.org": Entry(2, "graded")}
    scores = TermScores(5, True, entries, {}, {"7": "a@example.org"})
    assert [row.total for row in rows_of([Column("hw", scores)], {})] == [1, 2]


def test_no_assignment_is_left_out(tmp_path, page):
    essay = essay_course(tmp_path)
    hand_in(essay, "a")
    hand_in(essay, "b")
    regrade(essay, *ESSAY)

    def term(*columns):
        text = page.request.get(desk.address("scores.csv")).text()
        return [[row.get(c) for c in columns] for row in csv.DictReader(text.splitlines())]

    with desk_of(essay) as desk:
        page.goto(desk.address("question", question="why", student="a"))
        page.get_by_label("Also for").uncheck()
        press(page, "Enter")
        assert term("essay", "essay_status") == [["6", "graded"], ["2", "waiting"]]
        added = lab(tmp_path, {"x": ("x = 1", "assert x")})
        assert term("lab_status") == [["not graded"]] * 2
        command("release", "--course", tmp_path, "--assignment", "lab")
        hand_in(added, "a")
        regrade(added, "--assignment", "lab")
        expected = [["graded", "8", "8"], ["missing", "2", "8"]]
        eventually(lambda: term("lab_status", "total", "total_max") == expected)
        edit_master(essay, lambda n: cell_named(n, "why")["metadata"]["nbgrader"].update(points=8))
        eventually(lambda: term("total_status") == [["outdated"]] * 2)
    with desk_of(essay) as desk:
        assert term("essay", "essay_max", "essay_status")[0] == ["6", "6", "outdated"]
        page.goto(desk.address())
        expect(page.locator("#assignments")).to_contain_text("not graded with its present master")
        expect(page.locator("#scores tbody tr").first).to_contain_text("outdated 8 of 8")
        assert "`" not in page.inner_text("main")
        regrade(essay, *ESSAY)
        eventually(lambda: term("total", "total_max", "total_status")[0] == ["12", "12", "graded"])
        write(essay.master, essay.master.read_text().replace("is it fast", "is it quick"))
        eventually(lambda: term("essay_status")[0] == ["outdated"])
        regrade(essay, *ESSAY)  # which changes no score
        eventually(lambda: term("essay_status")[0] == ["graded"])
        shutil.rmtree(added.master.parent)
        assert term("lab", "lab_status", "total")[0] == ["2", "removed", "10"]
