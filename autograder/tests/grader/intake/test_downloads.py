"""Finding each student's latest file, and accounting for the rest."""

import shutil
import struct
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from holy_queens.grader.errors import Refusal
from holy_queens.grader.intake.download import collect as collect_for
from support import (
    REFERENCE,
    REPOSITORY,
    STUB,
    answer,
    grade,
    grades,
    handed_in,
    scores,
    write,
    zipped,
)

NB = "holy_queens.ipynb"
METADATA = """
submission_901:
  :submitters:
  - {":name": Sample Núñez, ":email": a@example.edu, ":sid": '0042'}
  - {":name": Sample Two, ":email": b@example.edu}
  :created_at: 2026-03-01 21:02:38.000000000 Z
"""
LAYOUTS = [
    ("", ["a", "b"], [f"submitted/a/holy_queens/{NB}", f"submitted/b/holy_queens/{NB}"]),
    ("", ["a", "b"], [f"a/{NB}", "b/work/x.ipynb"]),
    ("", ["a"], [f"a/{NB}", "a/holy_queens-Copy1.ipynb"]),
    ("", ["a", "b"], ["week 3/a.ipynb", "week 3/b.py"]),
    ("", ["a_2026_3_x", "b_2026_3_x"], ["a_2026_3_x.ipynb", "b_2026_3_x.ipynb"]),
    ("Canvas", ["4021"], ["núñezliana_LATE_4021_88310_hw 1-2.ipynb"]),
    ("Canvas", ["71", "72"], ["a_71_501_x.ipynb", "b_72_502_20231234_x.ipynb"]),
    ("Canvas", ["4021", "4022"], ["team_3_4021_88310_x.ipynb", "b_4022_88311_2026_1_x.ipynb"]),
    ("Canvas", ["4021", "aB3x9"], ["LATE_anon_aB3x9_88310_x.ipynb", "a_4021_text.html"]),
    ("Moodle", ["731"], ["Sample Núñez-Li_731_assignsubmission_file/sub/x_1_2_y.ipynb"]),
    ("Moodle", ["731"], ["Participant_731_assignsubmission_file_x_1_2_y.ipynb"]),
    ("Moodle", ["731"], ["course/Sample_731_assignsubmission_file_/x.ipynb"]),
    (
        "Blackboard",
        ["a_b", "c"],
        [f"HW_1_{u}_attempt_2026-03-01-21-02-38_x.ipynb" for u in ("a_b", "c")],
    ),
    ("Brightspace", ["5120"], ["5120-77031 - Sample - Li - Mar 1, 2026 902 PM/x.ipynb"]),
    ("Brightspace", ["5120"], ["5120-77031 - Sample Li - Mar 1, 2026 9:02\u202fPM - a - b.ipynb"]),
]


def collect(source):
    return collect_for(source, REPOSITORY)


@pytest.mark.parametrize("container", ["download", "download.zip"])
@pytest.mark.parametrize(("site", "students", "files"), LAYOUTS)
def test_a_layout_is_recognised(tmp_path, container, site, students, files):
    litter = {"__MACOSX/._x.ipynb": "", ".DS_Store": ""}
    download = collect(write(tmp_path / container, dict.fromkeys(files, "") | litter))
    assert (download.site, [s.student_id for s in download.submissions]) == (site, students)
    assert (download.litter, download.unclaimed) == (2, [])


def test_gradescopes_export_grades_each_member_of_a_group(course, tmp_path):
    files = {
        "submission_metadata.yml": METADATA,
        "submission_901/x.ipynb": handed_in(),
        "stray.txt": "",
    }
    output = grade(
        course,
        write(tmp_path / "d.zip", {f"assignment_55_export/{k}": v for k, v in files.items()}),
    )
    assert scores(course) == {"0042": "50", "b@example.edu": "50"}
    assert "Unclaimed files\n  assignment_55_export/stray.txt" in output


def test_names_in_a_zip_that_does_not_declare_utf8_keep_their_accents(tmp_path):
    packed = zipped({"nXXez/x.ipynb": ""}).replace(b"nXXez", "nñez".encode())
    assert collect(write(tmp_path / "d.zip", packed)).submissions[0].student_id == "nñez"


def test_the_answer_is_found_among_a_students_files(course, tmp_path):
    wrong, litter = (
        handed_in(answer("a01")),
        {".ipynb_checkpoints/x.ipynb": handed_in(answer("a07")), "._x": "x"},
    )
    files = {
        "renamed": {
            NB: handed_in(STUB),
            "Copy of hw (1).ipynb": handed_in(),
            "notes.pdf": "%PDF",
            **litter,
        },
        "zipped": {"work.zip": {"inner.zip": zipped({"a/x.ipynb": handed_in(), **litter})}},
        "script": {"hw.py": REFERENCE},
        "two": {NB: handed_in(), "old.ipynb": wrong},
        "pdf": {NB: "%PDF-1.4"},
        "cut": {"mine.ipynb": handed_in()[:500], NB: handed_in(STUB)},
        "deep": {
            "1.zip": {"2.zip": zipped({"3.zip": zipped({"4.zip": zipped({NB: handed_in()})})})}
        },
        "crowd": {"x.zip": {f"{i}": "" for i in range(2001)}},
    }
    grade(course, write(tmp_path / "class", files))
    rows = grades(course)
    expected = {
        "renamed": ("50", "Copy of hw"),
        "zipped": ("50", "zipped again"),
        "script": ("50", "script"),
        "two": ("50", "several different answers"),
        "pdf": ("", "PDF"),
        "cut": ("", "cut short"),
        "deep": ("", "nested"),
        "crowd": ("", "2,000 files"),
    }
    for student, (score, note) in expected.items():
        assert rows[student]["score"] == score
        assert note in rows[student]["note"]
    assert [path.read_bytes() for path in course.root.glob("originals/pdf/*/*")] == [b"%PDF-1.4"]


def test_an_archive_cannot_write_outside_the_course(course, tmp_path):
    link = zipfile.ZipInfo("linked/x.ipynb")
    link.external_attr = 0o120777 << 16
    files = {
        "../escaped.ipynb": handed_in(),
        f"{tmp_path}/absolute/x.py": REFERENCE,
        link: str(course.master),
    }
    output = grade(course, write(tmp_path / "d.zip", files))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["course", "d.zip"]
    assert "Unclaimed files\n  _./escaped.ipynb" in output
    assert "link" in grades(course)["linked"]["note"]


def test_an_id_cannot_name_a_folder_elsewhere(tmp_path):
    files = {
        "submission_metadata.yml": METADATA.replace("0042", "../../x"),
        "submission_901/x.py": "",
    }
    assert all(
        "/" not in s.student_id and s.student_id[0] != "."
        for s in collect(write(tmp_path / "d", files)).submissions
    )


def test_an_archive_past_a_limit_is_refused_unopened(tmp_path):
    packed = bytearray(zipped({"a.ipynb": "x", "b.ipynb": "x"}))
    for place in (packed.index(b"PK\1\2"), packed.rindex(b"PK\1\2")):
        struct.pack_into("<I", packed, place + 24, 3 * 2**30)  # the size that it declares
    with pytest.raises(Refusal, match="4,096 MB"):
        collect(write(tmp_path / "large.zip", bytes(packed)))
    with pytest.raises(Refusal, match="20,000 files"):
        collect(write(tmp_path / "many.zip", {f"{i}": "" for i in range(20_001)}))
    with pytest.raises(Refusal, match="cut short"):
        collect(write(tmp_path / "cut.zip", bytes(packed[:50])))
    with pytest.raises(Refusal, match="no submissions"):
        collect(write(tmp_path / "empty.zip", {}))


def test_names_that_look_like_formulas_stay_text(course, tmp_path):
    grade(course, write(tmp_path / "d.zip", {"=SUM(A1)_7_assignsubmission_file/x.py": REFERENCE}))
    assert grades(course)["7"]["name"] == "'=SUM(A1)"


FOLDERS = st.sampled_from(
    ["Holy Queens", "Abgaben", "utils", "week 3", "x_queens", "download", "a"]
)
STUDENTS = st.sampled_from(["ada", "bo_helper", "Untitled", "cy_holy_queens", "util", "CAMPUS\\di"])


@settings(max_examples=120)
@given(
    st.lists(FOLDERS, max_size=3),
    st.sets(STUDENTS, min_size=2),
    st.sampled_from(["{}.ipynb", f"{{}}/{NB}", "{}/work/x.py", f"submitted/{{}}/holy_queens/{NB}"]),
    st.sampled_from(["download", "download.zip"]),
)
def test_wrapping_and_renaming_folders_changes_no_student(around, students, form, container):
    files = {"/".join([*around, form.format(student)]): REFERENCE for student in students}
    assume(container == "download" or all("/" in name for name in files))
    with tempfile.TemporaryDirectory() as folder:
        download = collect(write(Path(folder, container), {**files, "notes.xlsx": "x"}))
    assert {submission.student_id for submission in download.submissions} == students


@pytest.mark.parametrize(
    "files",
    [
        [f"x/{NB}", "x/final.ipynb"],
        [NB, "holy_queens (1).ipynb"],
        [f"{section}/{student}/{NB}" for section in "AB" for student in (section * 2, section * 3)],
    ],
)
def test_an_ambiguous_layout_is_refused_with_what_was_found(tmp_path, files):
    with pytest.raises(Refusal, match="could be") as refusal:
        collect(write(tmp_path / "d.zip", dict.fromkeys(files, REFERENCE)))
    assert files[1] in str(refusal.value)


def test_zips_named_for_their_time_are_attempts(course, tmp_path):
    def attempt(code, hour):
        return {NB: handed_in(code), "timestamp.txt": f"2026-03-01 {hour}:00:00 UTC"}

    files = {
        "a_1_2026-03-01-10-00-00.zip": attempt(STUB, 10),
        "a_1_2026-03-01-12-00-00.zip": attempt(REFERENCE, 12),
        "b_2_2026-03-01-11-00-00.zip": attempt(REFERENCE, 11),
    }
    grade(course, write(tmp_path / "class", files))
    assert scores(course) == {"a_1": "50", "b_2": "50"}


def test_a_backslash_in_nbgraders_folder_is_part_of_the_id(course):
    write(course.submitted("CAMPUS\\ada"), handed_in())
    grade(course, course.root / "submitted")
    assert scores(course) == {"CAMPUS\\ada": "50"}


def test_a_folder_name_too_long_for_the_disk_stops_nobodys_grade(course, tmp_path):
    files = {f"submitted/{student}/holy_queens/{NB}": handed_in() for student in "ab"}
    files[f"submitted/b/{'é' * 200}/notes.txt"] = "notes"
    files[f"submitted/b/holy_queens/{'é' * 200}/{'é' * 200}.txt"] = "notes"
    grade(course, write(tmp_path / "class.zip", files))
    assert scores(course) == {"a": "50", "b": "50"}


def test_a_courses_folder_is_refused_as_a_download(course, tmp_path):
    write(course.submitted("a"), handed_in())
    copy = shutil.copytree(course.root, tmp_path / "from an assistant/course")
    packed = Path(shutil.make_archive(tmp_path / "course", "zip", copy.parent))
    own = [course.root, tmp_path, course.folder("source"), course.students_copy.parent]
    own.append(write(course.folder("autograded"), {f"a/holy_queens/{NB}": handed_in()}))
    for source in [*own, copy, copy.parent, packed]:
        assert "mark at one desk" in grade(course, source, exit_code=1)
    assert course.students() == ["a"]
    assert len(collect_for(copy / "submitted", course).submissions) == 1


def test_a_student_may_hand_in_a_folder_that_looks_like_a_course(tmp_path):
    files = {f"a/source/hw/{NB}": handed_in(), "a/nbgrader_config.py": "", f"b/{NB}": handed_in()}
    download = collect_for(write(tmp_path / "d.zip", files), REPOSITORY)
    assert [submission.student_id for submission in download.submissions] == ["a", "b"]
